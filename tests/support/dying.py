"""Runs the command line, and signals itself on a given call of a given function.

Usage: python -m support.dying SIGNAL[@RANK] module:Class.function CALL ARGUMENTS...
With a rank, only that rank dies, and only in torchrun's first attempt.
"""

import os
import signal
import sys
from pkgutil import resolve_name

from gecp.cli import main


def run(name, target, fatal_call, *arguments):
    name, _, rank = name.partition("@")
    if rank and (rank, "0") != (os.environ["RANK"], os.environ["TORCHELASTIC_RESTART_COUNT"]):
        fatal_call = "0"
    owner_name, _, attribute = target.rpartition(".")
    owner = resolve_name(owner_name)
    original, calls = getattr(owner, attribute), []

    def dying(*args, **kwargs):
        calls.append(None)
        if len(calls) == int(fatal_call):
            os.kill(os.getpid(), signal.Signals[name])
        return original(*args, **kwargs)

    setattr(owner, attribute, dying)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job inherits "ignore".
    main(list(arguments))


if __name__ == "__main__":
    run(*sys.argv[1:])

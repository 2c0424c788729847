"""Runs modules in child processes that have already imported torch, which saves seconds each."""

import multiprocessing
import os
import resource
import runpy
import socket
import sys
import tempfile
from pathlib import Path
from subprocess import CompletedProcess

LOOPBACK = {"GLOO_SOCKET_IFNAME": "lo", "MASTER_ADDR": "127.0.0.1", "OMP_NUM_THREADS": "1"}
_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(
    ["sqlalchemy", "torch._dynamo", "transformers.models.bert", "gecp_torch.encoder_decoder.model"]
)


class Child:
    """Starts `python -m MODULE ARGUMENTS...`, with more variables or a limit on file sizes."""

    def __init__(self, *command, variables=None, max_file_size=None):
        self._folder = tempfile.TemporaryDirectory()
        self._command = [*map(str, command)]
        given = self._command, os.environ | (variables or {}), self._folder.name, max_file_size
        self._process = _CONTEXT.Process(target=_run, args=given)
        self._process.start()

    def wait(self):
        self._process.join(timeout=240)
        self._process.kill()
        with self._folder as folder:
            out, err = (Path(folder, name).read_text("utf-8") for name in "12")
        return CompletedProcess(self._command, self._process.exitcode, out, err)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return str(server.getsockname()[1])


def launch(*commands):
    """Start each rank's module with the variables that a launcher sets, and wait for all."""
    shared = LOOPBACK | {"MASTER_PORT": free_port(), "WORLD_SIZE": str(len(commands))}
    ranks = [Child(*c, variables=shared | {"RANK": str(n)}) for n, c in enumerate(commands)]
    return [(done.stdout, done.stderr, done.returncode) for done in map(Child.wait, ranks)]


def _run(command, variables, folder, max_file_size):
    os.environ.clear()
    os.environ.update(variables)
    for stream in (1, 2):
        os.dup2(os.open(f"{folder}/{stream}", os.O_WRONLY | os.O_CREAT), stream)
    if max_file_size:
        resource.setrlimit(resource.RLIMIT_FSIZE, (max_file_size, max_file_size))
    sys.argv = command
    runpy.run_module(command[0], run_name="__main__")

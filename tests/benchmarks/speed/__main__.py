"""Prints every table of docs/reference/speed.md.

    python tests/benchmarks/speed TAGGER SEQ2SEQ DATA [--only NAME]...

The first two are English checkpoints, the second a BART. DATA is the folder of public corpora.
"""

import argparse
import logging
import os
import tempfile
from pathlib import Path

import correcting
import footprint
import learning

from gecp.checkpoints.lookup import find_checkpoint

TABLES = {
    "tagger": correcting.tagger,
    "seq2seq": correcting.seq2seq,
    "training": learning.against_trainer,
    "start": footprint.start_up,
    "streaming": footprint.streaming,
    "pairs": footprint.million_pairs,
}

parser = argparse.ArgumentParser(description=__doc__)
for name in ("tagger", "seq2seq"):
    parser.add_argument(name, type=lambda ref: find_checkpoint(ref).path)
parser.add_argument("data", type=Path)
parser.add_argument("--only", action="append", choices=TABLES)
options = parser.parse_args()
logging.getLogger("gecp").setLevel(logging.ERROR)
for name in options.only or TABLES:
    with tempfile.TemporaryDirectory() as folder:
        options.scratch = Path(folder)
        os.environ["GECP_HOME"] = str(options.scratch / "home")
        header, *rows = TABLES[name](options)
    print(f"\n## {name}\n")
    for row in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(map(str, row))} |", flush=True)

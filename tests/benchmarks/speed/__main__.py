"""Prints every table of docs/reference/speed.md.

    python tests/benchmarks/speed TAGGER SEQ2SEQ DATA --chinese TAGGER --peers PYTHON

The first two are English checkpoints, the second a BART. DATA is the folder of public corpora.
`--only NAME` prints one table.
"""

import argparse
import logging
import os
import tempfile
from pathlib import Path

import correcting
import footprint
import learning
import machine
import peers
import rounding

from gecp.checkpoints.lookup import find_checkpoint

TABLES = {
    "machine": machine.describe,
    "tagger": correcting.tagger,
    "peers": peers.tagger,
    "seq2seq": correcting.seq2seq,
    "unpunctuated": correcting.unpunctuated,
    "layers": rounding.by_layer,
    "batches": rounding.by_batch,
    "flops": learning.share_of_peak,
    "training": learning.against_trainer,
    "start": footprint.start_up,
    "streaming": footprint.streaming,
    "pairs": footprint.many_pairs,
}

parser = argparse.ArgumentParser(description=__doc__)
for name in ("tagger", "seq2seq"):
    parser.add_argument(name, type=lambda ref: find_checkpoint(ref).path)
parser.add_argument("data", type=Path)
parser.add_argument("--only", action="append", choices=TABLES)
parser.add_argument("--chinese", type=lambda ref: find_checkpoint(ref).path, help="A tagger.")
parser.add_argument("--peers", type=Path, help="A Python with Optimum, OpenVINO and NNCF.")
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

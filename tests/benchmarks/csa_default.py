"""Compares the default CSA with its control over three seeds, at a size that fits two cores.

    python tests/benchmarks/csa_default.py LANG DATA BASE [ARGUMENT...]

DATA is the folder of corpora, and BASE is the checkpoint to start from. `gecp study` gets any
further arguments, such as `--against base`. The same command goes on after an interruption.
"""

import sys
from pathlib import Path

from csa import sample

from gecp.cli import main
from gecp.plugin import Toolkit, home_folder

AUTHORS_SETS = "mapping", "synonym", "antonym", "backtrans"
CHINESE_TEST = 600  # The Chinese models are scored on this many sentences of NLPCC-18.
WATCHED = 80  # These dev sentences score each cycle, and choose nothing.


def english(data):
    """One cycle of each phase, scored on the attacked sets of the paper's authors."""
    flags = {"train": [data / "wi/train.m2"], "data": [data / "conll14/test.m2"]}
    flags["file"] = [f"{name}={data}/attacked/conll14.{name}.txt" for name in AUTHORS_SETS]
    flags["set"] = ["csa.cycles=2", "csa.augment_cycles=1", "csa.pool=500", "csa.tune_size=200"]
    return data / "wi/dev.m2", flags


def chinese(data):
    """One cycle on the starter corpus, as in the starter run. The attacks learn from CGED."""
    starter = Toolkit.create("zh").language.starter
    test = sample(data / "nlpcc18/test.char.m2", home_folder() / "zh-test", CHINESE_TEST)
    flags = {"train": [starter / "pairs.tsv"], "data": [test]}
    flags |= {"attack": ["mapping", "synonym"], "attack-train": [data / "train/cged.tsv"]}
    flags["set"] = ["starter=true", "csa.cycles=1", "csa.pool=400", "csa.tune_size=150"]
    return starter / "dev.tsv", flags


if __name__ == "__main__":
    lang, folder, base, *more = sys.argv[1:]
    dev, flags = {"en": english, "zh": chinese}[lang](Path(folder).resolve() / lang)
    flags["dev"] = [sample(dev, home_folder() / f"{lang}-watched", WATCHED)]
    flags["set"] += ["csa.select=last"]
    flags |= {"from": [base], "variant": ["csa", "control"]}
    given = (f"--{flag}={value}" for flag, values in flags.items() for value in values)
    main(["study", *given, *more])

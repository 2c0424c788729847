"""The study of the paper's variants on small bases that have memorised their pairs.

    python tests/benchmarks/csa.py LANG DATA WORK PART... [--from BASE]

DATA is the folder of corpora, and WORK gets the samples and a JSON file for each part.
The same command goes on after an interruption.
"""

import argparse
import json
from dataclasses import asdict, dataclass
from pathlib import Path
from random import Random

import gecp
import gecp_csa
from gecp_csa.studies.variants import named

PAIRS, EPOCHS, SHORTEST = 2000, 5, 5
PARTS = "main", "others", "ideas"


@dataclass(frozen=True)
class Design:
    model: str
    train: str
    longest: int
    """Of the training sentences, in words or characters. Short ones keep the study to hours."""
    dev: str
    dev_size: int
    watched: int
    """The dev sentences that score each cycle. They choose nothing."""
    test: str
    test_size: int | None


DESIGNS = {
    "en": Design("seq2seq", "wi/train.m2", 18, "wi/dev.m2", 800, 150, "conll14/test.m2", None),
    "zh": Design("tagger", "train/cged.tsv", 22, "dev.tsv", 600, 100, "nlpcc18/test.char.m2", 700),
}


def sample(source, out, size, longest=None):
    is_m2 = source.suffix == ".m2"
    end = "\n\n" if is_m2 else "\n"

    def length(record):
        return len(record.split("\n")[0].split()) - 1 if is_m2 else len(record.split("\t")[0])

    records = source.read_text("utf-8").strip().split(end)
    fitting = [r for r in records if SHORTEST <= length(r) <= (longest or len(r))]
    chosen = Random(0).sample(fitting, size)
    out = out.with_suffix(source.suffix)
    out.write_text("".join(record + end for record in chosen), "utf-8")
    return out


def studies(design, folder, work):
    """The base's data, and for each part the arguments of its study."""
    model, corpus = design.model, folder / design.train
    train = sample(corpus, work("train"), PAIRS, design.longest)
    dev = sample(folder / design.dev, work("dev"), design.dev_size)
    test = folder / design.test
    if design.test_size:
        test = sample(test, work("test"), design.test_size)
    common = {"train": train, "dev": sample(folder / design.dev, work("watch"), design.watched)}
    common |= {"csa.cycles": 3, "csa.select": "last", "csa.tune_size": 150}
    common[f"{model}.post_epochs"] = 2
    if model == "seq2seq":  # Its usual warm-up would outlast every stage.
        common["seq2seq.warmup_steps"] = 3
    # Large sets get one pass.
    one_pass = {f"{model}.post_epochs": 1}
    gentle = one_pass | {"csa.cycles": 1, f"{model}.post_rate": 0.2}

    def part(names, seeds, data, changes=(), **settings):
        variants = {
            name: named(name.removesuffix("-full")) | dict(changes).get(name, {})
            for name in names.split()
        }
        arguments = {
            "settings": common | settings,
            "variants": variants,
            "seeds": seeds,
            "data": data,
        }
        return arguments | {"attacks": ["mapping"], "attack_train": corpus}

    defences = dict.fromkeys(("adversarial", "gradient"), one_pass)
    ideas = {"replay": {"csa.replay": 10}, "control-full": {f"{model}.post_rate": 1}}
    return {"train": train, "dev": dev}, {
        "main": lambda: part("self hard control", 3, test),
        "others": lambda: part("self control dir adversarial gradient", 1, test, defences),
        "ideas": lambda: part("noised replay control control-full", 1, dev, ideas, **gentle),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lang", choices=DESIGNS)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("parts", nargs="+", choices=PARTS)
    parser.add_argument("--from", dest="base")
    given = parser.parse_args()
    lang, design = given.lang, DESIGNS[given.lang]
    given.work.mkdir(exist_ok=True)
    data, parts = studies(design, given.data / lang, lambda name: given.work / f"{lang}-{name}")
    arguments = {"model": design.model, "settings": {f"{design.model}.epochs": EPOCHS}}
    base = given.base or gecp.train(lang, name=f"{lang} base", **data, **arguments).checkpoint
    for name in given.parts:
        arguments = parts[name]()
        arguments["settings"]["from"] = base
        results = [*map(asdict, gecp_csa.study(**arguments))]
        (given.work / f"{lang}-{name}.json").write_text(json.dumps(results, indent=1))


if __name__ == "__main__":
    main()

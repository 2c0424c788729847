"""A study of CSA on converged bases. It needs a GPU, and has run only at tiny size on a CPU.

    python tests/benchmarks/csa_converged.py LANG DATA WORK PART... [--jobs N] [--only NAME ...]

DATA is the folder of corpora. The part `base` trains the base model, `ideas` compares settings on
dev data, `main` scores the variants on test data, and `tables` prints the results. WORK gets the
base and a JSON file for each run, so the same command goes on after an interruption.

Unlike `gecp study`, this script runs several trainings at once and discards their weights.
"""

import argparse
import json
import os
import shutil
import traceback
from concurrent.futures import ProcessPoolExecutor, as_completed
from dataclasses import asdict, dataclass
from multiprocessing import get_context
from pathlib import Path
from statistics import fmean, stdev
from tempfile import TemporaryDirectory

import gecp
from gecp.plugin.metrics import bootstrap_test
from gecp.plugin.runs import open_store

SEEDS, RESAMPLES, BATCH_TOKENS, POOL = 3, 400, 4000, 4000
HELD_OUT = 10  # Every tenth HSK pair joins the Chinese dev set, which is too small alone.
AUTHORS_SETS = "mapping", "synonym", "antonym", "backtrans"

# Each variant has settings of the method, and the model's `post_rate` and `post_average`.
PAPER = {"variant": "self", "attacked": 0, "average": 0}
HARD = PAPER | {"variant": "hard"}
RATE, AVERAGED = {"post_rate": 0.3}, {"average": 0.5}
IDEAS = {
    "self": PAPER,
    "self, rate": PAPER | RATE,
    "self, averaged": PAPER | AVERAGED,
    "hard, rate": HARD | RATE,
    "noised, rate": HARD | RATE | {"noise": 0.1},
    "self, attacked, rate": PAPER | RATE | {"attacked": 1},
    "hard, attacked": HARD | {"attacked": 1},
    "hard, attacked, rate": HARD | RATE | {"attacked": 1},
    "hard, attacked, averaged": HARD | AVERAGED | {"attacked": 1},
}
MAIN = {
    "default": {},
    "whole": {"average": 0},
    "self": PAPER,
    "hard": HARD,
    "noised": HARD | {"noise": 0.1},
}


@dataclass(frozen=True)
class Study:
    lang: str
    data: Path
    work: Path

    @property
    def model(self):
        return "seq2seq" if self.lang == "en" else "tagger"

    @property
    def metric(self):
        return "m2" if self.lang == "en" else "cherrant"

    @property
    def train(self):
        if self.lang == "en":
            return [self.data / "wi/train.m2", self.data / "fce/train.tsv"]
        names = "cged", "tocfl", "sighan", "ecspell", "native"
        return [*(self.data / f"train/{name}.tsv" for name in names), self.work / "hsk.tsv"]

    @property
    def dev(self):
        return self.work / ("dev.m2" if self.lang == "en" else "dev.tsv")

    def split(self):
        """Write the dev set, which has about 1,600 sentences in both languages."""
        if self.lang == "en":
            blocks = (self.data / "wi/dev.m2").read_text("utf-8").strip().split("\n\n")
            self.dev.write_text("\n\n".join(blocks[::2]) + "\n", "utf-8")
            return
        hsk = (self.data / "train/hsk.tsv").read_text("utf-8").splitlines(keepends=True)
        dev = (self.data / "dev.tsv").read_text("utf-8")
        self.dev.write_text(dev + "".join(hsk[::HELD_OUT]), "utf-8")
        del hsk[::HELD_OUT]
        (self.work / "hsk.tsv").write_text("".join(hsk), "utf-8")

    def settings(self, **own):
        """Return the settings that all runs share, with those of a variant."""
        model = {"batch_tokens": BATCH_TOKENS, "dropout": 0.1}
        model |= {key: own.pop(key) for key in list(own) if key.startswith("post_")}
        settings = {"lang": self.lang, "metric": self.metric, self.model: model, "csa": own}
        return settings | {"train": [*map(str, self.train)], "dev": str(self.dev)}

    def train_base(self):
        self.split()
        os.environ["GECP_HOME"] = str(self.work / "home")
        settings = self.settings()
        del settings["csa"]
        settings[self.model]["epochs"] = 4 if self.lang == "en" else 3
        run = gecp.train(name="base", model=self.model, settings=settings)
        if not (self.work / "base").exists():
            (self.work / "base").symlink_to(run.path)

    def trial(self, part, name, own, seed):
        """Post-train the base, and score the result. The default also gets its control."""
        base = (self.work / "base").resolve()
        with TemporaryDirectory() as home:
            os.environ["GECP_HOME"] = home
            (Path(home) / "attacks").symlink_to(self.work / "attacks")
            if own is None:
                self.score(part, name, seed, base, {})
                return
            threshold = json.loads((base / "gecp.json").read_bytes())["threshold"]
            cycles = {"cycles": 1, "select": "last"} if part == "ideas" else {"cycles": 3}
            own = {"pool": POOL} | cycles | own
            for title in (name, f"{name} control") if name in ("default", "whole") else (name,):
                settings = self.settings(**own) | {"threshold": threshold}
                run = gecp.train(method="csa", start=base, seed=seed, settings=settings)
                stages = open_store().stages(run.id).values()
                facts = {"steps": sum(stage.get("steps", 0) for stage in stages)}
                facts |= {"remark": run.remark}
                facts |= {"cycles": [*map(asdict, run.cycles)], "checkpoint": run.checkpoint}
                self.score(part, title, seed, run.path, facts | {"settings": own})
                shutil.rmtree(Path(home) / "runs" / run.id)
                own = own | {"control": "steps", "steps_of": run.id}

    def score(self, part, name, seed, checkpoint, facts):
        data, sets = self.dev, {"attacks": ["mapping", "synonym"]}
        if part == "main" and self.lang == "en":
            files = {name: self.data / f"attacked/conll14.{name}.txt" for name in AUTHORS_SETS}
            data, sets = self.data / "conll14/test.m2", {"files": files}
        elif part == "main":
            data = self.data / "nlpcc18/test.char.m2"
            sets["attacks"].append("homophone")
        sets |= {"victim": self.work / "base", "train": self.train[0], "metric": self.metric}
        (report,) = gecp.robustness([checkpoint], data, **sets)
        analyses = {"clean": report.analysis}
        for attack, result in report.attacks.items():
            analyses |= zip(
                (f"reprojected/{attack}", f"paper/{attack}"), result.analyses, strict=True
            )
        scores = {key: [a.score.value, *a.resampled(RESAMPLES, 0)] for key, a in analyses.items()}
        facts |= {"name": name, "seed": seed, "clean": report.clean.to_json(), "scores": scores}
        self.file(part, name, seed).write_text(json.dumps(facts))

    def file(self, part, name, seed):
        return self.work / f"{part}-{name.replace(', ', '-').replace(' ', '-')}-{seed}.json"

    def run(self, part, jobs, only):
        (self.work / "attacks").mkdir(exist_ok=True)
        variants, seeds = (IDEAS, 1) if part == "ideas" else (MAIN, SEEDS)
        trials = [("base", None, 0)]
        trials += [(name, own, seed) for name, own in variants.items() for seed in range(seeds)]
        with ProcessPoolExecutor(jobs, get_context("spawn")) as pool:
            futures = [
                pool.submit(self.trial, part, name, own, seed)
                for name, own, seed in trials
                if name in (only or [name]) and not self.file(part, name, seed).exists()
            ]
            for future in as_completed(futures):
                if error := future.exception():
                    traceback.print_exception(error)
        for future in futures:
            future.result()


def measure(runs, prefix):
    """Return, for each run, the mean over the matching sets: the score, and then its resamples."""
    matching = (
        [row for key, row in run["scores"].items() if key.startswith(prefix)] for run in runs
    )
    return [[*map(fmean, zip(*rows, strict=True))] for rows in matching]


def score_cell(runs, prefix):
    values = [100 * row[0] for row in measure(runs, prefix)]
    return f"{fmean(values):.2f}" + (f" ± {stdev(values):.2f}" if len(values) > 1 else "")


def difference_cell(runs, others, prefix):
    ours, theirs = (map(fmean, zip(*measure(r, prefix), strict=True)) for r in (runs, others))
    observed, *resampled = (100 * (a - b) for a, b in zip(ours, theirs, strict=True))
    (low, high), _ = bootstrap_test(observed, resampled)
    return f"{observed:+.2f} ({low:+.2f}, {high:+.2f})"


def print_table(work, part):
    runs = {}
    for file in sorted(work.glob(f"{part}-*.json")):
        run = json.loads(file.read_bytes())
        runs.setdefault(run["name"], []).append(run)
    if "base" not in runs:
        return
    columns = ["clean", "reprojected", "paper"]
    columns += [key for key in runs["base"][0]["scores"] if key.startswith("paper/")]
    rows = [[part, *columns], ["---"] * (1 + len(columns))]
    rows += [[name, *(score_cell(own, c) for c in columns)] for name, own in runs.items()]
    pairs = [(name, "base") for name in runs if name != "base"]
    for name, other in pairs + [(n, f"{n} control") for n in runs if f"{n} control" in runs]:
        cells = (difference_cell(runs[name], runs[other], c) for c in columns)
        rows.append([f"{name} minus {other}", *cells])
    print(*(f"| {' | '.join(row)} |" for row in rows), "", sep="\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lang", choices=("en", "zh"))
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("parts", nargs="+", choices=("base", "ideas", "main", "tables"))
    parser.add_argument("--jobs", type=int, default=1, help="the number of runs at once")
    parser.add_argument("--only", nargs="+", help="the names of the variants to run")
    given = parser.parse_args()
    study = Study(given.lang, given.data.resolve() / given.lang, given.work.resolve() / given.lang)
    study.work.mkdir(parents=True, exist_ok=True)
    for part in given.parts:
        if part == "base":
            study.train_base()
        elif part == "tables":
            print_table(study.work, "ideas")
            print_table(study.work, "main")
        else:
            study.run(part, given.jobs, given.only)


if __name__ == "__main__":
    main()

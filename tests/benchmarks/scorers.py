"""Times `gecp score` beside the official scorers, and against the size of its input.

    python tests/benchmarks/scorers.py DATA [--m2 COMMAND] [--cherrant COMMAND]

Each COMMAND is a shell command for the official scorer, in which {gold}, {hyp} and {source}
stand for the files. Every time is the median of three runs of a whole command, with start-up.
"""

import argparse
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SYSTEMS = ("camb", "pku", "csa-bart", "csa-gector-xlnet")


def seconds(command, **files):
    command = command.format(**{name: shlex.quote(str(path)) for name, path in files.items()})
    times = []
    for _ in range(3):
        began = time.perf_counter()
        subprocess.run(command, shell=True, check=True, capture_output=True)
        times.append(time.perf_counter() - began)
    return statistics.median(times)


def ours(metric, gold, hyp):
    command = f"{shlex.quote(sys.executable)} -m gecp score --metric {metric}"
    return seconds(command + " --gold {gold} --hyp {hyp}", gold=gold, hyp=hyp)


def row(title, first, second):
    print(f"| {title} | {first:.2f} s | {second:.2f} s | {first / second:.1f} |", flush=True)


def repeated(path, times, folder, separator):
    copy = folder / f"{times}-{path.name}"
    copy.write_bytes((path.read_bytes().rstrip() + separator) * times)
    return copy


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--m2")
    parser.add_argument("--cherrant")
    options = parser.parse_args()
    data = options.data
    conll, nlpcc = data / "en/conll14/test.m2", data / "zh/nlpcc18/test.char.m2"
    english = {name: data / f"en/outputs/conll14.{name}.txt" for name in SYSTEMS}
    chinese = data / "zh/outputs/nlpcc18.small-tagger.txt"

    print("| Comparison | First | Second | Ratio |\n|---|---|---|---|")
    times = {name: ours("m2", conll, hyp) for name, hyp in english.items()}
    for name, hyp in english.items() if options.m2 else ():
        row(
            f"Official M2 against gecp, {name}",
            seconds(options.m2, gold=conll, hyp=hyp),
            times[name],
        )
    if options.cherrant:
        source = data / "zh/nlpcc18/test.src"
        official = seconds(options.cherrant, gold=nlpcc, hyp=chinese, source=source)
        row("Official ChERRANT against gecp", official, ours("cherrant", nlpcc, chinese))
    stalling = ours("m2", conll, data / "en/outputs/conll14.csa-transformer.txt")
    row("M2, csa-transformer against the fastest other file", stalling, min(times.values()))

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        cases = (
            ("m2", conll, english["csa-bart"], " and so on ," * 250),
            ("cherrant", nlpcc, chinese, "等等，" * 334),
        )
        for metric, gold, hyp, loop in cases:
            first, *rest = hyp.read_text("utf-8").splitlines()
            (folder / "loop").write_text("\n".join([first + loop, *rest]), "utf-8")
            title = f"{metric}, with a 1,000-token loop in one line against without"
            row(title, ours(metric, gold, folder / "loop"), ours(metric, gold, hyp))
            large, small = (
                ours(metric, repeated(gold, n, folder, b"\n\n"), repeated(hyp, n, folder, b"\n"))
                for n in (30, 3)
            )
            row(f"{metric}, 30 copies of the data against 3", large, small)


if __name__ == "__main__":
    main()

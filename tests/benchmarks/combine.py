"""Combines the published outputs of seven systems on CoNLL-14, by a vote and by a fitted combiner.

    python tests/benchmarks/combine.py PILLARS

PILLARS is a clone of the repository grammarly/pillars-of-gec (Omelianchuk et al., 2024). The
combiner is fitted on the same systems' outputs on BEA-19 dev.
"""

import sys
from pathlib import Path

import gecp
from gecp_ensemble import combine


def main(folder):
    sets, systems = folder / "evaluation_sets", folder / "system_preds"
    test, dev = (
        sorted(systems.glob(f"single_systems/*___{name}.txt")) for name in ("nucle14_2a", "bea-dev")
    )
    arguments = sets / "nucle14-2a.txt", test, "en"
    outputs = {
        "The authors' vote": systems / "ensemble_systems/ens_m7___nucle14_2a.txt",
        "Vote": combine(*arguments),
        "Fitted": combine(*arguments, dev=sets / "bea-dev.m2", dev_hypotheses=dev),
    }
    for name, output in outputs.items():
        score = gecp.score(sets / "nucle14-2a.m2", output, metric="m2", lang="en")
        cells = (f"{100 * score.to_json()[key]:.2f}" for key in ("precision", "recall", "value"))
        print(f"| {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]) / "data")

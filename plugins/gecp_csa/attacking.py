"""Attacks examples at random places, with errors from the run's own training pairs."""

import json
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import gecp
from gecp import Corpus, Example, GecpError
from gecp.plugin import Context, log
from gecp.plugin.attacks import check_attacks

NO_ATTACK = "none"
MAPPING_PAIRS = 3000  # The attack learns its errors from this many training pairs.


def attack_at_random(
    context: Context, training: Sequence[Example], corpus: Corpus, seed: int, otherwise: str
) -> Corpus | None:
    """Return a copy of `corpus` under `csa.attack`, or None if the run has no attack.

    If the attack fails on this corpus, a warning says what happens `otherwise`.
    """
    name, lang = context.options.attack, context.toolkit.language.code
    if name == NO_ATTACK:
        return None
    with TemporaryDirectory() as folder:
        pairs = Path(folder) / "training-pairs.jsonl"
        rows = ({"source": e.source, "references": e.references} for e in training[:MAPPING_PAIRS])
        pairs.write_text("".join(f"{json.dumps(row)}\n" for row in rows), "ascii")
        check_attacks(lang, [name], None, pairs, corpus)
        try:
            return gecp.attack(name, corpus, lang=lang, random=True, seed=seed, train=pairs).corpus
        except GecpError as error:
            log.warning(f"{otherwise}, since csa.attack failed. {error}")
            return None

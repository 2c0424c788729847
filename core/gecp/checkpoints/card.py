"""Writes a checkpoint's model card. The card has no checksum, so its owner may edit it."""

import json
from collections.abc import Sequence
from pathlib import Path, PurePath
from typing import Any

import tomli_w

from gecp.checkpoints.checkpoint import Manifest
from gecp.checkpoints.store import Json
from gecp.system.display import markdown_table, markdown_text

CARD = "README.md"
_USAGE = """\
```python
import gecp

corrector = gecp.load("FOLDER_OR_HUB_NAME")
print(corrector.correct(["Your text."])[0].corrected)
```"""
_SCORE_COLUMNS = "data", "role", "metric", "value", "precision", "recall", "threshold", "signature"


def write_card(
    folder: Path,
    manifest: Manifest,
    scores: Sequence[Json] = (),
    settings: Json | None = None,
    usage: str = _USAGE,
    library: str = "gecp",
) -> None:
    """`scores` are records as `RunStore.scores` returns them, and `settings` are the run's."""
    if CARD in manifest.files and (folder / CARD).exists():  # The model has written its own.
        return
    facts = {
        "language": manifest.lang,
        "model": manifest.model,
        "tokenizer": manifest.tokenizer,
        "threshold": manifest.threshold,
        "made from": ", ".join(filter(None, [manifest.parent, *manifest.other_parents])) or None,
    }
    corpora = ([c.name, f"{c.sentences:,}", c.licence, c.fingerprint] for c in manifest.corpora)
    parts = [
        f"---\nlanguage: {json.dumps(manifest.lang)}\nlibrary_name: {library}\n"
        "tags: [gecp, grammatical-error-correction]\n---",
        f"# {markdown_text(manifest.id)}",
        f"This model {'makes' if manifest.reverse else 'corrects'} grammatical errors. "
        "It can make wrong edits, and some of them change the meaning.",
        usage,
        markdown_table(list(facts), [facts.values()]),
        "## Training data",
        markdown_table(["corpus", "sentences", "licence", "fingerprint"], corpora),
        "The model falls under the terms of these corpora and of its backbone.",
    ]
    if scores:
        rows = ([_score_cell(key, score) for key in _SCORE_COLUMNS] for score in scores)
        remark = "A `dev` set chose the threshold, so its score is a little high."
        parts += ["## Scores", markdown_table(_SCORE_COLUMNS, rows), remark]
    if settings:
        lines = tomli_w.dumps(_shareable(settings)).splitlines()
        parts += ["## Settings", "\n".join(f"    {line}".rstrip() for line in lines)]
    (folder / CARD).write_text("\n\n".join(parts) + "\n", "utf-8", errors="backslashreplace")


def _shareable(value: Any) -> Any:
    """Cut each path of this machine in the settings down to its file's name."""
    if isinstance(value, dict):
        return {key: _shareable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [*map(_shareable, value)]
    if isinstance(value, str) and PurePath(value).is_absolute():
        return ",".join(PurePath(path).name for path in value.split(","))
    return value


def _score_cell(key: str, score: Json) -> object:
    is_share = key in ("value", "precision", "recall") and key in score
    return f"{100 * score[key]:.2f}" if is_share else score.get(key)

"""JSON Lines: one object a line, with `source`, and `target` or `references`."""

import json
from collections.abc import Iterator

from gecp.corpora.corpus import Example
from gecp.corpora.formats import records
from gecp.corpora.formats.cells import references_in
from gecp.corpora.formats.records import NAME_THEM, ColumnChoice, make_example
from gecp.system.textfile import TextFile

_EXPECTED = 'expected one object a line, such as {"source": "...", "target": "..."}.'


def read_jsonl(file: TextFile, choice: ColumnChoice) -> Iterator[Example]:
    for number, line in file.lines():
        if not line.strip():
            continue
        try:
            record = json.loads(line)
            json.dumps(record, ensure_ascii=False).encode()  # refuses half of a surrogate pair
        except (ValueError, RecursionError) as error:
            raise file.error(number, f"not valid JSON ({error}); {_EXPECTED}") from None
        if not isinstance(record, dict):
            raise file.error(number, _EXPECTED)
        fields = {key.strip().lower(): value for key, value in record.items()}
        sources = [key for key in fields if key in records.SOURCE_NAMES]
        sources = ["source"] if "source" in fields else sources
        keys = [key for key in ("target", "references") if key in fields]
        keys = keys or [key for key in fields if key in records.REFERENCE_NAMES]
        if choice.source is not None:
            sources = [choice.source.strip().lower()]
        keys = [key.strip().lower() for key in choice.references] or keys
        if len(sources) != 1 or not keys or not fields.keys() >= {*sources, keys[0]}:
            present = ", ".join(record) or "none"
            raise file.error(number, f"its keys are {present}; {_EXPECTED} Or {NAME_THEM}.")
        source, references = fields[sources[0]], list[str]()
        for given in map(fields.get, keys):
            if isinstance(given, str) and isinstance(source, str):
                given = references_in(given, source)
            listed = given if isinstance(given, list) else [given]
            # `target` often repeats the first of `references`.
            references += [text for text in listed if text is not None and text not in references]
        if not all(isinstance(text, str) for text in [source, *references]):
            problem = "the source and each reference must be strings."
            raise file.error(number, f"{problem} Fix them, or {NAME_THEM}.")
        name = str(fields.get("id", f"{file.path.name}:{number}"))
        yield make_example(name, source, references)


def format_jsonl(example: Example) -> str:
    record = {"id": example.id, "source": example.source, "references": example.references}
    return json.dumps(record, ensure_ascii=False) + "\n"

"""JSON Lines: one object a line, with `source`, and `target` or `references`."""

import json
from collections.abc import Iterator

from gecp.corpus import Example
from gecp.formats.records import REFERENCE_NAMES, SOURCE_NAMES, make_example
from gecp.formats.textfile import TextFile

_EXPECTED = 'expected one object a line, such as {"source": "...", "target": "..."}.'


def read_jsonl(file: TextFile) -> Iterator[Example]:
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
        sources = ["source"] if "source" in fields else [k for k in fields if k in SOURCE_NAMES]
        keys = [key for key in ("target", "references") if key in fields]
        keys = keys or [key for key in fields if key in REFERENCE_NAMES]
        if len(sources) != 1 or not keys:
            raise file.error(number, f"its keys are {', '.join(record) or 'none'}; {_EXPECTED}")
        references: list[str] = []
        for key in keys:
            given = fields[key] if isinstance(fields[key], list) else [fields[key]]
            # `target` often repeats the first of `references`.
            references += [text for text in given if text is not None and text not in references]
        if not all(isinstance(text, str) for text in [fields[sources[0]], *references]):
            raise file.error(number, "the source and each reference must be strings.")
        name = str(fields.get("id", f"{file.path.name}:{number}"))
        yield make_example(name, fields[sources[0]], references)


def format_jsonl(example: Example) -> str:
    record = {"id": example.id, "source": example.source, "references": example.references}
    return json.dumps(record, ensure_ascii=False) + "\n"

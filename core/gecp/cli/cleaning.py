"""`gecp data clean` and `gecp data split`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from gecp.cli import options
from gecp.cli.output import print_json, print_result, print_table, write_csv
from gecp.corpora.cleaning import Cleaned, clean_corpus, split_corpus
from gecp.corpora.reading import read_corpus
from gecp.corpora.writing import check_destination, check_file, write_corpus
from gecp.evaluation.api import toolkit_for
from gecp.system.errors import GecpError
from gecp.text.toolkit import Toolkit

_AGAINST = "Reject exact and near copies of this corpus's sentences. The flag may repeat."
_REJECTED = "Write the rejected pairs, each with its reason, to this CSV file."


@options.forwards(**options.READING)
def clean(
    source: options.DataArgument,
    out: options.OutCorpus,
    lang: options.RequiredLang,
    against: Annotated[list[str] | None, Option(metavar="DATA", help=_AGAINST)] = None,
    rejected: Annotated[Path | None, Option(metavar="FILE", help=_REJECTED)] = None,
    to: options.OutLayout = None,
    json: options.JsonFlag = False,
    **reading: Any,
) -> None:
    """Remove duplicates, test sentences, misaligned pairs, markup and other languages."""
    inputs = [source, *(against or ())]
    check_destination(out, to, inputs)
    if rejected:
        check_file(rejected, [*inputs, out])
    corpus, toolkit = read_corpus(source, **reading), Toolkit.create(lang)
    cleaned = clean_corpus(corpus, lang, against=against or ())
    counts = cleaned.reasons
    if rejected:
        _write_rejected(cleaned, rejected)
    if next(iter(cleaned.kept), None) is None:
        raise GecpError(
            f"Every pair of {corpus.name} is rejected, most as {next(iter(counts))!r}. "
            "Check --lang, --against and the columns."
        )
    kept = write_corpus(cleaned.kept, out, toolkit, to)
    if json:
        print_json({"kept": kept, "rejected": sum(counts.values()), "reasons": counts})
    else:
        print_table(["pairs", "count"], [("kept", kept), *counts.items()])


def _write_rejected(cleaned: Cleaned, out: Path) -> None:
    rejected = list(cleaned.rejected())
    width = max((len(row.references) for row in rejected), default=1) or 1
    header = ["id", "reason", "source", *(f"target{n + 1}" for n in range(width))]
    write_csv(out, header, ([r.id, r.reason, r.source, *r.references] for r in rejected))


@options.forwards(**options.READING)
def split(
    source: options.DataArgument,
    out: Annotated[Path, Option(metavar="DIR", help="Write train, dev and test to this folder.")],
    dev: Annotated[float, Option(min=0, max=1, help="Give dev this share of the pairs.")] = 0.1,
    test: Annotated[float, Option(min=0, max=1, help="Give test this share of the pairs.")] = 0.1,
    seed: Annotated[int, Option(help="Seed the draw. The same seed gives the same parts.")] = 0,
    to: Annotated[str | None, Option(help="Write m2, tsv, csv or jsonl files.")] = None,
    lang: options.LangOption = None,
    json: options.JsonFlag = False,
    **reading: Any,
) -> None:
    """Split a corpus into train, dev and test. Near copies stay in one part."""
    corpus = read_corpus(source, **reading)
    layout = to or ("jsonl" if next(iter(corpus)).gold is None else "m2")
    parts = split_corpus(corpus, dev=dev, test=test, seed=seed)
    files = {name: out / f"{name}.{layout}" for name in parts}
    out.mkdir(parents=True, exist_ok=True)
    for file in files.values():
        check_destination(file, layout, [source])
    toolkit = toolkit_for(corpus, lang, None, None)
    sizes = {n: write_corpus(parts[n], f, toolkit) for n, f in files.items()}
    print_result({**sizes, "path": out}, json)

"""`gecp data`."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Unpack

from typer import Argument, Option, Typer, confirm

from gecp.cli import options
from gecp.cli.output import print_fields, print_json, print_table
from gecp.corpora.datasets import find_dataset
from gecp.corpora.reading import Reading, read_corpus, read_text
from gecp.corpora.writing import check_destination, write_corpus
from gecp.evaluation.api import toolkit_for
from gecp.extensions.catalog import catalog
from gecp.system.console import log
from gecp.system.errors import GecpError
from gecp.text.toolkit import Toolkit
from gecp.training.noise.pairs import Noise

app = Typer(no_args_is_help=True)

Data = Annotated[str, Argument(help=options.DATA_HELP)]
Out = Annotated[
    str, Option(metavar="FILE", help="Ends in .m2, .tsv, .csv or .jsonl; or SOURCE,REFERENCE.")
]
To = Annotated[str | None, Option(help="The layout to write, where --out does not tell.")]


@app.command("list")
def list_datasets(lang: options.LangOption = None, json: options.JsonFlag = False) -> None:
    """List the public data sets that gecp knows by name."""
    found = [
        {"name": name, "summary": catalog().specs("dataset")[name].summary}
        | asdict(dataset)
        | {"fetched": dataset.is_fetched(name)}
        for name, dataset in catalog().load_all("dataset").items()
        if lang in (None, dataset.lang)
    ]
    if json:
        print_json(found)
        return
    print_table(
        ["name", "lang", "here", "summary", "licence"],
        (
            [d["name"], d["lang"], "yes" if d["fetched"] else "no", d["summary"], d["licence"]]
            for d in found
        ),
    )


@app.command()
def get(
    name: Annotated[str, Argument(help="A name from `gecp data list`.")],
    archive: Annotated[
        Path | None, Option(help="An archive that you have, or its unpacked folder.")
    ] = None,
    url: Annotated[str | None, Option(help="Download the archive from here instead.")] = None,
    accept: Annotated[bool, Option("--accept", "--yes", help="Accept the terms.")] = False,
    json: options.JsonFlag = False,
) -> None:
    """Fetch a public data set, so that its name works as DATA."""
    from gecp.corpora.archives import fetch

    dataset = find_dataset(name)
    log.info(f"Licence: {dataset.licence}.\nCite: {dataset.citation}.")
    if archive or url or not dataset.is_fetched(name):
        if dataset.restricted and not accept and not _asked_to_accept():
            raise GecpError(f"The terms of {name} limit its use. If you accept them, add --accept.")
        fetch(name, dataset, archive, url)
    fields = {"name": name, "path": dataset.paths(name)[0].parent}
    fields |= {"licence": dataset.licence, "citation": dataset.citation} if json else {}
    (print_json if json else print_fields)(fields | asdict(read_corpus(name).stats))


def _asked_to_accept() -> bool:
    return sys.stdin.isatty() and confirm("Do you accept these terms?", err=True)


@app.command()
@options.reads_data
def stats(
    data: Data,
    lang: options.LangOption = None,
    json: options.JsonFlag = False,
    **reading: Unpack[Reading],
) -> None:
    """Count a corpus's sentences, and give its fingerprint."""
    Toolkit.create(lang)  # the counts need no language, but a wrong name is a mistake
    corpus = read_corpus(data, **reading)
    (print_json if json else print_fields)(asdict(corpus.stats))


@app.command()
@options.reads_data
def convert(
    data: Data,
    out: Out,
    to: To = None,
    lang: options.LangOption = None,
    tokenizer: options.Tokenizer = None,
    aligner: options.Aligner = None,
    json: options.JsonFlag = False,
    **reading: Unpack[Reading],
) -> None:
    """Write a corpus in another layout. M2 gets its edits from the language's aligner."""
    check_destination(out, to, inputs=[data])
    corpus = read_corpus(data, **reading)
    count = write_corpus(corpus, out, toolkit_for(corpus, lang, tokenizer, aligner), to)
    (print_json if json else print_fields)({"sentences": count, "path": out})


@app.command()
def noise(
    text: Annotated[str, Argument(help="Clean text, one sentence a line.")],
    out: Out,
    lang: Annotated[str, Option(help="The language, such as en or zh.")],
    kind: Annotated[
        str | None, Option(help="language (the default), direct, corruption or fitted.")
    ] = None,
    fit: Annotated[
        str | None, Option(metavar="DATA", help="Fit the noise to the edits of these pairs.")
    ] = None,
    copies: Annotated[int, Option(min=1, help="Pairs made from each sentence.")] = 1,
    rate: Annotated[float | None, Option(min=0, max=1, help="Mistakes per token.")] = None,
    seed: int = 0,
    to: To = None,
    tokenized: options.Tokenized = None,
    encoding: options.Encoding = None,
    json: options.JsonFlag = False,
) -> None:
    """Turn clean text into training pairs, with the language's typical mistakes."""
    check_destination(out, to, inputs=[text, fit])
    clean = read_text(text, tokenized=tokenized, encoding=encoding)
    if fit and kind not in (None, "fitted"):
        raise GecpError(f"--fit makes fitted noise, not {kind}. Leave out one of the two.")
    real = read_corpus(fit) if fit else None
    noise = Noise(lang, rate, kind or ("fitted" if fit else "language"), clean, real)
    count = write_corpus(noise.pairs(clean, copies, seed), out, Toolkit.create(lang), to)
    (print_json if json else print_fields)({"sentences": count, "path": out})

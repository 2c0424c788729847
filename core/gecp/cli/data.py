"""`gecp data`."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, Typer, confirm

from gecp.cli import cleaning, options
from gecp.cli.output import print_json, print_result, print_table
from gecp.corpora.datasets import find_dataset
from gecp.corpora.reading import read_corpus, read_text
from gecp.corpora.writing import check_destination, write_corpus
from gecp.evaluation.api import toolkit_for
from gecp.extensions.catalog import catalog
from gecp.system.console import log
from gecp.system.errors import GecpError
from gecp.text.toolkit import Toolkit
from gecp.training.noise.pairs import Noise

data = Typer(no_args_is_help=True)
data.command()(cleaning.clean)
data.command()(cleaning.split)


@data.command("list")
def list_datasets(lang: options.LangOption = None, json: options.JsonFlag = False) -> None:
    """List the public data sets that gecp knows by name."""
    datasets = [
        {"name": name, "summary": catalog().specs("dataset")[name].summary}
        | asdict(dataset)
        | {"fetched": dataset.is_fetched(name)}
        for name, dataset in catalog().load_all("dataset").items()
        if lang in (None, dataset.lang)
    ]
    if json:
        print_json(datasets)
        return
    rows = (
        [d["name"], d["lang"], "yes" if d["fetched"] else "no", d["summary"], d["licence"]]
        for d in datasets
    )
    print_table(["name", "lang", "here", "summary", "licence"], rows)


@data.command()
def get(
    name: Annotated[str, Argument(help="Give a name from `gecp data list`.")],
    archive: Annotated[Path | None, Option(help="Use this local archive or its folder.")] = None,
    url: Annotated[str | None, Option(help="Download the archive from here instead.")] = None,
    accept: Annotated[bool, Option("--accept", "--yes", help="Accept the data's terms.")] = False,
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
    print_result(fields | asdict(read_corpus(name).stats), json)


def _asked_to_accept() -> bool:
    return sys.stdin.isatty() and confirm("Do you accept these terms?", err=True)


@data.command()
@options.forwards(**options.READING)
def stats(
    source: options.DataArgument,
    lang: options.LangOption = None,
    json: options.JsonFlag = False,
    **reading: Any,
) -> None:
    """Count a corpus's sentences, and give its fingerprint."""
    Toolkit.create(lang)  # The counts need no language, but an unknown one should be refused.
    print_result(asdict(read_corpus(source, **reading).stats), json)


@data.command()
@options.forwards(**options.READING)
def convert(
    source: options.DataArgument,
    out: options.OutCorpus,
    to: options.OutLayout = None,
    lang: options.LangOption = None,
    tokenizer: options.Tokenizer = None,
    aligner: options.Aligner = None,
    json: options.JsonFlag = False,
    **reading: Any,
) -> None:
    """Write a corpus in another layout. M2 gets its edits from the language's aligner."""
    check_destination(out, to, inputs=[source])
    corpus = read_corpus(source, **reading)
    count = write_corpus(corpus, out, toolkit_for(corpus, lang, tokenizer, aligner), to)
    print_result({"sentences": count, "path": out}, json)


@data.command()
@options.forwards(tokenized=options.READING["tokenized"], encoding=options.Encoding)
def noise(
    text: Annotated[str, Argument(help="Read clean text from this file, one sentence a line.")],
    out: options.OutCorpus,
    lang: options.RequiredLang,
    kind: Annotated[
        str | None, Option(help="Choose language (the default), direct, corruption or fitted.")
    ] = None,
    fit: Annotated[str | None, Option(metavar="DATA", help="Fit the noise to these pairs.")] = None,
    copies: Annotated[int, Option(min=1, help="Make this many pairs from each sentence.")] = 1,
    rate: Annotated[float | None, Option(min=0, max=1, help="Set the errors per token.")] = None,
    seed: Annotated[int, Option(help="Seed the noise. The same seed gives the same pairs.")] = 0,
    to: options.OutLayout = None,
    json: options.JsonFlag = False,
    **reading: Any,
) -> None:
    """Turn clean text into training pairs, with the language's typical errors."""
    check_destination(out, to, inputs=[text, fit])
    clean = read_text(text, **reading)
    if fit and kind not in (None, "fitted"):
        raise GecpError(f"--fit makes fitted noise, not {kind}. Leave out one of the two.")
    real = read_corpus(fit) if fit else None
    noise = Noise(lang, rate, kind or ("fitted" if fit else "language"), clean, real)
    count = write_corpus(noise.pairs(clean, copies, seed), out, Toolkit.create(lang), to)
    print_result({"sentences": count, "path": out}, json)

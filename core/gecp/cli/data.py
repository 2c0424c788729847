"""`gecp data`."""

from dataclasses import asdict
from typing import Annotated

from typer import Argument, Option, Typer

from gecp.api import toolkit_for
from gecp.cli import options
from gecp.cli.output import print_fields, print_json
from gecp.formats import read_corpus, read_text
from gecp.formats.writing import write_corpus
from gecp.noise import Noise
from gecp.toolkit import Toolkit

app = Typer(no_args_is_help=True, help="Inspect, convert and make corpora.")

Data = Annotated[str, Argument(help=options.DATA_HELP)]
Out = Annotated[
    str, Option(metavar="FILE", help="Ends in .m2, .tsv, .csv or .jsonl; or SOURCE,REFERENCE.")
]
To = Annotated[str | None, Option(help="The layout to write, where --out does not tell.")]


@app.command()
def stats(
    data: Data,
    lang: options.Lang = None,
    layout: options.Layout = None,
    tokenized: options.Tokenized = None,
    encoding: options.Encoding = None,
    json: options.Json = False,
) -> None:
    """Count a corpus's sentences, and give its fingerprint."""
    Toolkit.create(lang)  # the counts need no language, but a wrong name is a mistake
    corpus = read_corpus(data, layout=layout, tokenized=tokenized, encoding=encoding)
    (print_json if json else print_fields)(asdict(corpus.stats))


@app.command()
def convert(
    data: Data,
    out: Out,
    to: To = None,
    lang: options.Lang = None,
    tokenizer: options.Tokenizer = None,
    aligner: options.Aligner = None,
    layout: options.Layout = None,
    tokenized: options.Tokenized = None,
    encoding: options.Encoding = None,
    json: options.Json = False,
) -> None:
    """Write a corpus in another layout. M2 gets its edits from the language's aligner."""
    corpus = read_corpus(data, layout=layout, tokenized=tokenized, encoding=encoding)
    count = write_corpus(corpus, out, toolkit_for(corpus, lang, tokenizer, aligner), to)
    (print_json if json else print_fields)({"sentences": count, "path": out})


@app.command()
def noise(
    text: Annotated[str, Argument(help="Clean text, one sentence a line.")],
    out: Out,
    lang: Annotated[str, Option(help="The language, such as en or zh.")],
    copies: Annotated[int, Option(min=1, help="Pairs made from each sentence.")] = 1,
    rate: Annotated[float | None, Option(min=0, max=1, help="Mistakes per token.")] = None,
    seed: int = 0,
    to: To = None,
    tokenized: options.Tokenized = None,
    encoding: options.Encoding = None,
    json: options.Json = False,
) -> None:
    """Turn clean text into training pairs, with the language's typical mistakes."""
    clean = read_text(text, tokenized=tokenized, encoding=encoding)
    count = write_corpus(
        Noise(lang, rate).pairs(clean, copies, seed), out, Toolkit.create(lang), to
    )
    (print_json if json else print_fields)({"sentences": count, "path": out})

"""Combines the plain output files of any systems."""

from collections.abc import Sequence
from pathlib import Path

import gecp
from gecp import Corpus, Example, GecpError
from gecp.plugin import TextFile, TokenEdit, Toolkit
from gecp.plugin.metrics import HypothesisTokenizer, looks_tokenized, read_output
from gecp_ensemble.candidates import Candidate, pool_edits, select
from gecp_ensemble.combiners import Combiner, vote
from gecp_ensemble.fitting import DevSentence, fit

Lines = str | Path | Sequence[str]
"""A file with one sentence on each line, or a list of the lines."""


def combine(
    source: Lines,
    hypotheses: Sequence[Lines],
    lang: str,
    *,
    dev: str | Path | Corpus | None = None,
    dev_hypotheses: Sequence[Lines] = (),
    votes: int | None = None,
    tokenized: bool | None = None,
) -> list[str]:
    """Combine the edits in several systems' corrections of the same sentences.

    Args:
        source: The sentences, as a file or a list of lines.
        hypotheses: Each system's corrections, with a line for each line of `source`.
        lang: The language code.
        dev: The pairs on which to learn which edits to trust. Without them, the systems vote.
        dev_hypotheses: The same systems' corrections of `dev`, in the same order.
        votes: The number of systems that must make an edit. The default is a majority.
        tokenized: Whether spaces separate the tokens of `source`. By default, this is detected.

    Returns:
        The combined correction of each line.

    Raises:
        GecpError: An output does not belong to its source, or `dev` lacks an output of a system.

    Example:
        >>> outputs = [["He goes to school."], ["He goes to schools."], ["He go to a school."]]
        >>> combine(["He go to school."], outputs, "en")
        ['He goes to school.']
    """
    if len(hypotheses) < 2:
        raise GecpError("Give the outputs of two systems or more, each with its own --hyp.")
    if len(dev_hypotheses) != (0 if dev is None else len(hypotheses)):
        raise GecpError("To learn the combiner, give --dev with one --dev-hyp for each --hyp.")
    if dev is not None and votes is not None:
        raise GecpError("With --dev the combiner is learned. Leave out --votes or --dev.")
    toolkit = Toolkit.create(lang)
    sources = _read_sources(source, tokenized)
    pooled = _pool(sources, hypotheses, toolkit)
    if dev is None:
        combiner, threshold = vote(len(hypotheses), votes)
    else:
        corpus = dev if isinstance(dev, Corpus) else gecp.read_corpus(dev)
        combiner, threshold = _fit(corpus, dev_hypotheses, toolkit)

    def corrected(example: Example, candidates: Sequence[Candidate]) -> str:
        text, tokens = example.source, toolkit.tokens(example.source, example.tokenized)
        edits = select(candidates, combiner.scores(candidates), threshold)
        return gecp.apply(text, toolkit.edit(text, tokens, edits, example.tokenized))

    return [*map(corrected, sources, pooled)]


def _read_sources(source: Lines, tokenized: bool | None) -> Corpus:
    name, lines = "the source", source
    if isinstance(lines, str | Path):
        file = TextFile.open(Path(lines).expanduser())
        name, lines = file.name, [line for _, line in file.lines()]
        while lines and not lines[-1].strip():
            lines.pop()
    tokenized = looks_tokenized(lines) if tokenized is None else tokenized
    examples = (Example(str(n), line, (), tokenized) for n, line in enumerate(lines, 1))
    return Corpus.of(name, examples)


def _fit(dev: Corpus, hypotheses: Sequence[Lines], toolkit: Toolkit) -> tuple[Combiner, float]:
    words = toolkit.words
    sentences = (
        DevSentence(
            words(e.source, e.tokenized), [words(r, e.tokenized) for r in e.references], candidates
        )
        for e, candidates in zip(dev, _pool(dev, hypotheses, toolkit), strict=True)
        if e.references
    )
    return fit(len(hypotheses), sentences, toolkit)


def _pool(corpus: Corpus, hypotheses: Sequence[Lines], toolkit: Toolkit) -> list[list[Candidate]]:
    examples, outputs = list(corpus), []
    for hypothesis in hypotheses:
        lines = read_output(hypothesis, examples, corpus.name)
        if toolkit.language.spaced:
            outputs.append(HypothesisTokenizer(examples, toolkit).split(lines))
        else:
            outputs.append([*map(toolkit.words, lines)])
    pooled = []
    for example, *targets in zip(examples, *outputs, strict=True):
        words = toolkit.words(example.source, example.tokenized)
        proposals = ([TokenEdit(0, len(words), tuple(target))] for target in targets)
        pooled.append(pool_edits(words, proposals, toolkit))
    return pooled

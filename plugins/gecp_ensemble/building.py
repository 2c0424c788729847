"""Builds an ensemble's checkpoint from the checkpoints of its members."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import gecp
from gecp import Corpus, GecpError
from gecp.plugin import Checkpoint, Imported, Sentence, Toolkit, log
from gecp.plugin.runs import copy_model_files, derive_checkpoint
from gecp_ensemble.combiners import vote
from gecp_ensemble.fitting import DevSentence, fit
from gecp_ensemble.members import find_members
from gecp_ensemble.model import EnsembleConfig, EnsemblePredictor, Member, member_folder

REACH = 0.5
"""For a fitted combiner, a member proposes edits down to this share of its own threshold."""
_CHUNK = 512


def ensemble(
    refs: Sequence[str | Path],
    dev: str | Path | Corpus | None = None,
    *,
    votes: int | None = None,
    lang: str | None = None,
) -> Checkpoint:
    """Combine the edits of several checkpoints, and register the result as a checkpoint.

    Args:
        refs: The members, as ids, aliases or folders. Their architectures may differ.
        dev: The pairs on which to learn which edits to trust. Without them, the members vote.
        votes: The number of members that must propose an edit. The default is a majority.
        lang: The language, where an alias is ambiguous without it.

    Returns:
        The new checkpoint. It has no score yet.

    Raises:
        GecpError: The members differ in language or tokenizer, or make too few edits on `dev`.

    Example:
        ```python
        checkpoint = gecp_ensemble.ensemble([tagger.path, seq2seq.path], dev="dev.m2")
        print(gecp.evaluate(checkpoint.id, "test.m2").value)
        ```
    """
    if dev is not None and votes is not None:
        raise GecpError("With --dev the combiner is learned. Leave out --votes or --dev.")
    checkpoints = find_members(refs, lang)
    corpus = dev if dev is None or isinstance(dev, Corpus) else gecp.read_corpus(dev)
    write = partial(write_ensemble, checkpoints, corpus, votes)
    return derive_checkpoint("ensemble", checkpoints, write, fitted_on=corpus)


def write_ensemble(
    checkpoints: Sequence[Checkpoint],
    dev: Corpus | None,
    votes: int | None,
    out: Path,
    toolkit: Toolkit,
) -> Imported:
    """Copy the members into a folder, with a combiner that is fitted on `dev` or else votes."""
    combiner, threshold = vote(len(checkpoints), votes)
    reach = 1 if dev is None else REACH
    members = [
        Member(checkpoint=m.id, model=m.model, aligner=m.aligner, threshold=reach * m.threshold)
        for m in (checkpoint.manifest for checkpoint in checkpoints)
    ]
    for index, checkpoint in enumerate(checkpoints):
        copy_model_files(checkpoint, member_folder(out, index))
    config = EnsembleConfig(members=members, combiner=combiner)
    if dev is not None:
        predictor = EnsemblePredictor(out, config, toolkit, "auto")
        config.combiner, threshold = fit(len(members), _dev(dev, predictor, toolkit), toolkit)
    config.write(out)
    return Imported("ensemble", threshold)


def _dev(corpus: Corpus, predictor: EnsemblePredictor, toolkit: Toolkit) -> Iterator[DevSentence]:
    examples = [e for e in corpus.converted(toolkit.normalize) if e.references and e.source.strip()]
    log.info(f"Each member corrects the {len(examples):,} sentences of {corpus.name}.")
    for start in range(0, len(examples), _CHUNK):
        chunk = examples[start : start + _CHUNK]
        sentences = [Sentence(e.source, tuple(toolkit.words(e.source, e.tokenized))) for e in chunk]
        for e, s, found in zip(chunk, sentences, predictor.candidates(sentences), strict=True):
            yield DevSentence(s.words, [toolkit.words(r, e.tokenized) for r in e.references], found)

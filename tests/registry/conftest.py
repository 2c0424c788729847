import pytest

from gecp.checkpoints.checkpoint import Checkpoint, CorpusNote, Manifest
from gecp.corpora.corpus import Corpus, Example
from gecp.corpora.scores import Score
from gecp_registry.store import SqlStore


@pytest.fixture
def record(home):
    """Records a score of a checkpoint that has no folder."""

    def add(name, value, data="dev", role="dev", lang="en", model="m", licences=(), **decoding):
        notes = [
            CorpusNote(name=text, fingerprint=text, sentences=1, licence=text) for text in licences
        ]
        fixed = {"tokenizer": "words", "aligner": "levenshtein", "threshold": 0, "files": {}}
        manifest = Manifest(id=name, model=model, lang=lang, corpora=notes, **fixed)
        store, corpus = SqlStore(), Corpus.of(data, [Example("1", data, (data,))])
        store.add_checkpoint(Checkpoint(home / "runs" / name, manifest))
        store.add_score(name, corpus, role, Score("m2", value, None, "m2"), decoding)

    return add

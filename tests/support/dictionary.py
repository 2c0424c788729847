"""A model plugin whose whole knowledge is a table of word replacements."""

import json
from collections import Counter

from pydantic import Field

from gecp import Corrector
from gecp.plugin import Fitted, Options, Spec, TokenEdit, Toolkit, hookimpl

TYPE = "R"


class DictionaryOptions(Options):
    knows: dict[str, str] = Field(default_factory=dict)
    """Entries that it has before any training."""
    learns: int = 100
    """How many new entries a stage adds, commonest first."""
    never: tuple[str, ...] = ()
    """Words that it cannot learn to replace."""


class Dictionary:
    options = DictionaryOptions

    def fit(self, job):
        state = {"table": dict(job.options.knows), "stages": {}}
        if job.start:
            state = read_state(job.start)
        found = Counter()
        for example in job.train:
            source, target = (
                job.toolkit.words(text, example.tokenized)
                for text in (example.source, example.references[0])
            )
            for edit in job.toolkit.aligner.align(source, target):
                old = source[edit.start : edit.end]
                if len(old) == 1 and old[0] not in (*job.options.never, *state["table"]):
                    found[old[0], " ".join(edit.words)] += 1
        ranked = sorted(found, key=lambda pair: (-found[pair], pair))
        state["table"] |= dict(ranked[: job.options.learns])
        state["stages"][job.name] = sorted([e.source, e.references[0]] for e in job.train)
        (job.out / "table.json").write_text(json.dumps(state))
        return Fitted(1, 1)

    def load(self, path, toolkit, engine):
        return Lookup(read_state(path)["table"])


class Lookup:
    def __init__(self, table):
        self.table = table

    def predict(self, sentences, threshold):
        return [
            [
                TokenEdit(i, i + 1, tuple(self.table[word].split()), TYPE, 0.8)
                for i, word in enumerate(sentence.words)
                if word in self.table and threshold <= 0.8
            ]
            for sentence in sentences
        ]

    def probabilities(self, sentences):
        """The longer a word, the less sure."""
        return [[1 / (1 + len(word)) for word in sentence.words] for sentence in sentences]


class Banned:
    """A critic that rejects the sentences with any of some words."""

    def __init__(self, model, toolkit):
        self.words = set(model.split())

    def passes(self, sentences):
        return [self.words.isdisjoint(words) for words in sentences]


def read_state(checkpoint):
    """The table, and the pairs that each stage so far trained on."""
    return json.loads((checkpoint / "table.json").read_text())


def corrector(lang, table):
    return Corrector(Lookup(table), Toolkit.create(lang))


@hookimpl
def gecp_models():
    return [Spec("dictionary", "support.dictionary:Dictionary")]


@hookimpl
def gecp_critics():
    return [Spec("banned", "support.dictionary:Banned")]

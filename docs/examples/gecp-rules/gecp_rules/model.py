"""A rule says what a word became, and how often, beside certain neighbours."""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from pydantic import Field

from gecp.plugin import FitJob, Fitted, Options, Sentence, TokenEdit, Toolkit

Counts = dict[str, Counter[str]]
"""For a word in a context, how often it became each text."""


class RulesOptions(Options):
    min_count: int = Field(default=2, ge=1)
    """A rule must have been right so often."""


class Rules:
    options = RulesOptions

    def fit(self, job: FitJob) -> Fitted:
        counts: Counts = defaultdict(Counter, _read(job.start) if job.start else {})
        for example in job.train:
            source = job.toolkit.words(example.source, example.tokenized)
            target = job.toolkit.words(example.references[0], example.tokenized)
            for at, text in enumerate(_outcomes(source, target, job.toolkit)):
                for context in _contexts(source, at):
                    counts[context][text] += 1
        least = job.options.min_count
        rules = {
            context: seen
            for context, seen in counts.items()
            if any(n >= least and text != context.split(" ")[1] for text, n in seen.items())
        }
        (job.out / "rules.json").write_text(json.dumps(rules), "ascii")
        return Fitted(steps=1, horizon=1)

    def load(self, path: Path, toolkit: Toolkit, engine: str) -> "RulePredictor":
        return RulePredictor(_read(path))


class RulePredictor:
    def __init__(self, counts: Counts) -> None:
        self._counts = counts

    def predict(self, sentences: Sequence[Sentence], threshold: float) -> list[list[TokenEdit]]:
        return [
            [
                TokenEdit(at, at + 1, tuple(text.split()), confidence=chance)
                for at, (text, chance) in enumerate(self._choices(sentence.words))
                if text != sentence.words[at] and chance >= threshold
            ]
            for sentence in sentences
        ]

    def probabilities(self, sentences: Sequence[Sentence]) -> list[list[float]]:
        """Optional. With it, attacks can find this model's weak spots."""
        return [[chance for _, chance in self._choices(s.words)] for s in sentences]

    def _choices(self, words: Sequence[str]) -> list[tuple[str, float]]:
        """For each word, what its surest rule makes of it."""
        choices = []
        for at, word in enumerate(words):
            rules = filter(None, map(self._counts.get, _contexts(words, at)))
            offers = [(text, n / (seen.total() + 1)) for seen in rules for text, n in seen.items()]
            choices.append(max(offers, key=lambda offer: offer[1], default=(word, 1.0)))
        return choices


def _contexts(words: Sequence[str], at: int) -> list[str]:
    """The word alone, and with either neighbour. Tokens hold no spaces."""
    left, word, right = ["^", *words, "$"][at : at + 3]
    return [f" {word} ", f"{left} {word} ", f" {word} {right}"]


def _outcomes(source: Sequence[str], target: Sequence[str], toolkit: Toolkit) -> list[str]:
    """What each word became. An insertion counts for the word after it."""
    outcomes = list(source)
    for edit in reversed(toolkit.aligner.align(source, target)):
        if edit.end - edit.start == 1:
            outcomes[edit.start] = " ".join(edit.words)
        elif edit.start == edit.end < len(source):
            outcomes[edit.start] = " ".join([*edit.words, outcomes[edit.start]]).strip()
    return outcomes


def _read(folder: Path) -> Counts:
    rules = json.loads((folder / "rules.json").read_bytes())
    return {context: Counter(seen) for context, seen in rules.items()}

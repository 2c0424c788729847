"""Measures false alarms: the share of correct sentences that a corrector changes."""

from collections.abc import Sequence

from gecp.corpora.corpus import Corpus, Example
from gecp.corpora.scores import Score
from gecp.correction.corrector import Corrector
from gecp.evaluation.benchmark import correct_examples
from gecp.system.errors import GecpError

METRIC = "false-alarms"


class CleanText:
    """Correct sentences, on which any edit is a false alarm."""

    def __init__(self, corpus: Corpus) -> None:
        self.corpus, self.examples = corpus, [e for e in corpus if e.source.strip()]
        if not self.examples:
            raise GecpError(f"{corpus.name} has no sentences. Give --clean a file of correct text.")

    def score(self, outputs: Sequence[str]) -> Score:
        pairs = zip(self.examples, outputs, strict=True)
        share = sum(_differs(example, output) for example, output in pairs) / len(outputs)
        return Score(METRIC, share, None, f"{METRIC}|unit:sentence|sentences:{len(outputs)}")

    def evaluate(self, corrector: Corrector, threshold: float | None) -> Score:
        outputs = correct_examples(corrector, self.examples, self.corpus.name, None, threshold)
        corrector.warn_of_faults()
        return self.score(outputs)


def _differs(example: Example, output: str) -> bool:
    return output.split() != example.source.split()

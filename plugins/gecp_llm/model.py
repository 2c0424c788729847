"""A prompted chat model as a model plugin. Fitting only chooses the examples that it is shown."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path
from random import Random

from pydantic import BaseModel

from gecp import GecpError
from gecp.plugin import FitJob, Fitted, Sentence, TokenEdit, Toolkit, log
from gecp.plugin.text import changes_negation, linked_groups, sort_edits
from gecp_engine import SentenceCache
from gecp_llm.answers import correction
from gecp_llm.endpoint import Endpoint
from gecp_llm.options import Chat, LlmOptions, Requests

_POOL = 10_000  # The examples are drawn from the first so many pairs.
_CLEAN = 4  # One example in so many needs no correction, where the data has such.


class Description(BaseModel):
    """The file `llm.json`."""

    options: LlmOptions
    backbone: str | None
    shots: list[tuple[str, str]]


class Llm:
    options = LlmOptions

    def fit(self, job: FitJob) -> Fitted:
        options: LlmOptions = job.options
        if job.start:
            raise GecpError(
                "An llm is prompted and not trained. Use one stage, with --method supervised."
            )
        if bool(job.backbone) == bool(options.endpoint):
            raise GecpError("An llm needs either --backbone, or llm.endpoint with llm.name.")
        pairs = [
            (e.source, e.references[0]) for e in islice(job.train, _POOL if options.shots else 0)
        ]
        Random(job.seed).shuffle(pairs)
        clean = [pair for pair in pairs if pair[0] == pair[1]][: options.shots // _CLEAN]
        shots = [*clean, *(pair for pair in pairs if pair[0] != pair[1])][: options.shots]
        if len(shots) < options.shots:
            log.warning(f"{job.name}: the data has only {len(shots)} example(s) to show.")
        description = Description(options=options, backbone=job.backbone, shots=shots)
        (job.out / "llm.json").write_text(description.model_dump_json(indent=2), "utf-8")
        return Fitted(0, 0)

    def load(self, path: Path, toolkit: Toolkit, engine: str) -> "LlmPredictor":
        description = Description.model_validate_json((path / "llm.json").read_bytes())
        return LlmPredictor(description, toolkit, engine)


class LlmPredictor:
    """It has no confidence to give, so every edit has 1."""

    def __init__(self, description: Description, toolkit: Toolkit, engine: str) -> None:
        self._description, self._kit = description, toolkit
        self.decoding = Requests(**description.options.model_dump(include={*Requests.model_fields}))
        self.faults: Counter[str] = Counter()
        self._memory: SentenceCache[str, str] = SentenceCache()
        self._ask: Callable[[Sequence[Chat]], list[str | None]] = self._ask_endpoint
        if description.backbone:
            from gecp_llm.local import LocalModel

            local = LocalModel(description.backbone, engine)
            self._ask = lambda chats: local.answers(chats, self.decoding.concurrency)
        else:
            self.remote = True
            log.info(f"The text goes to {description.options.endpoint}.")

    def predict(self, sentences: Sequence[Sentence], threshold: float) -> list[list[TokenEdit]]:
        outputs = self._memory.get_or_compute(
            [sentence.text for sentence in sentences], self._correct
        )
        return [self._edits(*pair) for pair in zip(sentences, outputs, strict=True)]

    def _ask_endpoint(self, chats: Sequence[Chat]) -> list[str | None]:
        return Endpoint(self._description.options.model_copy(update=dict(self.decoding)))(chats)

    def _correct(self, texts: list[str]) -> list[str]:
        opening = [{"role": "system", "content": self._description.options.prompt}]
        for pair in self._description.shots:
            opening += (
                {"role": r, "content": t} for r, t in zip(("user", "assistant"), pair, strict=True)
            )
        answers = self._ask([[*opening, {"role": "user", "content": text}] for text in texts])
        outputs = []
        for text, answer in zip(texts, answers, strict=True):
            if not (found := answer and correction(text, answer)):
                self.faults["cut-off" if answer is None else "unrelated"] += 1
            outputs.append(found or text)
        return outputs

    def _edits(self, sentence: Sentence, output: str) -> list[TokenEdit]:
        """Text that came in split by spaces may come back split otherwise, which is no edit."""
        words = sentence.words

        def is_respacing(edit: TokenEdit) -> bool:
            text = "".join(words[edit.start : edit.end])
            return text == "".join(edit.words) and not text.isalpha()

        edits = (
            self._kit.aligner.align(words, self._kit.words(output))
            if output != sentence.text
            else []
        )
        language, edits = self._kit.language, [edit for edit in edits if not is_respacing(edit)]
        # Without a confidence, nothing is strong evidence for reversing a meaning.
        found = linked_groups(words, edits, language.spaced)
        return sort_edits(
            [e for own in found if not changes_negation(words, own, language) for e in own]
        )

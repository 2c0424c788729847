"""The `llm` model, a prompted chat model. Fitting only chooses its few-shot examples."""

from collections import Counter
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from random import Random
from typing import Protocol

from pydantic import BaseModel

from gecp import GecpError
from gecp.plugin import FitJob, Fitted, Sentence, TokenEdit, Toolkit, log
from gecp.plugin.text import changes_negation, linked_groups, sort_edits
from gecp_engine import SentenceCache
from gecp_llm.answers import extract_correction
from gecp_llm.endpoint import Endpoint
from gecp_llm.options import Chat, LlmOptions, RequestOptions

_POOL_SIZE = 10_000
"""The examples are drawn from the first N training pairs."""
_CLEAN_EVERY = 4
"""One example in N needs no correction, if the data has such pairs."""


class LlmConfig(BaseModel):
    """The content of `llm.json`."""

    options: LlmOptions
    backbone: str | None
    shots: list[tuple[str, str]]

    def chat(self, text: str) -> Chat:
        """Return the messages that ask for the correction of a text."""
        prompt, prefix = self.options.prompt, self.options.prefix
        messages = [("system", prompt)] if prompt else []
        for wrong, right in self.shots:
            messages += ("user", prefix + wrong), ("assistant", right)
        messages.append(("user", prefix + text))
        return [{"role": role, "content": content} for role, content in messages]


class _ChatModel(Protocol):
    def answers(self, chats: Sequence[Chat], options: RequestOptions) -> list[str | None]: ...


class Llm:
    options = LlmOptions

    def fit(self, job: FitJob) -> Fitted:
        options: LlmOptions = job.options
        if job.start:
            raise GecpError("An llm is prompted, not trained. Use one stage, --method supervised.")
        if bool(job.backbone) == bool(options.endpoint):
            raise GecpError("An llm needs either --backbone, or llm.endpoint with llm.name.")
        pool = islice(job.train, _POOL_SIZE if options.shots else 0)
        pairs = [(example.source, example.references[0]) for example in pool]
        Random(job.seed).shuffle(pairs)
        clean = [pair for pair in pairs if pair[0] == pair[1]][: options.shots // _CLEAN_EVERY]
        shots = [*clean, *(pair for pair in pairs if pair[0] != pair[1])][: options.shots]
        if len(shots) < options.shots:
            log.warning(f"{job.name}: the data has only {len(shots)} example(s) to show.")
        config = LlmConfig(options=options, backbone=job.backbone, shots=shots)
        (job.out / "llm.json").write_text(config.model_dump_json(indent=2), "utf-8")
        return Fitted(0, 0)

    def load(self, path: Path, toolkit: Toolkit, engine: str) -> "LlmPredictor":
        config = LlmConfig.model_validate_json((path / "llm.json").read_bytes())
        return LlmPredictor(config, toolkit, engine)


class LlmPredictor:
    """Asks the chat model to correct each sentence. Every edit has confidence 1."""

    def __init__(self, config: LlmConfig, toolkit: Toolkit, engine: str) -> None:
        self._config, self._toolkit = config, toolkit
        requested = config.options.model_dump(include={*RequestOptions.model_fields})
        self.decoding = RequestOptions(**requested)
        self.faults: Counter[str] = Counter()
        self._cache: SentenceCache[str, str] = SentenceCache()
        self._model: _ChatModel
        if config.backbone:
            from gecp_llm.local import LocalModel

            self._model = LocalModel(config.backbone, engine)
        else:
            self._model = Endpoint(config.options)
            self.remote = True  # This makes the predictor an `IsRemote`.
            log.info(f"The text goes to {config.options.endpoint}.")

    def predict(self, sentences: Sequence[Sentence], threshold: float) -> list[list[TokenEdit]]:
        outputs = self._cache.get_or_compute([s.text for s in sentences], self._correct)
        return list(map(self._edits, sentences, outputs))

    def _correct(self, texts: list[str]) -> list[str]:
        answers = self._model.answers([*map(self._config.chat, texts)], self.decoding)
        outputs = []
        for text, answer in zip(texts, answers, strict=True):
            if not (corrected := answer and extract_correction(text, answer)):
                self.faults["cut-off" if answer is None else "unrelated"] += 1
            outputs.append(corrected or text)
        return outputs

    def _edits(self, sentence: Sentence, output: str) -> list[TokenEdit]:
        words, language = sentence.words, self._toolkit.language
        if output == sentence.text:
            return []

        def is_respacing(edit: TokenEdit) -> bool:
            """Tokenized text may come back with other spacing, which is not a correction."""
            text = "".join(words[edit.start : edit.end])
            return text == "".join(edit.words) and not text.isalpha()

        edits = self._toolkit.aligner.align(words, self._toolkit.words(output))
        groups = linked_groups(words, [e for e in edits if not is_respacing(e)], language.spaced)
        # Changing a negation needs high confidence, and a chat model reports no confidence.
        safe = (group for group in groups if not changes_negation(words, group, language))
        return sort_edits([edit for group in safe for edit in group])

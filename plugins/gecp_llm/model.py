"""The `llm` model, a chat model that is prompted, and may also be fine-tuned."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from random import Random
from typing import Protocol

from gecp import GecpError
from gecp.plugin import FitJob, Fitted, Predictor, Sentence, TokenEdit, Toolkit, log
from gecp.plugin.text import changes_negation, linked_groups, sort_edits
from gecp_engine import SentenceCache
from gecp_llm.answers import extract_correction
from gecp_llm.config import ADAPTER, LlmConfig
from gecp_llm.endpoint import Endpoint
from gecp_llm.options import Chat, LlmOptions, RequestOptions

_POOL_SIZE = 10_000
"""The examples are drawn from the first N training pairs."""
_CLEAN_EVERY = 4
"""One example in N needs no correction, if the data has such pairs."""


class _ChatModel(Protocol):
    def answers(self, chats: Sequence[Chat], options: RequestOptions) -> list[str | None]: ...


class Llm:
    options = LlmOptions
    data_parallel = True

    def fit(self, job: FitJob) -> Fitted:
        config = LlmConfig.read(job.start) if job.start else _new_config(job)
        if job.options.lora or (job.start and (job.start / ADAPTER).is_dir()):
            if not config.backbone:
                raise GecpError("A model at an endpoint cannot be trained. Leave out llm.lora.")
            from gecp_llm.lora import make_task
            from gecp_torch import train

            return train(job, partial(make_task, config))
        if job.start:
            raise GecpError(
                "This llm is prompted, not trained. Use one stage of --method supervised, or "
                "fine-tune it with --set llm.lora=16."
            )
        if job.ranks.leads:
            config.write(job.out)
        return Fitted(0, 0)

    def load(self, path: Path, toolkit: Toolkit, engine: str) -> Predictor:
        if not (path / ADAPTER).is_dir():
            return LlmPredictor(LlmConfig.read(path), toolkit, engine)

        from gecp_llm.lora import load_tuned

        return load_tuned(path, LlmConfig.read(path), toolkit, engine)


def _new_config(job: FitJob) -> LlmConfig:
    """Choose the few-shot examples."""
    options: LlmOptions = job.options
    if bool(job.backbone) == bool(options.endpoint):
        raise GecpError("An llm needs either --backbone, or llm.endpoint with llm.name.")
    pool = islice(job.train, _POOL_SIZE if options.shots else 0)
    pairs = [(example.source, example.references[0]) for example in pool]
    Random(job.seed).shuffle(pairs)
    clean = [pair for pair in pairs if pair[0] == pair[1]][: options.shots // _CLEAN_EVERY]
    shots = [*clean, *(pair for pair in pairs if pair[0] != pair[1])][: options.shots]
    if len(shots) < options.shots:
        log.warning(f"{job.name}: the data has only {len(shots)} example(s) to show.")
    return LlmConfig(options=options, backbone=job.backbone, shots=shots)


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

"""The JSON API."""

import asyncio
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Response
from pydantic import BaseModel, ConfigDict, Field

from gecp import GecpError, apply
from gecp.plugin import Checkpoint, catalog
from gecp.plugin.documents import DocumentKind
from gecp.plugin.runs import open_store
from gecp_server.batcher import CorrectionRequest
from gecp_server.responses import Json
from gecp_server.service import Service
from gecp_server.settings import RefusalError

_Name = Annotated[str, Field(max_length=200)]
_OFFERED = 200  # of the registry's checkpoints, the latest


class _Model(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True)


class Question(_Model):
    text: str
    lang: _Name = "auto"
    """A code such as en or en-US. auto goes by the text's script."""
    checkpoint: _Name | None = None
    """An id from /v1/models, in place of the language's default."""
    threshold: float | None = Field(None, ge=0, le=1)
    """The least confidence of an edit. By default, the checkpoint's."""
    kind: DocumentKind = "auto"
    """How to read line ends and markup."""
    protect: list[_Name] = Field([], max_length=1000)
    """Words and phrases to leave alone."""
    tokenized: bool = False
    """Whether each line is a sentence split by spaces."""
    typed: bool = True
    """Without it, edits have coarser types, which is faster in English."""


class Suggestion(_Model):
    start: int
    end: int
    """With start, in code points of the text."""
    replacement: str
    type: str
    confidence: float
    explanation: str


class Answer(_Model):
    lang: str
    checkpoint: str
    threshold: float
    corrected: str
    edits: list[Suggestion]
    left_out: int
    """Edits that would have changed markup or emptied a line."""


class Offer(_Model):
    checkpoint: str
    lang: str
    language: str
    model: str
    default: bool
    """Whether it serves its language."""


class Problem(_Model):
    error: str


PROBLEMS: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": Problem, "description": "A bad request, a missing token, or too long a text"},
    503: {"model": Problem, "description": "The queue is full"},
}


def routes(service: Service) -> APIRouter:
    router, shelf = APIRouter(prefix="/v1", responses=PROBLEMS), service.shelf

    @router.post("/correct", response_model=Answer)
    async def correct(question: Question) -> Response:
        """Correct a text. Everything outside an edit comes back unchanged."""
        text = question.text
        service.require_short(text)
        if question.checkpoint:
            served = await asyncio.to_thread(shelf.named, question.checkpoint)
            if question.lang.lower().partition("-")[0] not in ("auto", served.lang):
                raise RefusalError(400, f"That checkpoint corrects {served.lang}. Change lang.")
        else:
            served, _ = shelf.choose(question.lang, text)
        threshold = served.corrector.threshold if question.threshold is None else question.threshold
        order = CorrectionRequest(
            served, threshold, tuple(question.protect), question.tokenized, question.typed
        )
        edits, left_out = await service.edits(text, question.kind, order)
        explain = served.corrector.toolkit.language.explain
        suggestions = [
            vars(edit)
            | {"explanation": explain(edit.type, text[edit.start : edit.end], edit.replacement)}
            for edit in edits
        ]
        about = {"lang": served.lang, "checkpoint": served.id, "threshold": threshold}
        return Json(
            about | {"corrected": apply(text, edits), "edits": suggestions, "left_out": left_out}
        )

    @router.get("/models")
    def models() -> list[Offer]:
        """The checkpoints that a request may name, the served ones first."""
        found = {own.id: (own.lang, own.model) for own in shelf.served}
        if not service.settings.checkpoints:
            for row in open_store().queries().checkpoints()[: -_OFFERED - 1 : -1]:
                if row.lang in catalog().specs("language") and _corrects(row.path):
                    found.setdefault(row.checkpoint, (row.lang, row.model))
        defaults = {own.id for own in shelf.defaults.values()}
        return [
            Offer(
                checkpoint=name,
                lang=lang,
                language=language_name(lang),
                model=model,
                default=name in defaults,
            )
            for name, (lang, model) in found.items()
        ]

    return router


def _corrects(folder: Path) -> bool:
    try:
        return not Checkpoint.open(folder).manifest.reverse
    except GecpError:  # It is on another machine.
        return False


def language_name(code: str) -> str:
    return catalog().find("language", code).summary or code

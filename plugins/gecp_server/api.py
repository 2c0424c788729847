"""The JSON API, under `/v1`."""

import asyncio
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, ConfigDict, Field

from gecp import GecpError, apply
from gecp.plugin import Checkpoint, catalog
from gecp.plugin.documents import DocumentKind
from gecp_server.matches import explain
from gecp_server.queries import open_registry
from gecp_server.responses import AsciiJsonResponse, RefusalError
from gecp_server.service import Choices, Service

_Name = Annotated[str, Field(max_length=200)]
_OTHER_LANGUAGE = (
    "This checkpoint corrects {}, and the text seems to be in another language. "
    "Choose another checkpoint."
)
_MAX_LISTED = 200
"""`/v1/models` lists the registry's latest N checkpoints."""


class _Schema(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True)


class CorrectRequest(_Schema):
    text: str
    lang: _Name = "auto"
    """This is a language code such as en or en-US. auto decides by the text's script."""
    checkpoint: _Name | None = None
    """This id from /v1/models replaces the language's default checkpoint."""
    threshold: float | None = Field(None, ge=0, le=1)
    """An edit needs at least this confidence. The default is the checkpoint's threshold."""
    kind: DocumentKind = "auto"
    """This decides how line ends and markup are read."""
    protect: list[_Name] = Field([], max_length=1000)
    """These words and phrases are never edited."""
    tokenized: bool = False
    """If true, each line is one sentence whose tokens are separated by spaces."""
    typed: bool = True
    """If false, edits get coarser types, which is faster in English."""
    ignore_types: list[_Name] = Field([], max_length=200)
    """No edit of these error types, such as PUNCT or M:DET, is made."""
    type_thresholds: dict[_Name, Annotated[float, Field(ge=0, le=1)]] = Field({}, max_length=200)
    """An edit of one of these types must also reach that confidence."""
    caution: float | None = Field(None, ge=1)
    """A sentence is changed only if its best edit's odds are this many times the threshold's."""


class Suggestion(_Schema):
    start: int
    end: int
    """start and end are offsets into the text, in code points."""
    replacement: str
    type: str
    confidence: float
    description: str
    """This names the type in plain words."""
    explanation: str


class CorrectResponse(_Schema):
    lang: str
    checkpoint: str
    threshold: float
    corrected: str
    edits: list[Suggestion]
    left_out: int
    """This many edits were dropped, since they would have changed markup or emptied a line."""
    warning: str | None
    """This is set if the text does not seem to be in the checkpoint's language."""


class ModelInfo(_Schema):
    checkpoint: str
    lang: str
    language: str
    model: str
    default: bool
    """This is true if the checkpoint is the default for its language."""


class Status(_Schema):
    serving: dict[str, str]
    """This gives the default checkpoint of each language."""
    problems: list[str]
    """These name the aliases and checkpoints that should be served, but cannot be loaded."""
    max_text: int
    registry: bool
    """This is true if the routes under /v1/registry are open."""


class ErrorResponse(_Schema):
    error: str


ERROR_RESPONSES: dict[int | str, dict[str, Any]] = {
    "4XX": {
        "model": ErrorResponse,
        "description": "A bad request, a missing token, or too long a text",
    },
    503: {"model": ErrorResponse, "description": "The queue is full"},
}


def routes(service: Service) -> APIRouter:
    router, pool = APIRouter(prefix="/v1", responses=ERROR_RESPONSES), service.pool

    @router.post("/correct", response_model=CorrectResponse)
    async def correct(request: CorrectRequest, client: Request) -> Response:
        """Correct a text. Everything outside an edit comes back unchanged."""
        text = request.text
        service.check_length(text)
        if request.checkpoint:
            model = await asyncio.to_thread(pool.by_id, request.checkpoint)
            if request.lang.lower().partition("-")[0] not in ("auto", model.lang):
                raise RefusalError(400, f"That checkpoint corrects {model.lang}. Change lang.")
        else:
            model, _ = pool.by_language(request.lang, text)
        threshold = model.corrector.threshold if request.threshold is None else request.threshold
        limits = request.model_dump(include={"caution", "ignore_types", "type_thresholds"})
        how = Choices(threshold, request.protect, request.tokenized, request.typed, limits)
        edits, left_out = await service.edits(client, text, request.kind, model, how)
        suggestions = [
            vars(edit)
            | {"description": model.language.describe(edit.type)}
            | {"explanation": explain(edit, text, model.language)}
            for edit in edits
        ]
        body = {"lang": model.lang, "checkpoint": model.id, "threshold": threshold}
        body |= {"corrected": apply(text, edits), "edits": suggestions, "left_out": left_out}
        body["warning"] = (
            None if model.can_read(text) else _OTHER_LANGUAGE.format(language_name(model.lang))
        )
        return AsciiJsonResponse(body)

    @router.get("/status")
    async def status() -> Status:
        """Tell which checkpoints answer, and which cannot be loaded."""
        return Status(
            serving={lang: model.id for lang, model in pool.defaults.items()},
            problems=[failure.describe() for failure in pool.failures],
            max_text=service.settings.max_text,
            registry=not service.settings.checkpoints,
        )

    @router.get("/models")
    def models() -> list[ModelInfo]:
        """List the checkpoints that a request may name, with the served ones first."""
        listed = {model.id: (model.lang, model.architecture) for model in pool.served}
        if not service.settings.checkpoints:
            for row in reversed(open_registry().checkpoints()[-_MAX_LISTED:]):
                if row.lang in catalog().specs("language") and _is_corrector(row.path):
                    listed.setdefault(row.checkpoint, (row.lang, row.model))
        defaults = {model.id for model in pool.defaults.values()}
        return [
            ModelInfo(
                checkpoint=name,
                lang=lang,
                language=language_name(lang),
                model=architecture,
                default=name in defaults,
            )
            for name, (lang, architecture) in listed.items()
        ]

    return router


def _is_corrector(folder: Path) -> bool:
    try:
        return not Checkpoint.open(folder).manifest.reverse
    except GecpError:  # The folder is on another machine.
        return False


def language_name(code: str) -> str:
    return catalog().find("language", code).summary or code

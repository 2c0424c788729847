"""LanguageTool's HTTP API, as its clients use it."""

import json
from importlib.metadata import version
from typing import Any
from urllib.parse import parse_qsl

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse

from gecp.plugin.documents import Piece, View, restore_edits
from gecp_server.api import language_name
from gecp_server.batcher import CorrectionRequest
from gecp_server.matches import Matcher
from gecp_server.responses import Json
from gecp_server.service import Service
from gecp_server.settings import RefusalError

# Clients decide by this number what a server can do.
_SOFTWARE = {"name": "gecp", "version": "6.6", "buildDate": "", "apiVersion": 1, "premium": False}
_FIELDS = ["text", "data", "language", "enabledRules", "disabledRules", "enabledCategories"]
_FIELDS += ["disabledCategories", "enabledOnly"]
_FORM = {"type": "object", "properties": {name: {"type": "string"} for name in _FIELDS}}
_AS_BODY = {"requestBody": {"content": {"application/x-www-form-urlencoded": {"schema": _FORM}}}}
_AS_QUERY = {
    "parameters": [{"name": n, "in": "query", "schema": {"type": "string"}} for n in _FIELDS]
}


def routes(service: Service) -> APIRouter:
    router, shelf = APIRouter(prefix="/v2"), service.shelf
    software = _SOFTWARE | {"status": f"gecp {version('gecp')}"}

    @router.post("/check", openapi_extra=_AS_BODY)
    @router.get("/check", openapi_extra=_AS_QUERY)
    async def check(request: Request) -> Response:
        """LanguageTool's check. Offsets count UTF-16 code units."""
        sent = (request.scope["query_string"] + b"&" + await request.body()).decode(
            errors="replace"
        )
        form = dict(parse_qsl(sent, keep_blank_values=True))
        if not (code := form.get("language")):
            raise RefusalError(400, "Missing 'language'. Give a code such as en-US, or auto.")
        wanted = _Choice(form)
        original, pieces = _document(form)
        view = View(pieces)
        service.require_short(view.text)
        served, confidence = shelf.choose(code, view.text)
        edits, _ = await service.edits(view.text, "auto", CorrectionRequest(served))
        matcher = Matcher(original, pieces, served.corrector.toolkit)
        matches = matcher.matches(restore_edits([view], [edits])[0])
        code = _codes(service, served.lang)[0] if code == "auto" else code
        language = {"name": language_name(served.lang), "code": code}
        return Json(
            {
                "software": software,
                "warnings": {"incompleteResults": False},
                "language": language | {"detectedLanguage": language | {"confidence": confidence}},
                "matches": [match for match in matches if wanted.allows(match["rule"])],
                "sentenceRanges": matcher.sentence_ranges(),
            }
        )

    @router.get("/languages")
    async def languages() -> list[dict[str, str]]:
        return [
            {
                "name": language_name(lang) + f" ({code})" * (code != lang),
                "code": lang,
                "longCode": code,
            }
            for lang in shelf.defaults
            for code in _codes(service, lang)
        ]

    @router.get("/maxtextlength", response_class=PlainTextResponse)
    async def max_text_length() -> str:
        return str(service.settings.max_text)

    @router.get("/healthcheck", response_class=PlainTextResponse)
    async def healthcheck() -> str:
        return "OK"

    return router


class _Choice:
    """The rules that a request wants."""

    def __init__(self, form: dict[str, str]) -> None:
        self._enabled, self._disabled = (
            [
                {*filter(None, map(str.strip, form.get(state + key, "").split(",")))}
                for key in ("Rules", "Categories")
            ]
            for state in ("enabled", "disabled")
        )
        self._only = form.get("enabledOnly", "").lower() in ("true", "yes")
        if self._only and (any(self._disabled) or not any(self._enabled)):
            raise RefusalError(
                400, "With enabledOnly, name enabled rules or categories, and no disabled."
            )

    def allows(self, rule: dict[str, Any]) -> bool:
        """What is said of a rule comes before what is said of its category."""
        names = rule["id"], rule["category"]["id"]
        for name, enabled, disabled in zip(names, self._enabled, self._disabled, strict=True):
            if name in enabled | disabled:
                return name not in disabled
        return not self._only


def _codes(service: Service, lang: str) -> list[str]:
    return [*service.shelf.defaults[lang].corrector.toolkit.language.locales, lang]


def _document(form: dict[str, str]) -> tuple[str, list[Piece]]:
    """The text with its markup, and its pieces."""
    if ("text" in form) == ("data" in form):
        raise RefusalError(400, "Give exactly one of 'text' and 'data'.")
    if "text" in form:
        return form["text"], [Piece("text", 0, form["text"])]
    try:
        data = json.loads(form["data"])
        (parts,) = [[data]] * ("text" in data) + [data.get("annotation")] * ("annotation" in data)
        texts, pieces, at = [], list[Piece](), 0
        for part in parts:
            (key,) = part.keys() & {"text", "markup"}
            own, shown = part[key], part[key] if key == "text" else part.get("interpretAs") or ""
            if not (isinstance(own, str) and isinstance(shown, str)):
                raise TypeError
            if key == "text" and pieces and pieces[-1].kind == "text":
                pieces[-1] = pieces[-1]._replace(shown=pieces[-1].shown + own)
            elif own or shown:
                pieces.append(Piece(key, at, shown))
            texts.append(own)
            at += len(own)
    except (ValueError, TypeError, AttributeError, RecursionError):
        raise RefusalError(
            400,
            "'data' must be JSON with 'text', or with 'annotation': a list of texts and markups.",
        ) from None
    return "".join(texts), pieces

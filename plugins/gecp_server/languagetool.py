"""The parts of LanguageTool's HTTP API that its clients use, under `/v2`."""

import json
from importlib.metadata import version
from typing import Any
from urllib.parse import parse_qsl

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse
from starlette.types import Scope

from gecp.plugin.documents import Piece, View, restore_edits
from gecp_server.api import language_name
from gecp_server.matches import SPELLING_RULE, Matcher
from gecp_server.pool import LoadedModel
from gecp_server.responses import AsciiJsonResponse, RefusalError
from gecp_server.service import Choices, Service

# Clients decide by the version number which features a server has.
_SOFTWARE = {"name": "gecp", "version": "6.6", "buildDate": "", "apiVersion": 1, "premium": False}
_FIELDS = ["text", "data", "language", "enabledRules", "disabledRules", "enabledCategories"]
_FIELDS += ["disabledCategories", "enabledOnly", "mode"]
_MODES = "all", "allButTextLevelOnly", "textLevelOnly"
_FORM = {"type": "object", "properties": {name: {"type": "string"} for name in _FIELDS}}
_AS_BODY = {"requestBody": {"content": {"application/x-www-form-urlencoded": {"schema": _FORM}}}}
_PARAMETERS = [{"name": name, "in": "query", "schema": {"type": "string"}} for name in _FIELDS]


def routes(service: Service) -> APIRouter:
    router, pool = APIRouter(prefix="/v2"), service.pool
    software = _SOFTWARE | {"status": f"gecp {version('gecp')}"}

    @router.post("/check", openapi_extra=_AS_BODY)
    @router.get("/check", openapi_extra={"parameters": _PARAMETERS})
    async def check(request: Request) -> Response:
        """Check a text as LanguageTool does. Offsets count UTF-16 code units."""
        form = dict(form_fields(request.scope, await request.body()))
        if not (code := form.get("language")):
            raise RefusalError(400, "Missing 'language'. Give a code such as en-US, or auto.")
        if (mode := form.get("mode") or "all") not in _MODES:
            raise RefusalError(400, f"'mode' must be one of {', '.join(_MODES)}.")
        rules = _RuleFilter(form)
        original, pieces = _document(form)
        view = View(pieces)
        service.check_length(view.text)
        model, confidence = pool.by_language(code, view.text)
        # Every rule of gecp looks at one sentence, so none is what LanguageTool calls text-level.
        text = "" if mode == "textLevelOnly" else view.text
        edits, _ = await service.edits(request, text, "auto", model, Choices())
        matcher = Matcher(original, pieces, model.language)
        matches = matcher.matches(restore_edits([view], [edits])[0])
        code = _codes(model)[0] if code == "auto" else code
        language = {"name": language_name(model.lang), "code": code}
        return AsciiJsonResponse(
            {
                "software": software,
                "warnings": {"incompleteResults": False},
                "language": language | {"detectedLanguage": language | {"confidence": confidence}},
                "matches": [match for match in matches if rules.allows(match["rule"])],
                "sentenceRanges": matcher.sentence_ranges(),
            }
        )

    @router.get("/languages")
    async def languages() -> list[dict[str, str]]:
        return [
            {"name": language_name(lang) + f" ({c})" * (c != lang), "code": lang, "longCode": c}
            for lang, model in pool.defaults.items()
            for c in _codes(model)
        ]

    @router.get("/maxtextlength", response_class=PlainTextResponse)
    async def max_text_length() -> str:
        return str(service.settings.max_text)

    @router.get("/healthcheck", response_class=PlainTextResponse)
    async def healthcheck() -> str:
        return "OK"

    return router


def form_fields(scope: Scope, body: bytes) -> list[tuple[str, str]]:
    """Return a request's fields, which clients may send in the query string or in the body."""
    encoded = (scope["query_string"] + b"&" + body).decode(errors="replace")
    return parse_qsl(encoded, keep_blank_values=True)


class _RuleFilter:
    """The rules and categories that a request has enabled or disabled."""

    def __init__(self, form: dict[str, str]) -> None:
        def ids(field: str) -> set[str]:
            names = {name.strip() for name in form.get(field, "").split(",")} - {""}
            return {SPELLING_RULE if name == "GECP_R_SPELL" else name for name in names}

        self._enabled = ids("enabledRules"), ids("enabledCategories")
        self._disabled = ids("disabledRules"), ids("disabledCategories")
        self._only = form.get("enabledOnly", "").lower() in ("true", "yes")
        if self._only and (any(self._disabled) or not any(self._enabled)):
            raise RefusalError(400, "enabledOnly needs enabled rules or categories, none disabled.")

    def allows(self, rule: dict[str, Any]) -> bool:
        """A setting for the rule overrides a setting for its category."""
        names = rule["id"], rule["category"]["id"]
        for name, enabled, disabled in zip(names, self._enabled, self._disabled, strict=True):
            if name in enabled | disabled:
                return name not in disabled
        return not self._only


def _codes(model: LoadedModel) -> list[str]:
    return [*model.language.locales, model.lang]


def _document(form: dict[str, str]) -> tuple[str, list[Piece]]:
    """Return the request's text with its markup, and its pieces of text and markup."""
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
            raw, shown = part[key], part[key] if key == "text" else part.get("interpretAs") or ""
            if not (isinstance(raw, str) and isinstance(shown, str)):
                raise TypeError
            if key == "text" and pieces and pieces[-1].kind == "text":
                pieces[-1] = pieces[-1]._replace(shown=pieces[-1].shown + raw)
            elif raw or shown:
                pieces.append(Piece(key, at, shown))
            texts.append(raw)
            at += len(raw)
    except (ValueError, TypeError, AttributeError, RecursionError):
        expected = "JSON with 'text', or with 'annotation': a list of texts and markups"
        raise RefusalError(400, f"'data' must be {expected}.") from None
    return "".join(texts), pieces

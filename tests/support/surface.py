"""Describes gecp's public surface as lines of text, so that two versions can be compared."""

import dataclasses
import inspect
import json
from contextlib import redirect_stdout
from importlib import import_module
from io import BytesIO, TextIOWrapper
from pkgutil import iter_modules

import typer
from fastapi.testclient import TestClient
from pydantic import BaseModel

import gecp
import gecp.plugin
import gecp.testing
import gecp_csa
import gecp_ensemble
import gecp_registry
from gecp.cli import build_app, main
from gecp.extensions.catalog import catalog
from gecp.training.settings import Settings
from gecp_engine.decoding.values import Decoding
from gecp_server.app import create_app
from gecp_server.settings import ServerSettings

MODULES = gecp, gecp.plugin, gecp.testing, gecp_registry, gecp_csa, gecp_ensemble
MODULES += tuple(
    import_module(name)
    for name in (
        *(module.name for module in iter_modules(gecp.plugin.__path__, "gecp.plugin.")),
        *("gecp_engine", "gecp_engine.decoding", "gecp_engine.graphs"),
        *("gecp_torch", "gecp_torch.encoder_decoder"),
    )
)
REQUIRED = " is required"
"""Ends a line that programs must obey. A later version may drop such a line, but add none."""

PAIRS = (
    "She go home.\tShe goes home.\nWe planted three tree.\tWe planted three trees.\n"
    "He is a good teacher.\tHe is a good teacher.\nWe meet in Monday.\tWe meet on Monday.\n"
)
_TRAIN = "--lang en --model dictionary --train pairs.tsv --dev pairs.tsv --set dictionary.learns=1"
COMMANDS = (
    f"train {_TRAIN} --method csa --name first --set dictionary.never=['in']",
    f"train {_TRAIN} --from best --name second",
    "resume first",
    "correct sources.txt --lang en",
    "score --gold pairs.tsv --hyp sources.txt --by-type --sentences --interval",
    "score --gold pairs.tsv --hyp sources.txt --metric gleu",
    "compare --gold pairs.tsv --hyp sources.txt --hyp sources.txt --resamples 5",
    "evaluate best --data pairs.tsv",
    "attack --attack synonym --data pairs.tsv --out attacked.jsonl",
    "robustness best --data pairs.tsv --attack synonym",
    f"study {_TRAIN} --attack synonym --seeds 1 --variant self --set csa.cycles=1",
    "unlearned first --out unlearned.csv",
    "data list",
    "data stats pairs.tsv",
    "data convert pairs.tsv --out pairs.m2",
    "data noise sources.txt --lang en --out noised.tsv",
    "plugins",
    "registry alias production best",
    "registry best",
    "registry leaderboard",
    "registry leaderboard --seeds",
    "registry benchmarks",
    "registry runs",
    "registry checkpoints",
    "registry corpora",
    "registry show first",
    "registry show production",
    "registry lineage best",
    "registry diff first second",
    "registry gc --dry-run",
    "registry upgrade",
)
_NAMED_BY_DATA = ("by_type", "provides", "stages")  # Their keys are not gecp's own.


def declared():
    """The names, signatures, components, settings, commands and flags."""
    lines = set()
    for module in MODULES:
        for name in module.__all__:
            lines.update(_object(f"{module.__name__}.{name}", getattr(module, name)))
    lines.update(_settings("setting ", Settings), _settings("decoding setting ", Decoding))
    for plugin in catalog().plugins:
        for kind, names in plugin.provides.items() if plugin.package == "gecp" else ():
            for name in names:
                lines.add(f"{kind} {name}")
                if kind in ("model", "trainer", "attacker", "importer"):
                    options = catalog().load(kind, name).options
                    lines.update(_settings(f"{kind} setting {name}.", options))
                elif kind == "command":
                    command = typer.main.get_command(build_app([name])).commands[name]
                    lines.update(_command(f"gecp {name}", command))
    return lines


def observed(folder):
    """The JSON keys, results' attributes and routes. `folder` must be the working directory."""
    (folder / "pairs.tsv").write_text(PAIRS)
    sources = [line.partition("\t")[0] for line in PAIRS.splitlines()]
    (folder / "sources.txt").write_text("\n".join(sources))
    lines = set()
    for command in COMMANDS:
        lines.update(_keys(f"JSON of `gecp {command}`: ", _printed(command)))

    registry = gecp_registry.Registry()
    (analysis,) = gecp.analyze("pairs.tsv", sources)
    (robustness,) = gecp.robustness(["best"], "pairs.tsv", attacks=["synonym"])
    results = {
        "gecp.best": gecp.best("en"),
        "gecp.load": gecp.load("best"),
        "gecp.read_corpus": gecp.read_corpus("pairs.tsv"),
        "Corpus.stats": gecp.read_corpus("pairs.tsv").stats,
        "gecp.analyze": analysis,
        "Analysis.compare": analysis.compare(analysis, 5),
        "Analysis.sentences": analysis.sentences()[0],
        "Robustness.attacks": robustness.attacks["synonym"],
        "gecp_csa.unlearned": gecp_csa.unlearned("first")[0],
        "Registry.runs": registry.runs()[0],
        "Registry.checkpoints": registry.checkpoints()[0],
        "Registry.benchmarks": registry.benchmarks()[0],
        "Registry.leaderboard": registry.leaderboard()[0],
    }
    for name, result in results.items():
        lines.update(f"result of {name}: {key}" for key in vars(result) if key[0] != "_")
    return lines | set(_routes(gecp.best("en")))


def _object(name, value):
    yield name
    if not inspect.isclass(value):
        yield from _parameters(name, value) if inspect.isfunction(value) else ()
        return
    if not (issubclass(value, Exception | BaseModel) or getattr(value, "_is_protocol", False)):
        yield from _parameters(name, value)
    for owner in (base for base in value.__mro__ if base.__module__.startswith("gecp")):
        for member in {*vars(owner), *inspect.get_annotations(owner)}:
            if not member.startswith(("_", "test_", "model_", "pytestmark")):
                yield f"{name}.{member}"
                if inspect.isroutine(method := getattr(value, member, None)) and callable(method):
                    yield from _parameters(f"{name}.{member}", method)


def _parameters(name, function):
    if name.startswith("gecp.testing.") or name.endswith(".options"):  # pytest calls these.
        return
    for position, own in enumerate(inspect.signature(function).parameters.values()):
        if own.kind in (own.VAR_POSITIONAL, own.VAR_KEYWORD):
            yield f"{name}({'*' if own.kind == own.VAR_POSITIONAL else '**'})"
            continue
        yield f"{name}({own.name})" + ("" if own.kind == own.KEYWORD_ONLY else f" at {position}")
        if own.default is own.empty:
            yield f"{name}({own.name}){REQUIRED}"
        elif not isinstance(own.default, type(dataclasses._HAS_DEFAULT_FACTORY)):
            yield f"{name}({own.name}={own.default!r})"


def _settings(prefix, options):
    for name, field in options.model_fields.items():
        if isinstance(field.default, BaseModel):
            yield from _settings(f"{prefix}{name}.", type(field.default))
        else:
            yield prefix + (field.alias or name)


def _command(name, command):
    yield name
    arguments = [own for own in command.params if own.param_type_name == "argument"]
    for own in command.params:
        is_argument = own in arguments
        flags = [f"ARGUMENT-{arguments.index(own)}"] if is_argument else own.opts
        yield from (f"{name} {flag}" for flag in [*flags, *own.secondary_opts])
        yield from [f"{name} {flags[0]}{REQUIRED}"] * own.required
        yield from [f"{name} {flags[0]} repeats"] * (own.multiple or own.nargs == -1)
    for part, own in getattr(command, "commands", {}).items():
        yield from _command(f"{name} {part}", own)


def _printed(command):
    stream = TextIOWrapper(BytesIO(), "utf-8", write_through=True)
    try:
        with redirect_stdout(stream):
            main([*command.split(), "--json"])
    except SystemExit as stop:
        assert not stop.code, command
    return json.loads(stream.buffer.getvalue())


def _keys(prefix, value):
    if isinstance(value, list):
        for item in value:
            yield from _keys(prefix, item)
    elif isinstance(value, dict):
        for key, item in value.items():
            yield prefix + key
            if key not in (*_NAMED_BY_DATA, "settings"):
                yield from _keys(f"{prefix}{key}.", item)


def _routes(best):
    with TestClient(create_app(ServerSettings()), "http://127.0.0.1") as client:
        schema = client.get("/openapi.json").json()
        for path, methods in schema["paths"].items():
            for method, operation in methods.items():
                yield f"{method.upper()} {path}"
                for parameter in operation.get("parameters", ()):
                    yield f"{method.upper()} {path}?{parameter['name']}"
        question = schema["paths"]["/v1/correct"]["post"]["requestBody"]["content"]
        body = schema["components"]["schemas"][
            question["application/json"]["schema"]["$ref"].rpartition("/")[2]
        ]
        yield from (f"POST /v1/correct takes {key}" for key in body["properties"])
        yield from (f"POST /v1/correct takes {key}{REQUIRED}" for key in body["required"])
        yield from (f"GET {path}" for path in ("/", "/docs") if client.get(path).is_success)
        text = {"text": "She go home."}
        answers = {
            "/v1/correct": client.post("/v1/correct", json=text),
            "/v2/check": client.post("/v2/check", data=text | {"language": "en-US"}),
            "/v1/registry/leaderboard": client.get("/v1/registry/leaderboard?benchmark=1&lang=en"),
            "/v1/registry/lineage": client.get(f"/v1/registry/lineage/{best.checkpoint}"),
            "/v1/registry/runs": client.get(f"/v1/registry/runs/{best.run}"),
        }
        for path in ("/health", "/v1/models", "/v2/languages", "/v1/registry/benchmarks"):
            answers[path] = client.get(path)
        for path, answer in answers.items():
            yield from _keys(f"JSON of {path}: ", answer.raise_for_status().json())

"""The core's own components, registered as any plugin's are."""

from pathlib import Path

from gecp.hooks import Spec, hookimpl

SMOKE = Path(__file__).parent / "recipes" / "smoke.toml"


@hookimpl
def gecp_tokenizers() -> list[Spec]:
    return [
        Spec("words", "gecp.tokenizers:PatternTokenizer", "Words and punctuation"),
        Spec("whitespace", "gecp.tokenizers:WhitespaceTokenizer", "Split at spaces"),
    ]


@hookimpl
def gecp_aligners() -> list[Spec]:
    return [Spec("levenshtein", "gecp.alignment:LevenshteinAligner", "Edit distance over tokens")]


@hookimpl
def gecp_trainers() -> list[Spec]:
    return [Spec("supervised", "gecp.runs.supervised:Supervised", "Pre-train, train, then tune")]


@hookimpl
def gecp_recipes() -> list[Spec]:
    return [Spec("smoke", "gecp.builtin:SMOKE", "A few steps of each stage, to check a set-up")]


@hookimpl
def gecp_datasets() -> list[Spec]:
    return [
        Spec(
            f"ua-gec-{part}",
            f"gecp.datasets.ukrainian:{part.upper()}",
            f"UA-GEC {part} set, grammar only",
        )
        for part in ("train", "test")
    ]

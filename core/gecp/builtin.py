"""Registers the core's own components, in the same way as any plugin's."""

from pathlib import Path

from gecp.extensions.hooks import Spec, hookimpl

SMOKE = Path(__file__).parent / "training" / "recipes" / "smoke.toml"
CPU_HOUR = SMOKE.with_name("cpu-hour.toml")
# Each key is a module of `gecp.cli`, and the function or Typer app that the command is named after.
_COMMANDS = {
    "train:train": "Train a corrector. Without data, it learns from the language's starter corpus.",
    "train:resume": "Finish a run that was interrupted.",
    "correct:correct": "Correct text. Every byte outside an edit comes back unchanged.",
    "detect:detect": "Mark erroneous words without correcting them. The model needs a detector.",
    "explain:explain": "Show a model's tags, rounds and attention for one sentence.",
    "score:score": "Score systems' output against gold corrections, as the official scorers do.",
    "compare:compare": "Test the difference between two systems, A minus B, by a paired bootstrap.",
    "evaluate:evaluate": "Score a checkpoint on a corpus, and record the result in the registry.",
    "table:table": "Score checkpoints on several corpora, as a table with intervals and tests.",
    "attack:attack": "Write an attacked copy of a corpus, with its gold edits carried over.",
    "attack:robustness": "Compare the scores of checkpoints under attack, and record them.",
    "train:report": "Write a run's curves, errors and robustness as one HTML page.",
    "checkpoints:export": "Write a checkpoint to hand over: in int8, whole, or for transformers.",
    "checkpoints:import_": "Import a published corrector, or a model from another toolkit.",
    "checkpoints:models": "List the published correctors that `gecp import` knows by name.",
    "data:data": "Fetch, inspect, clean, split, convert and make corpora.",
    "plugins:plugins": "List the installed plugins, or write a new one.",
    "plugins:install": "Install plugins into gecp's own environment.",
    "plugins:uninstall": "Remove plugins from gecp's environment.",
}


@hookimpl
def gecp_commands() -> list[Spec]:
    return [
        Spec(target.partition(":")[2].rstrip("_"), f"gecp.cli.{target}", summary)
        for target, summary in _COMMANDS.items()
    ]


@hookimpl
def gecp_tokenizers() -> list[Spec]:
    return [
        Spec("words", "gecp.text.tokenizers:PatternTokenizer", "Words and punctuation"),
        Spec("whitespace", "gecp.text.tokenizers:WhitespaceTokenizer", "Split at spaces"),
    ]


@hookimpl
def gecp_aligners() -> list[Spec]:
    return [Spec("levenshtein", "gecp.text.alignment:LevenshteinAligner", "Token edit distance")]


@hookimpl
def gecp_trainers() -> list[Spec]:
    return [Spec("supervised", "gecp.training.supervised:Supervised", "Pre-train, train, tune")]


@hookimpl
def gecp_recipes() -> list[Spec]:
    return [
        Spec("smoke", "gecp.builtin:SMOKE", "A few steps of each stage, to check a set-up"),
        Spec("cpu-hour", "gecp.builtin:CPU_HOUR", "A corrector in an hour on two cores"),
    ]


@hookimpl
def gecp_transports() -> list[Spec]:
    return [Spec("torch", "gecp_torch.distributed:TorchRanks", "Ranks under torchrun")]

"""The core's own components, registered as any plugin's are."""

from pathlib import Path

from gecp.extensions.hooks import Spec, hookimpl

SMOKE = Path(__file__).parent / "training" / "recipes" / "smoke.toml"
CPU_HOUR = SMOKE.with_name("cpu-hour.toml")
_COMMANDS = (
    (
        "train",
        "train:train",
        "Train a corrector. Without data, it learns from the language's starter corpus.",
    ),
    ("resume", "train:resume", "Finish a run that was interrupted."),
    (
        "correct",
        "correct:correct",
        "Correct text. Every byte outside an edit comes back unchanged.",
    ),
    (
        "detect",
        "detect:detect",
        "Mark erroneous words without correcting them, with a model that has a detector.",
    ),
    (
        "score",
        "score:score",
        "Score systems' output against gold corrections, as the official scorers do.",
    ),
    (
        "compare",
        "score:compare",
        "Test whether two systems differ, with a paired bootstrap. The difference is A minus B.",
    ),
    (
        "evaluate",
        "score:evaluate",
        "Score a checkpoint on a corpus, and record the result in the registry.",
    ),
    ("attack", "attack:attack", "Write an attacked copy of a corpus, with its gold carried over."),
    (
        "robustness",
        "attack:robustness",
        "Show how checkpoints break under attack, side by side, and record it.",
    ),
    ("report", "report:report", "Write a run's curves, errors and robustness as one HTML page."),
    (
        "export",
        "export:export",
        "Write a checkpoint in int8, as a folder that corrects without torch.",
    ),
    ("import", "importing:import_checkpoint", "Bring in a model that another toolkit has trained."),
    ("data", "data:app", "Fetch, inspect, convert and make corpora."),
    ("plugins", "plugins:app", "List the installed plugins, or write a new one."),
    ("install", "plugins:install", "Install plugins into gecp's own environment."),
    ("uninstall", "plugins:uninstall", "Remove plugins."),
)


@hookimpl
def gecp_commands() -> list[Spec]:
    return [Spec(name, f"gecp.cli.{target}", summary) for name, target, summary in _COMMANDS]


@hookimpl
def gecp_tokenizers() -> list[Spec]:
    return [
        Spec("words", "gecp.text.tokenizers:PatternTokenizer", "Words and punctuation"),
        Spec("whitespace", "gecp.text.tokenizers:WhitespaceTokenizer", "Split at spaces"),
    ]


@hookimpl
def gecp_aligners() -> list[Spec]:
    return [
        Spec("levenshtein", "gecp.text.alignment:LevenshteinAligner", "Edit distance over tokens")
    ]


@hookimpl
def gecp_trainers() -> list[Spec]:
    return [
        Spec("supervised", "gecp.training.supervised:Supervised", "Pre-train, train, then tune")
    ]


@hookimpl
def gecp_recipes() -> list[Spec]:
    return [
        Spec("smoke", "gecp.builtin:SMOKE", "A few steps of each stage, to check a set-up"),
        Spec("cpu-hour", "gecp.builtin:CPU_HOUR", "A corrector in an hour on two cores"),
    ]


@hookimpl
def gecp_transports() -> list[Spec]:
    return [Spec("torch", "gecp_torch.distributed:TorchRanks", "Ranks under torchrun")]

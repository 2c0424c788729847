"""The public API for writing a plugin."""

from gecp.checkpoints.checkpoint import Checkpoint
from gecp.checkpoints.exporting import Exports, ExportsTransformers
from gecp.checkpoints.lookup import find_checkpoint
from gecp.checkpoints.store import Cycle
from gecp.corpora.datasets import Dataset
from gecp.corpora.scores import Counts, Verdict
from gecp.correction.critics import load_critic
from gecp.correction.explanations import Attention, Explanation, Round
from gecp.correction.protocols import (
    Caches,
    CountsFaults,
    Critic,
    Detects,
    FindsMisses,
    GivesAlternatives,
    GivesProbabilities,
    HasDecoding,
    IsRemote,
    Predictor,
    ShowsWork,
)
from gecp.evaluation.protocols import (
    Attacker,
    Explains,
    MeasuresFlags,
    Metric,
    ReferenceFree,
    Target,
    Trains,
)
from gecp.extensions.catalog import catalog
from gecp.extensions.hooks import Spec, hookimpl
from gecp.system.atomic import atomic_write
from gecp.system.console import log
from gecp.system.errors import unknown_name_error
from gecp.system.home import home_folder
from gecp.system.options import Options, validate_options
from gecp.system.ranks import Ranks
from gecp.system.seeds import derive_seed
from gecp.system.textfile import TextFile
from gecp.text.alignment import LevenshteinAligner, changed_blocks
from gecp.text.conventions import Convention, QuotationMarks
from gecp.text.edits import Sentence, Token, TokenEdit, apply_to_words
from gecp.text.language import Language, NoiseRule
from gecp.text.protocols import Aligner, Tokenizer
from gecp.text.tokenizers import PatternTokenizer
from gecp.text.toolkit import Toolkit
from gecp.training.context import Context, Outcome, Scored, Trainer
from gecp.training.protocols import (
    DataParallel,
    FitJob,
    Fitted,
    Imported,
    Importer,
    ImportJob,
    Model,
    ReadsUnlabelled,
)
from gecp.training.published import PublishedCorrector
from gecp.training.supervised import prepare_base, train_supervised

__all__ = [
    "Aligner",
    "Attacker",
    "Attention",
    "Caches",
    "Checkpoint",
    "Context",
    "Convention",
    "Counts",
    "CountsFaults",
    "Critic",
    "Cycle",
    "DataParallel",
    "Dataset",
    "Detects",
    "Explains",
    "Explanation",
    "Exports",
    "ExportsTransformers",
    "FindsMisses",
    "FitJob",
    "Fitted",
    "GivesAlternatives",
    "GivesProbabilities",
    "HasDecoding",
    "ImportJob",
    "Imported",
    "Importer",
    "IsRemote",
    "Language",
    "LevenshteinAligner",
    "MeasuresFlags",
    "Metric",
    "Model",
    "NoiseRule",
    "Options",
    "Outcome",
    "PatternTokenizer",
    "Predictor",
    "PublishedCorrector",
    "QuotationMarks",
    "Ranks",
    "ReadsUnlabelled",
    "ReferenceFree",
    "Round",
    "Scored",
    "Sentence",
    "ShowsWork",
    "Spec",
    "Target",
    "TextFile",
    "Token",
    "TokenEdit",
    "Tokenizer",
    "Toolkit",
    "Trainer",
    "Trains",
    "Verdict",
    "apply_to_words",
    "atomic_write",
    "catalog",
    "changed_blocks",
    "derive_seed",
    "find_checkpoint",
    "home_folder",
    "hookimpl",
    "load_critic",
    "log",
    "prepare_base",
    "train_supervised",
    "unknown_name_error",
    "validate_options",
]

"""Helpers for plugins that store runs, query them, or plan several of them."""

from gecp.checkpoints.checkpoint import MANIFEST, CorpusNote
from gecp.checkpoints.lookup import locate_checkpoint
from gecp.checkpoints.store import UNRANKED_ROLES, Best, Json, RunRecord, open_store, run_id_of_name
from gecp.corpora.datasets import is_dataset
from gecp.corpora.reading import data_paths
from gecp.system.jsonfiles import read_json
from gecp.system.locks import try_lock_exclusive
from gecp.system.options import flatten_settings
from gecp.training.deriving import copy_model_files, derive_checkpoint
from gecp.training.reusing import train_once
from gecp.training.settings import merge_settings
from gecp.training.setup import check_settings, resolve_settings

__all__ = [
    "MANIFEST",
    "UNRANKED_ROLES",
    "Best",
    "CorpusNote",
    "Json",
    "RunRecord",
    "check_settings",
    "copy_model_files",
    "data_paths",
    "derive_checkpoint",
    "flatten_settings",
    "is_dataset",
    "locate_checkpoint",
    "merge_settings",
    "open_store",
    "read_json",
    "resolve_settings",
    "run_id_of_name",
    "train_once",
    "try_lock_exclusive",
]

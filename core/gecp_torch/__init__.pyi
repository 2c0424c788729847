from .backbone import (
    MaskedLanguageModel,
    empty_encoder,
    encoder_from_config,
    freeze_lower_layers,
    is_encoder_decoder,
    load_encoder_decoder,
    load_masked_model,
    load_pretrained,
    set_dropout,
    slot_states,
)
from .batching import length_mask, pad_rows
from .inference import Inference
from .loop import Task, seeded, train
from .options import LoopOptions
from .pairs import Pair, dev_subwords, subsample_clean, training_pairs, word_pairs
from .unpickling import load_pickle, plain_settings
from .weights import find_mismatch, load_strictly, save_tensors

__all__ = [
    "Inference",
    "LoopOptions",
    "MaskedLanguageModel",
    "Pair",
    "Task",
    "dev_subwords",
    "empty_encoder",
    "encoder_from_config",
    "find_mismatch",
    "freeze_lower_layers",
    "is_encoder_decoder",
    "length_mask",
    "load_encoder_decoder",
    "load_masked_model",
    "load_pickle",
    "load_pretrained",
    "load_strictly",
    "pad_rows",
    "plain_settings",
    "save_tensors",
    "seeded",
    "set_dropout",
    "slot_states",
    "subsample_clean",
    "train",
    "training_pairs",
    "word_pairs",
]

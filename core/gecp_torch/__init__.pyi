from .backbone import (
    MaskedLanguageModel,
    encoder_from_config,
    is_encoder_decoder,
    load_encoder_decoder,
    load_finished,
    load_masked_model,
    load_pretrained,
    load_tokenizer,
    shared_passes,
)
from .batching import length_mask, pad_rows
from .inference import Inference
from .label_predictor import LabelPredictor
from .loop import Task, train
from .options import LoopOptions
from .pairs import Pair, subsample_clean, training_pairs, word_pairs
from .unpickling import load_pickle, plain_settings
from .weights import find_mismatch, load_strictly, save_tensors
from .word_encoder import WordEncoder

__all__ = [
    "Inference",
    "LabelPredictor",
    "LoopOptions",
    "MaskedLanguageModel",
    "Pair",
    "Task",
    "WordEncoder",
    "encoder_from_config",
    "find_mismatch",
    "is_encoder_decoder",
    "length_mask",
    "load_encoder_decoder",
    "load_finished",
    "load_masked_model",
    "load_pickle",
    "load_pretrained",
    "load_strictly",
    "load_tokenizer",
    "pad_rows",
    "plain_settings",
    "save_tensors",
    "shared_passes",
    "subsample_clean",
    "train",
    "training_pairs",
    "word_pairs",
]

from .backbone import (
    MaskedLanguageModel,
    encoder_from_config,
    is_encoder_decoder,
    load_encoder,
    load_encoder_decoder,
    load_finished,
    load_masked_model,
    load_pretrained,
    load_tokenizer,
    shared_passes,
)
from .batching import length_mask, pad_rows, to_device
from .inference import Inference
from .label_predictor import LabelPredictor
from .loop import train
from .options import LoopOptions
from .pairs import Pair, map_pairs, subsample_clean, training_pairs, word_pairs
from .tag_predictor import Tagging, TagPredictor
from .task import Task
from .unpickling import load_pickle, plain_settings
from .weights import find_mismatch, load_strictly, save_tensors
from .word_encoder import WordEncoder
from .word_heads import PhraseHead, WordHead

__all__ = [
    "Inference",
    "LabelPredictor",
    "LoopOptions",
    "MaskedLanguageModel",
    "Pair",
    "PhraseHead",
    "TagPredictor",
    "Tagging",
    "Task",
    "WordEncoder",
    "WordHead",
    "encoder_from_config",
    "find_mismatch",
    "is_encoder_decoder",
    "length_mask",
    "load_encoder",
    "load_encoder_decoder",
    "load_finished",
    "load_masked_model",
    "load_pickle",
    "load_pretrained",
    "load_strictly",
    "load_tokenizer",
    "map_pairs",
    "pad_rows",
    "plain_settings",
    "save_tensors",
    "shared_passes",
    "subsample_clean",
    "to_device",
    "train",
    "training_pairs",
    "word_pairs",
]

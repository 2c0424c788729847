from .codec import Codec
from .extraction import find_fault
from .rewriter import Rewriter
from .text_vocabulary import Spacing, TextVocabulary
from .values import (
    DEFAULT_POSITIONS,
    FIRST_POSITION,
    Decoding,
    EncoderDecoderConfig,
    FairseqConfig,
    Source,
)
from .vocabulary import NO_WORD

__all__ = [
    "DEFAULT_POSITIONS",
    "FIRST_POSITION",
    "NO_WORD",
    "Codec",
    "Decoding",
    "EncoderDecoderConfig",
    "FairseqConfig",
    "Rewriter",
    "Source",
    "Spacing",
    "TextVocabulary",
    "find_fault",
]

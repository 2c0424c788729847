from .codec import Codec
from .extraction import find_fault
from .rewriter import Rewriter
from .text_vocabulary import Spacing
from .values import DEFAULT_POSITIONS, FIRST_POSITION, Decoding, FairseqConfig, Source
from .vocabulary import NO_WORD

__all__ = [
    "DEFAULT_POSITIONS",
    "FIRST_POSITION",
    "NO_WORD",
    "Codec",
    "Decoding",
    "FairseqConfig",
    "Rewriter",
    "Source",
    "Spacing",
    "find_fault",
]

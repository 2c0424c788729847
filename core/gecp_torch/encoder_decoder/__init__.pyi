from .fairseq import FairseqTransformer
from .hub import HubNetwork
from .loading import export_encoder_decoder, load_rewriter
from .model import EncoderDecoder, SubwordPair
from .options import EncoderDecoderOptions

__all__ = [
    "EncoderDecoder",
    "EncoderDecoderOptions",
    "FairseqTransformer",
    "HubNetwork",
    "SubwordPair",
    "export_encoder_decoder",
    "load_rewriter",
]

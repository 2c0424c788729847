from .fairseq import FairseqTransformer
from .hub import HubNetwork
from .loading import export_encoder_decoder, load_rewriter
from .model import EncoderDecoder, SubwordPair
from .network import Network, State
from .options import EncoderDecoderOptions
from .plain import export_plain_model

__all__ = [
    "EncoderDecoder",
    "EncoderDecoderOptions",
    "FairseqTransformer",
    "HubNetwork",
    "Network",
    "State",
    "SubwordPair",
    "export_encoder_decoder",
    "export_plain_model",
    "load_rewriter",
]

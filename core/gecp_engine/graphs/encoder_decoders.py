"""Converts the encoder-decoder in a folder to graphs, whichever kind it is."""

from pathlib import Path

from tokenizers.models import BPE

from gecp_engine.decoding.codec import Codec
from gecp_engine.engines import T5_KINDS
from gecp_engine.graphs.bart import convert_bart
from gecp_engine.graphs.t5 import convert_t5
from gecp_engine.graphs.transformer import convert_transformer
from gecp_engine.graphs.weights import Weights


def convert_encoder_decoder(folder: Path, codec: Codec, out: Path, int8: bool) -> None:
    weights = Weights(folder)
    if shape := codec.config.shape:
        convert_transformer(weights, codec.backbone_config, shape, out, int8)
    elif codec.backbone_config["model_type"] in T5_KINDS:
        convert_t5(weights, codec.backbone_config, out, int8)
    else:
        # The first subwords of BPE are the commonest, unless span marks follow the last.
        screened = isinstance(codec.vocabulary.tokenizer.model, BPE) and not codec.config.marks
        convert_bart(weights, codec.backbone_config, screened, out, int8)
    weights.close()

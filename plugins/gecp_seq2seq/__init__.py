"""The seq2seq architecture: an encoder-decoder that writes the corrected sentence."""

from pathlib import Path

from gecp.plugin import Spec, hookimpl

_RECIPES = Path(__file__).parent / "recipes"
TRANSFORMER = _RECIPES / "csa-transformer.toml"
BERT_FUSE = _RECIPES / "csa-bert-fuse.toml"
BART = _RECIPES / "csa-bart.toml"


@hookimpl
def gecp_models() -> list[Spec]:
    return [Spec("seq2seq", "gecp_seq2seq.model:Seq2Seq", "An encoder-decoder that rewrites")]


@hookimpl
def gecp_recipes() -> list[Spec]:
    return [
        Spec("csa-transformer", "gecp_seq2seq:TRANSFORMER", "The CSA paper's Transformer; GPU"),
        Spec("csa-bert-fuse", "gecp_seq2seq:BERT_FUSE", "The CSA paper's BERT-fuse; GPU"),
        Spec("csa-bart", "gecp_seq2seq:BART", "The CSA paper's BART; GPU"),
    ]

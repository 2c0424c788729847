"""Importers that give a `seq2seq` checkpoint."""

from gecp.plugin import Spec, hookimpl


@hookimpl
def gecp_importers() -> list[Spec]:
    return [
        Spec("fairseq", "gecp_importers.fairseq:Fairseq", "A Transformer or BART of fairseq"),
        Spec("transformers", "gecp_importers.hub:Transformers", "Any seq2seq of transformers"),
    ]

"""Importers for fairseq and transformers, and the model that runs an imported masked LM."""

from gecp.plugin import Spec, hookimpl


@hookimpl
def gecp_importers() -> list[Spec]:
    return [
        Spec("fairseq", "gecp_importers.fairseq:Fairseq", "A Transformer or BART of fairseq"),
        Spec("transformers", "gecp_importers.hub:Transformers", "Any seq2seq of transformers"),
        Spec("masked-lm", "gecp_importers.masked_lm:MaskedLmImporter", "A BERT that respells"),
    ]


@hookimpl
def gecp_models() -> list[Spec]:
    return [Spec("masked-lm", "gecp_importers.masked_lm:MaskedLm", "An imported masked LM")]

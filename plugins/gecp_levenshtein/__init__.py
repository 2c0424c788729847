"""The Levenshtein Transformer (Gu et al., 2019): delete, insert placeholders, and fill them."""

from gecp.plugin import Spec, hookimpl


@hookimpl
def gecp_models() -> list[Spec]:
    return [
        Spec("levenshtein", "gecp_levenshtein.model:Levenshtein", "The Levenshtein Transformer")
    ]

"""The tagger: an encoder that gives each word an edit, and corrects in rounds."""

from gecp.plugin import Spec, hookimpl


@hookimpl
def gecp_models() -> list[Spec]:
    return [Spec("tagger", "gecp_tagger.model:Tagger", "A pretrained encoder with edit tags")]

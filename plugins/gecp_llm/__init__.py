"""Language models as correctors, and as critics of other correctors."""

from gecp.plugin import Spec, hookimpl


@hookimpl
def gecp_models() -> list[Spec]:
    return [Spec("llm", "gecp_llm.model:Llm", "A chat model, prompted or fine-tuned")]


@hookimpl
def gecp_critics() -> list[Spec]:
    return [Spec("lm", "gecp_llm.critic:LmCritic", "LM-Critic: no close variant is likelier")]


@hookimpl
def gecp_importers() -> list[Spec]:
    return [Spec("chat", "gecp_llm.importer:ChatImporter", "A chat model that corrects")]

"""The attacks of the CSA paper, and the defences that it compares CSA with."""

from gecp.plugin import Spec, hookimpl


@hookimpl
def gecp_attackers() -> list[Spec]:
    reverse_model = "gecp_attacks.backtranslation:BackTranslation"
    return [
        Spec("mapping", "gecp_attacks.mapping:Mapping", "The mistakes of a corpus, and rules"),
        Spec("synonym", "gecp_attacks.lexical:Synonym", "Words of like meaning"),
        Spec("antonym", "gecp_attacks.lexical:Antonym", "Words of opposite meaning"),
        Spec("homophone", "gecp_attacks.lexical:Homophone", "Words that sound the same"),
        Spec("embedding", "gecp_attacks.embedding:Embedding", "Neighbours in an embedding space"),
        Spec("backtranslation", reverse_model, "A model that has learned to make mistakes"),
    ]


@hookimpl
def gecp_trainers() -> list[Spec]:
    return [
        Spec("adversarial", "gecp_attacks.defences:Adversarial", "Training on attacked pairs"),
        Spec("gradient", "gecp_attacks.defences:Gradient", "Training on perturbed embeddings"),
    ]

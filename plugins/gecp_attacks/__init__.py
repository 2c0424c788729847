"""The CSA paper's test bench: attacks, robustness reports, and the defences that it compares."""

from gecp.plugin import Spec, hookimpl


@hookimpl
def gecp_attackers() -> list[Spec]:
    return [
        Spec("mapping", "gecp_attacks.mapping:Mapping", "The mistakes of a corpus, and rules"),
        Spec("synonym", "gecp_attacks.lexical:Synonym", "Words of like meaning"),
        Spec("antonym", "gecp_attacks.lexical:Antonym", "Words of opposite meaning"),
        Spec("homophone", "gecp_attacks.lexical:Homophone", "Words that sound the same"),
        Spec("embedding", "gecp_attacks.embedding:Embedding", "Neighbours in an embedding space"),
        Spec(
            "backtranslation",
            "gecp_attacks.backtranslation:BackTranslation",
            "A model that has learned to make mistakes",
        ),
    ]


@hookimpl
def gecp_trainers() -> list[Spec]:
    return [
        Spec("adversarial", "gecp_attacks.defences:Adversarial", "Training on attacked pairs"),
        Spec("gradient", "gecp_attacks.defences:Gradient", "Training on perturbed embeddings"),
    ]

"""Loads a critic by its name."""

from gecp.correction.protocols import Critic
from gecp.extensions.catalog import catalog
from gecp.text.toolkit import Toolkit

DEFAULT_CRITIC = "lm"


def load_critic(name: str, toolkit: Toolkit) -> Critic:
    """Load a judge of grammaticality, as `--critic` names it.

    Args:
        name: A language model, or `KIND:MODEL` for another kind of critic.
        toolkit: The language, tokenizer and aligner.

    Returns:
        The critic.

    Example:
        ```python
        critic = load_critic("openai-community/gpt2", context.toolkit)
        print(critic.passes([("She", "go", "home", ".")]))
        ```
    """
    kind, _, model = name.partition(":")
    if not (model and kind in catalog().specs("critic")):
        kind, model = DEFAULT_CRITIC, name
    critic: Critic = catalog().load("critic", kind)(model, toolkit)
    return critic

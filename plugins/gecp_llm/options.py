"""The settings of a chat model. A checkpoint stores them, so none may hold a secret."""

from urllib.parse import urlsplit

from pydantic import Field

from gecp import GecpError
from gecp.plugin import Options
from gecp_torch import LoopOptions

Chat = list[dict[str, str]]
"""A chat is a list of messages, each with a `role` and a `content`."""

PROMPT = (
    "Correct the grammar, spelling and punctuation of the user's sentence, in its own language. "
    "Change as little as you can. Answer with the corrected sentence alone, or with the same "
    "sentence if it is right."
)


class RequestOptions(Options):
    """The settings of the `llm` model that can also be changed when it corrects."""

    timeout: float = Field(default=60, gt=0)
    """A request fails if the endpoint is silent for this many seconds."""
    retries: int = Field(default=5, ge=0)
    """A request is sent again up to this many times after a time-out, a rate limit or a server
    error. Each wait is as long as `Retry-After` says, or else doubles, up to two minutes."""
    concurrency: int = Field(default=4, ge=1, le=64)
    """This many requests are sent at a time. For a local model, this is the batch size."""


class LlmOptions(RequestOptions, LoopOptions):
    """The settings of the `llm` model. Those of the training loop apply only with `lora`."""

    lora: int = Field(default=0, ge=0)
    """If this is above 0, the backbone is fine-tuned with LoRA adapters of this rank."""
    learning_rate: float = Field(default=4e-4, gt=0)
    """AdamW's peak learning rate for the adapters."""
    trained_layers: int = Field(default=1000, ge=1)
    """This many of the backbone's top layers get adapters. The default covers them all."""
    endpoint: str | None = None
    """This is the base URL of an OpenAI-compatible API. Without it, the backbone runs locally."""
    name: str | None = None
    """This is the name of the model at the endpoint."""
    shots: int = Field(default=0, ge=0, le=64)
    """The prompt shows this many training pairs as examples."""
    prompt: str = PROMPT
    """This is the system message. The default asks for the smallest correction. If it is empty, no
    system message is sent."""
    prefix: str = ""
    """This text goes before the sentence in each user message, as some fine-tuned correctors
    expect."""

    def model_post_init(self, _: object) -> None:
        # These are GecpErrors, since a validation error would print the address.
        try:
            address = urlsplit(self.endpoint or "https://unused")
        except ValueError:
            address = urlsplit("")
        if address.scheme not in ("http", "https") or not address.hostname:
            raise GecpError("llm.endpoint must be an address such as http://localhost:8000/v1.")
        if "@" in address.netloc or address.query:
            raise GecpError(
                "llm.endpoint is stored with the run, so it takes no password and no query. "
                "Put the key in GECP_LLM_KEY."
            )
        if bool(self.endpoint) != bool(self.name):
            raise GecpError("Give llm.endpoint with llm.name, or --backbone for a local model.")

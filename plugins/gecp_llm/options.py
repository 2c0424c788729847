"""The settings of a prompted model. A checkpoint stores them, so none is a secret."""

from urllib.parse import urlsplit

from pydantic import Field

from gecp import GecpError
from gecp.plugin import Options

Chat = list[dict[str, str]]
"""Messages, each with a role and its content."""

PROMPT = (
    "Correct the grammar, spelling and punctuation of the user's sentence, in its own language. "
    "Change as little as you can. Answer with the corrected sentence alone, or with the same "
    "sentence if it is right."
)


class Requests(Options):
    timeout: float = Field(default=60, gt=0)
    """Seconds to wait for an endpoint."""
    retries: int = Field(default=5, ge=0)
    concurrency: int = Field(default=4, ge=1, le=64)
    """Requests at a time, or a local model's batch."""


class LlmOptions(Requests):
    endpoint: str | None = None
    """The base address of an OpenAI-compatible API. Without one, the backbone runs here."""
    name: str | None = None
    """The model's name there."""
    shots: int = Field(default=0, ge=0, le=64)
    """Training pairs to show as examples."""
    prompt: str = PROMPT

    def model_post_init(self, _: object) -> None:
        # A GecpError, since a validation error would print the address.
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
            raise GecpError(
                "llm.endpoint and llm.name go together. For a local model, use --backbone."
            )

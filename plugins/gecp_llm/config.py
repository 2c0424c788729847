"""The files of an `llm` checkpoint."""

from pathlib import Path

from pydantic import BaseModel

from gecp_llm.options import Chat, LlmOptions

ADAPTER = "adapter"
"""The folder of a fine-tuned model's LoRA weights, in PEFT's format."""


class LlmConfig(BaseModel):
    """The content of `llm.json`."""

    options: LlmOptions
    backbone: str | None
    shots: list[tuple[str, str]]

    @classmethod
    def read(cls, folder: Path) -> "LlmConfig":
        return cls.model_validate_json((folder / "llm.json").read_bytes())

    def write(self, folder: Path) -> None:
        (folder / "llm.json").write_text(self.model_dump_json(indent=2), "utf-8")

    def chat(self, text: str) -> Chat:
        """Return the messages that ask for the correction of a text."""
        prompt, prefix = self.options.prompt, self.options.prefix
        messages = [("system", prompt)] if prompt else []
        for wrong, right in self.shots:
            messages += ("user", prefix + wrong), ("assistant", right)
        messages.append(("user", prefix + text))
        return [{"role": role, "content": content} for role, content in messages]

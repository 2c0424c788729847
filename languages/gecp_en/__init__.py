"""The English language pack."""

from gecp.hooks import Spec, hookimpl


@hookimpl
def gecp_languages() -> list[Spec]:
    return [Spec("en", "gecp_en.language:English", "English")]


@hookimpl
def gecp_tokenizers() -> list[Spec]:
    summary = "Words, clitics and punctuation, as in the BEA-2019 data"
    return [Spec("english", "gecp_en.tokenizer:EnglishTokenizer", summary, ("en",))]


@hookimpl
def gecp_aligners() -> list[Spec]:
    summary = "Edit distance that pairs the forms of a word"
    return [Spec("english", "gecp_en.aligner:EnglishAligner", summary, ("en",))]

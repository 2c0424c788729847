"""The Chinese language pack."""

from gecp.hooks import Spec, hookimpl


@hookimpl
def gecp_languages() -> list[Spec]:
    return [Spec("zh", "gecp_zh.language:Chinese", "Chinese")]


@hookimpl
def gecp_tokenizers() -> list[Spec]:
    return [
        Spec(
            "character", "gecp_zh.tokenizers:CharacterTokenizer", "One token a character", ("zh",)
        ),
        Spec("jieba", "gecp_zh.tokenizers:JiebaTokenizer", "Words, by jieba", ("zh",)),
        Spec("pkuseg", "gecp_zh.tokenizers:PkusegTokenizer", "Words, by pkuseg", ("zh",)),
    ]


@hookimpl
def gecp_aligners() -> list[Spec]:
    summary = "Edit distance that pairs characters by sound"
    return [Spec("character", "gecp_zh.aligner:ChineseAligner", summary, ("zh",))]

"""The Chinese language pack."""

from pathlib import Path

from gecp.plugin import Spec, hookimpl

CPU_HOUR = Path(__file__).parent / "recipes" / "cpu-hour.toml"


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
    return [
        Spec("character", "gecp_zh.aligner:ChineseAligner", summary, ("zh",)),
        Spec("cherrant", "gecp_zh.cherrant:CherrantAligner", "ChERRANT's alignment", ("zh",)),
    ]


@hookimpl
def gecp_recipes() -> list[Spec]:
    summary = "`cpu-hour` for Chinese: a tagger, for an hour on two cores"
    return [Spec("zh-cpu-hour", "gecp_zh:CPU_HOUR", summary, ("zh",))]


@hookimpl
def gecp_datasets() -> list[Spec]:
    summaries = {
        "nlpcc18-test": "NLPCC-2018 test set, by word",
        "mucgec-dev": "MuCGEC dev set",
        "cged17-train": "CGED 2017 training set",
        "cged18-train": "CGED 2018 training set",
        "cged20-test": "CGED 2020 test set",
        "cged21-test": "CGED 2021 test set",
    }
    return [
        Spec(name, f"gecp_zh.datasets:{name.upper().replace('-', '_')}", summary)
        for name, summary in summaries.items()
    ]

"""The Chinese language pack."""

from pathlib import Path

from gecp.plugin import Spec, hookimpl

CPU_HOUR = Path(__file__).parent / "recipes" / "cpu-hour.toml"


@hookimpl
def gecp_languages() -> list[Spec]:
    return [Spec("zh", "gecp_zh.language:Chinese", "Chinese")]


@hookimpl
def gecp_tokenizers() -> list[Spec]:
    summary = "One token a character"
    return [
        Spec("character", "gecp_zh.tokenizers:CharacterTokenizer", summary, ("zh",)),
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
    return [
        Spec("nlpcc18-test", "gecp_zh.datasets:NLPCC18_TEST", "NLPCC-2018 test set, by word"),
        Spec("mucgec-dev", "gecp_zh.datasets:MUCGEC_DEV", "MuCGEC dev set"),
        Spec("cged17-train", "gecp_zh.datasets:CGED17_TRAIN", "CGED 2017 training set"),
        Spec("cged18-train", "gecp_zh.datasets:CGED18_TRAIN", "CGED 2018 training set"),
        Spec("cged20-test", "gecp_zh.datasets:CGED20_TEST", "CGED 2020 test set"),
        Spec("cged21-test", "gecp_zh.datasets:CGED21_TEST", "CGED 2021 test set"),
    ]


@hookimpl
def gecp_correctors() -> list[Spec]:
    summaries = {
        "mucgec-seq2edit": "MuCGEC's GECToR on StructBERT",
        "mucgec-seq2seq": "MuCGEC's BART",
        "nasgec-learner": "NaSGEC's BART for learners' text",
        "nasgec-native": "NaSGEC's BART for native speakers' text",
        "macbert4csc": "pycorrector's spelling corrector",
        "qwen-ctc": "pycorrector's Qwen2.5 of 1.5B parameters",
        "chinese-error-corrector": "twnlp's chat model of 4B parameters",
    }
    return [
        Spec(name, f"gecp_zh.published:{name.upper().replace('-', '_')}", summary, ("zh",))
        for name, summary in summaries.items()
    ]

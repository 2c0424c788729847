"""The English language pack."""

from pathlib import Path

from gecp.plugin import Spec, hookimpl

CPU_HOUR = Path(__file__).parent / "recipes" / "cpu-hour.toml"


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
    return [
        Spec("english", "gecp_en.aligner:EnglishAligner", summary, ("en",)),
        Spec("errant", "gecp_en.errant_aligner:ErrantAligner", "ERRANT, with its types", ("en",)),
    ]


@hookimpl
def gecp_recipes() -> list[Spec]:
    summary = "`cpu-hour` for English: BART, for an hour on two cores"
    return [Spec("en-cpu-hour", "gecp_en:CPU_HOUR", summary, ("en",))]


@hookimpl
def gecp_datasets() -> list[Spec]:
    summaries = {
        "wi-train": "Write & Improve training set",
        "bea19-dev": "BEA-2019 dev set: W&I and LOCNESS",
        "fce-train": "FCE training set",
        "fce-dev": "FCE dev set",
        "fce-test": "FCE test set",
        "conll14": "CoNLL-2014 test set",
        "jfleg-dev": "JFLEG dev set",
        "jfleg-test": "JFLEG test set",
    }
    return [
        Spec(name, f"gecp_en.datasets:{name.upper().replace('-', '_')}", summary)
        for name, summary in summaries.items()
    ]

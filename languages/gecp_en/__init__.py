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
    summary = "`cpu-hour` for English: BART and a tagger, for an hour on two cores"
    return [Spec("en-cpu-hour", "gecp_en:CPU_HOUR", summary, ("en",))]


@hookimpl
def gecp_datasets() -> list[Spec]:
    return [
        Spec("wi-train", "gecp_en.datasets:WI_TRAIN", "Write & Improve training set"),
        Spec("bea19-dev", "gecp_en.datasets:BEA19_DEV", "BEA-2019 dev set: W&I and LOCNESS"),
        Spec("fce-train", "gecp_en.datasets:FCE_TRAIN", "FCE training set"),
        Spec("fce-dev", "gecp_en.datasets:FCE_DEV", "FCE dev set"),
        Spec("fce-test", "gecp_en.datasets:FCE_TEST", "FCE test set"),
        Spec("conll14", "gecp_en.datasets:CONLL14", "CoNLL-2014 test set"),
        Spec("jfleg-dev", "gecp_en.datasets:JFLEG_DEV", "JFLEG dev set"),
        Spec("jfleg-test", "gecp_en.datasets:JFLEG_TEST", "JFLEG test set"),
    ]


@hookimpl
def gecp_correctors() -> list[Spec]:
    summaries = {
        "gector-roberta-base": "gotutiyan's GECToR on RoBERTa-base",
        "gector-roberta-large": "gotutiyan's GECToR on RoBERTa-large",
        "gector-deberta-large": "gotutiyan's GECToR on DeBERTa-large",
        "grammarly-bert": "Grammarly's GECToR on BERT",
        "grammarly-roberta": "Grammarly's GECToR on RoBERTa",
        "grammarly-xlnet": "Grammarly's GECToR on XLNet",
        "coedit-large": "Grammarly's instruction-tuned T5",
        "vennify-t5": "Vennify's T5-base",
        "katsumata-bart": "Katsumata and Komachi's BART",
    }
    return [
        Spec(name, f"gecp_en.published:{name.upper().replace('-', '_')}", summary, ("en",))
        for name, summary in summaries.items()
    ]

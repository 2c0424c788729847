"""English correctors that others have published. The settings and scores are their owners'."""

from gecp.plugin import PublishedCorrector

_NON_COMMERCIAL = "non-commercial use only"


def _gotutiyan(encoder: str, keep_bias: float, score: float) -> PublishedCorrector:
    return PublishedCorrector(
        "en",
        "gector",
        _NON_COMMERCIAL,
        source=f"gotutiyan/gector-{encoder}-5k",
        settings={"keep_bias": keep_bias, "threshold": 0.6},
        score=f"CoNLL-14 {score}",
        checked="tiny copy",
    )


def _grammarly(file: str, backbone: str, score: float) -> PublishedCorrector:
    return PublishedCorrector(
        "en",
        "gector",
        "unknown",
        download=f"{file}, labels.txt and verb-form-vocab.txt from github.com/grammarly/gector",
        settings={"backbone": backbone},
        score=f"CoNLL-14 {score}",
        checked="source only",
    )


GECTOR_ROBERTA_BASE = _gotutiyan("roberta-base", 0.3, 63.2)
GECTOR_ROBERTA_LARGE = _gotutiyan("roberta-large", 0, 64.5)
GECTOR_DEBERTA_LARGE = _gotutiyan("deberta-large", 0, 67.3)
GRAMMARLY_BERT = _grammarly("bert_0_gectorv2.th", "google-bert/bert-base-cased", 61.0)
GRAMMARLY_ROBERTA = _grammarly("roberta_1_gectorv2.th", "FacebookAI/roberta-base", 64.0)
GRAMMARLY_XLNET = _grammarly("xlnet_0_gectorv2.th", "xlnet/xlnet-base-cased", 63.2)
COEDIT_LARGE = PublishedCorrector(
    "en",
    "transformers",
    "CC BY-NC 4.0",
    source="grammarly/coedit-large",
    settings={"prefix": "Fix grammatical errors in this sentence: "},
    checked="same kind",
)
VENNIFY_T5 = PublishedCorrector(
    "en",
    "transformers",
    "CC BY-NC-SA 4.0",
    source="vennify/t5-base-grammar-correction",
    settings={"prefix": "grammar: "},
    checked="same kind",
)
KATSUMATA_BART = PublishedCorrector(
    "en",
    "fairseq",
    "unknown",
    download="a checkpoint made with github.com/Katsumata420/generic-pretrained-GEC, and BART's "
    "dict.txt, encoder.json and vocab.bpe, which --codes names",
    settings={"bos": True},
    checked="source only",
)

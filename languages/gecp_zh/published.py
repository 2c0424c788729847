"""Chinese correctors that others have published. The settings and scores are their owners'."""

from gecp.plugin import PublishedCorrector

_MUCGEC = "from github.com/HillZhang1999/MuCGEC"


def _nasgec(name: str) -> PublishedCorrector:
    source = f"HillZhang/{name}_bart_CGEC"
    return PublishedCorrector("zh", "transformers", "unknown", source, checked="tiny copy")


MUCGEC_SEQ2EDIT = PublishedCorrector(
    "zh",
    "gector",
    "unknown",
    download=f"seq2edit_lang8+hsk, its labels.txt, and the folder chinese-struct-bert-large, "
    f"which --backbone names, {_MUCGEC}",
    score="NLPCC-18 by word 39.72",
    checked="source only",
)
MUCGEC_SEQ2SEQ = PublishedCorrector(
    "zh",
    "transformers",
    "unknown",
    download=f"the folder seq2seq_lang8+hsk {_MUCGEC}",
    score="NLPCC-18 by word 39.43",
    checked="tiny copy",
)
NASGEC_LEARNER = _nasgec("real_learner")
NASGEC_NATIVE = _nasgec("pseudo_native")
MACBERT4CSC = PublishedCorrector(
    "zh",
    "masked-lm",
    "Apache-2.0",
    source="shibing624/macbert4csc-base-chinese",
    score="SIGHAN-15 F1 83.1",
    checked="same kind",
)
QWEN_CTC = PublishedCorrector(
    "zh",
    "chat",
    "Apache-2.0",
    source="shibing624/chinese-text-correction-1.5b",
    settings={"prompt": "你是一个中文文本纠错助手。请根据用户提供的原始文本，生成纠正后的文本。"},
    score="SIGHAN-15 F1 30.3",
    checked="same kind",
)
CHINESE_ERROR_CORRECTOR = PublishedCorrector(
    "zh",
    "chat",
    "unknown",
    source="twnlp/ChineseErrorCorrector3-4B",
    settings={
        "prompt": "",
        "prefix": "你是一个文本纠错专家，纠正输入句子中的语法错误，并输出正确的句子，输入句子为：",
    },
    checked="same kind",
)

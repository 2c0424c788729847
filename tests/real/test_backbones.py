"""Each language's default backbone, trained for a few steps."""

import pytest
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

import gecp

pytestmark = pytest.mark.external

CASES = {
    "en": [
        ("The café in Łódź sell ☕.", ["café", "Łódź", "☕"]),
        ("Say <s1> [SEP] </s> $KEEP at a@b.org.", ["<s1>", "[SEP]", "</s>", "$KEEP", "a@b.org"]),
    ],
    "zh": [
        ("她说：“QX7咖啡馆在𠮷田路。”", ["QX7", "𠮷"]),
        ("请把PDF发到Team群里。", ["PDF", "Team"]),
    ],
}


@pytest.mark.parametrize(
    ("lang", "model", "backbone"),
    [
        ("en", "tagger", None),
        ("zh", "tagger", None),
        ("en", "seq2seq", None),
        ("en", "seq2seq", "google/flan-t5-small"),
        ("zh", "esdesc", None),  # Its corrector is the network of a Chinese seq2seq.
    ],
)
def test_a_real_backbone_learns_and_keeps_foreign_text(pairs, lang, model, backbone, tmp_path):
    settings = {"steps": 18, f"{model}.warmup_steps": 2, f"{model}.trained_layers": 2}
    settings |= {f"{model}.learning_rate": 5e-4} if backbone else {}
    data = {"train": pairs[lang], "dev": pairs[lang]}
    run = gecp.train(lang, model=model, backbone=backbone, settings=settings, **data)
    assert run.dev.value > 0.7
    corrector = gecp.load("best", lang)
    for text, survivors in CASES[lang]:
        (result,) = corrector.correct([text], threshold=0.05)
        assert gecp.apply(text, result.edits) == result.corrected
        assert all(survivor in result.corrected for survivor in survivors)

    texts = [*(example.source for example in gecp.read_corpus(pairs[lang])), CASES[lang][0][0]]
    ours, plain = (
        [r.corrected for r in gecp.load(run.path, engine=engine).correct(texts)]
        for engine in ("float32", "reference")
    )
    assert ours == plain

    if model == "seq2seq":
        gecp.export(run.path, folder := tmp_path / "plain", format="transformers")
        tokenizer = AutoTokenizer.from_pretrained(folder)
        network = AutoModelForSeq2SeqLM.from_pretrained(folder)
        (output,) = network.generate(**tokenizer("She go home .", return_tensors="pt"))
        assert tokenizer.decode(output, skip_special_tokens=True).strip() == "She goes home ."

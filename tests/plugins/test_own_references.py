"""A corpus's own references score 100 against it, and its sources have no true positive."""

from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from opencc import OpenCC

import gecp
from gecp.corpora.writing import write_corpus
from gecp.extensions.catalog import catalog
from gecp.plugin import Spec, Toolkit

CHINESE = "我们 我门 这个 问题 很 复杂 讨论 了 的 在 2023 年 PDF 3.5 ， 明天 头发".split()
WORDS = {
    "en": "He go goes the a home very much don't can't it's well-known , U.S. 3.5 alot".split(),
    "zh": CHINESE,
    "traditional": [*map(OpenCC("s2tw").convert, CHINESE)],
    "mixed": [*CHINESE, "問題", "討論", "我們"],
    "none": "Я іду йду додому , дуже м'яч - 5".split(),
}
CASES = [
    *((script, "m2") for script in WORDS),
    *((script, m) for script in ("zh", "traditional", "mixed") for m in ("cherrant", "detection")),
    ("none", "detection"),
    *(pytest.param("en", m, marks=pytest.mark.external) for m in ("errant", "detection")),
]


@st.composite
def corpora(draw, script):
    words, gap = st.sampled_from(WORDS[script]), " " * (script in ("en", "none"))
    examples = []
    for number in range(draw(st.integers(1, 3))):
        source, references = draw(st.lists(words, min_size=3, max_size=9)), []
        for _ in range(draw(st.integers(1, 2))):
            start, end = sorted(draw(st.tuples(*[st.integers(1, len(source))] * 2)))
            new = draw(st.lists(words, max_size=3) | st.permutations(source[start:end]))
            references.append([*source[:start], *new, *source[end:]])
        opening = WORDS[script][2:6]  # so that no reference is taken for a comment
        texts = [
            gap.join(opening + tokens) + ("." if gap else "。") for tokens in (source, *references)
        ]
        examples.append(gecp.Example(str(number), texts[0], tuple(texts[1:])))
    return gecp.Corpus.of("pairs", examples)


def check(gold, metric, lang, *outputs):
    corpus = gecp.read_corpus(gold)
    for references in (*outputs, *([e.references[n] for e in corpus] for n in (0, -1))):
        assert gecp.score(corpus, references, metric=metric, lang=lang).value == 1
    sources = [example.source for example in corpus]
    assert gecp.score(corpus, sources, metric=metric, lang=lang).counts.tp == 0


@pytest.mark.parametrize(("script", "metric"), CASES)
@settings(max_examples=8)
@given(data=st.data())
def test_references_score_one_in_any_layout_and_after_an_attack(tmp_path, script, metric, data):
    lang = {"en": "en", "none": None}.get(script, "zh")
    corpus, kit = data.draw(corpora(script)), Toolkit.create(lang)
    converted = tmp_path / data.draw(st.sampled_from(["a.m2", "a.m2", "a.jsonl", "a.tsv", "a.csv"]))
    attacked = tmp_path / data.draw(st.sampled_from(["b.m2", "b.jsonl"]))
    write_corpus(corpus, converted, kit)
    check(converted, metric, lang, [example.references[0] for example in corpus])
    if lang:
        try:
            made = gecp.attack("synonym", converted, lang=lang, random=True)
        except gecp.GecpError:  # It found nothing to change.
            return
        write_corpus(made.corpus, attacked, kit)
        check(attacked, metric, lang)


def test_unchanged_traditional_text_scores_nothing(write, capsys):
    source = "這個問題很複雜，我門明天再討論。"
    score = gecp.score(write("a.tsv", [(source, source.replace("門", "們"))]), [source])
    assert (score.value, score.counts) == (0, (0, 0, 1))
    assert score.signature.endswith("|no_simplified")
    assert "--no_simplified" in capsys.readouterr().err


def test_a_simplified_corpus_still_takes_traditional_output(write):
    score = gecp.score(
        write("a.tsv", [("我门明天再讨论。", "我们明天再讨论。")]), ["我們明天再討論。"]
    )
    assert (score.value, "no_simplified" in score.signature) == (1, False)


@pytest.mark.parametrize("metric", ["m2", "cherrant", "detection"])
def test_a_converted_corpus_scores_as_its_original(cli, write, tmp_path, metric):
    rows = [("我门在2023年去了北经。", "我们在2023年去了北京。"), ("他很高心。", "他很高兴。")]
    cli("data", "convert", write("a.tsv", rows), "--out", tmp_path / "a.m2")
    half = ["我们在2023年去了北经。", "他很高心。"]
    for name in ("a.tsv", "a.m2"):
        assert gecp.score(tmp_path / name, half, metric=metric).counts == (1, 0, 2)


@pytest.mark.shared
@pytest.mark.parametrize("metric", ["m2", "cherrant"])
def test_the_references_of_a_real_corpus_score_one_after_conversion(cli, data, tmp_path, metric):
    cli("data", "convert", data / "zh/dev.tsv", "--out", tmp_path / "dev.m2")
    references = [example.references[0] for example in gecp.read_corpus(data / "zh/dev.tsv")]
    check(tmp_path / "dev.m2", metric, "zh", references)


def test_a_long_pair_is_aligned_in_pieces_unless_it_is_unrelated(write, capsys, monkeypatch):
    monkeypatch.setattr("gecp_zh.cherrant.MAX_CELLS", 20_000)
    monkeypatch.setattr("gecp_metrics.lattice.MAX_NODES", 10_000)
    rng, characters = Random(0), "".join(map(chr, range(0x4E00, 0x4E20)))
    source = "".join(rng.choices(characters.replace("丟", ""), k=600))
    target = "".join("好" if n % 20 == 10 else tokens for n, tokens in enumerate(source))
    gold = write("a.tsv", [(source, target)])
    assert gecp.score(gold, [target]).counts == (30, 0, 0)
    assert "aligned in pieces" in capsys.readouterr().err
    for metric in ("cherrant", "m2"):
        with pytest.raises(gecp.GecpError, match="split long texts into sentences"):
            gecp.score(gold, ["好" * 600], metric=metric)


def test_a_second_pack_of_the_same_script_brings_a_warning(write, monkeypatch, capsys):
    gold = write("a.tsv", [("He don't go.", "He doesn't go.")])
    monkeypatch.setitem(catalog().specs("language"), "xx", Spec("xx", "gecp_en.language:English"))
    assert gecp.score(gold, ["He doesn't go."]).signature.endswith("tok:words")
    assert "language-neutral tokens" in capsys.readouterr().err

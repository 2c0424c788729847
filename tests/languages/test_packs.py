"""What holds for every language pack: its starter corpus and its noise."""

from random import Random

import pytest

from gecp import read_corpus
from gecp.corpora.reading import read_text
from gecp.plugin import Toolkit

pytestmark = pytest.mark.parametrize("lang", ["en", "zh"])


def test_the_starter_corpus_is_large_enough_and_apart_from_its_dev_set(lang):
    folder = Toolkit.create(lang).language.starter
    text = [example.source for example in read_text(folder / "text.txt")]
    dev = list(read_corpus(folder / "dev.tsv"))
    assert len(set(text)) == len(text) >= 1500
    assert sum(example.erroneous for example in dev) >= 200
    assert not set(text) & {side for e in dev for side in (e.source, *e.references)}


def test_every_noise_rule_finds_places_in_ordinary_text(lang):
    kit, rng = Toolkit.create(lang), Random(0)
    sentences = [kit.words(e.source) for e in read_text(kit.language.starter / "text.txt")]
    for rule in kit.language.noise_rules():
        places = ((words, at) for words in sentences for at in range(len(words)))
        assert any(rule.corrupt(words, at, rng) for words, at in places), rule.name


def test_noise_is_seeded_fresh_for_each_copy_and_keeps_the_clean_side(cli, lang, write, tmp_path):
    lines = (
        (Toolkit.create(lang).language.starter / "text.txt").read_text("utf-8").splitlines()[:200]
    )
    text = write("text.txt", "\n".join(lines))

    def noised(seed):
        out = tmp_path / "out.tsv"
        cli("data", "noise", text, "--lang", lang, "--out", out, "--seed", seed, "--copies", 2)
        return [(example.source, *example.references) for example in read_corpus(out)]

    pairs = noised(1)
    assert pairs == noised(1) != noised(2)
    assert [clean for _, clean in pairs] == lines * 2
    assert pairs[:200] != pairs[200:]
    assert 0.75 < sum(noisy != clean for noisy, clean in pairs) / 400 < 0.92


def test_no_starter_file_trains_on_a_sentence_that_another_holds_out(lang):
    def sentences(*names):
        files = (Toolkit.create(lang).language.starter / name for name in names)
        texts = (file.read_text("utf-8") for file in files if file.is_file())
        return {cell for text in texts for line in text.splitlines() for cell in line.split("\t")}

    assert not sentences("text.txt", "pairs.tsv") & sentences("dev.tsv", "clean.txt")

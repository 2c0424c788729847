"""The kinds of synthetic data, and the stages that train on them."""

import json
from collections import Counter
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

import gecp
from gecp.text.edits import apply_to_words
from gecp.training.noise.generic import MASK, Corruption, DirectNoise
from gecp.training.noise.pairs import KINDS, Noise
from support import by_heart
from support.dictionary import read_state

TEXT = {"en": "We meet on Monday, and she goes home.", "zh": "我们去公园，他很高兴。"}


def corpus(*pairs):
    return gecp.Corpus.of("pairs", (gecp.Example("", wrong, (right,)) for wrong, right in pairs))


def test_direct_noise_has_the_papers_shares():
    edits = DirectNoise(["x"]).make(["a"] * 20_000, Random(0))
    made = Counter(edit.words for edit in edits)
    shares = [made[words] / 20_000 for words in ((MASK,), (), ("x",))]
    assert shares == pytest.approx([0.5, 0.15, 0.15], abs=0.01)


def test_corruption_inserts_deletes_replaces_and_swaps():
    noise, rng = Corruption(["x"], rate=0.2), Random(0)
    found = {"".join(apply_to_words("ab", noise.make("ab", rng))) for _ in range(300)}
    assert found >= {"ab", "xab", "b", "xb", "ba"}


@pytest.mark.parametrize("lang", TEXT)
@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_is_seeded_and_keeps_the_text_as_its_target(cli, write, pairs, lang, kind):
    text, out = write("text.txt", TEXT[lang] + "\n"), write("out.tsv", "")
    command = ["data", "noise", text, "--lang", lang, "--out", out, "--copies", 30, "--kind", kind]
    command += ["--fit", pairs[lang]] if kind == "fitted" else []

    def made(seed):
        assert cli(*command, "--seed", seed).status == 0
        return [(e.source, *e.references) for e in gecp.read_corpus(out, tokenized=False)]

    assert made(1) == made(1) != made(2)
    assert {target for _, target in made(1)} == {TEXT[lang]}


@pytest.mark.parametrize("kind", ["direct", "corruption"])
@given(text=st.text(min_size=1).filter(str.strip), seed=st.integers())
def test_noise_never_empties_a_text(kind, text, seed):
    noise = Noise("en", 1.0, kind, corpus((text, text)))
    assert noise.corrupt(text, False, Random(seed)).strip()


def test_fitted_noise_replays_the_corpus_at_its_rates():
    right = "We depend on the weather."
    real = corpus(*[(right.replace(" on ", " of "), right)] * 30, *[(right, right)] * 70)
    noise = Noise("en", kind="fitted", real=real)
    made = Counter(e.source for e in noise.pairs(corpus(("Sit on it.", "")), 1000, 0))
    assert made.keys() == {"Sit on it.", "Sit of it."}
    assert made["Sit of it."] == pytest.approx(300, abs=60)


def test_fitted_noise_weights_the_packs_rules_by_type():
    words = "garden window teacher morning brother kitchen picture holiday".split()
    real = corpus(*((f"He likes the {w[:3] + w[4:]}.", f"He likes the {w}.") for w in words))
    text = corpus(("She likes the mountain.", ""))
    made = [e.source for e in Noise("en", kind="fitted", real=real).pairs(text, 100, 0)]
    types = Counter(
        e.type for wrong in made for e in gecp.align(wrong, "She likes the mountain.", "en")
    )
    assert types["R:SPELL"] > 0.7 * types.total()


@pytest.mark.parametrize("kind", ["fitted", "backtranslation"])
def test_noise_that_learns_needs_pairs(write, kind):
    with pytest.raises(gecp.GecpError, match="Add --train"):
        gecp.train("en", text=write("text.txt", "Hi.\n"), settings={"noise.kinds": kind})


def test_back_translation_makes_the_training_datas_mistakes(train_dictionary, backbone, write):
    text = write("text.txt", "We meet on Monday.\nShe goes home.\n")
    settings = by_heart("seq2seq") | {"noise.beta": 0, "noise.pairs": 1}
    settings["noise.kinds"] = ["backtranslation", "direct"]
    run = train_dictionary(text=text, backbone=backbone, settings=settings)
    stages = read_state(run.path)["stages"]
    assert list(stages) == ["pretrain", "train"]
    assert len(stages["pretrain"]) == 4
    assert ["We meet in Monday.", "We meet on Monday."] in stages["pretrain"]
    assert ["She go home.", "She goes home."] in stages["pretrain"]
    assert json.loads((run.path / "gecp.json").read_text())["parent"] is None
    assert not (run.path.parent / "reverse").exists()


def test_a_long_text_is_sampled_by_the_seed(train_dictionary, write, capsys):
    lines = [f"She has {n} cats." for n in range(50)]
    text, settings = write("text.txt", "\n".join(lines)), {"noise.sentences": 5, "noise.pairs": 10}

    def targets(seed):
        run = train_dictionary(text=text, seed=seed, settings=settings)
        return Counter(target for _, target in read_state(run.path)["stages"]["pretrain"])

    first = targets(1)
    assert (list(first.values()), first.keys() <= set(lines)) == ([2] * 5, True)
    assert first == targets(1) != targets(2)
    assert "taking 5 of its 50 sentences" in capsys.readouterr().err


def test_a_sample_can_prefer_the_words_of_the_pairs(train_dictionary, write, capsys):
    alike = ["She likes cats.", "We like dogs.", "We like cats and dogs too."]
    text = write(
        "text.txt", "\n".join([*(f"Zebras graze on {n} hills." for n in range(40)), *alike])
    )
    rows = [
        ("She like cats.", "She likes cats."),
        ("We like dog and cat.", "We like dogs and cats."),
    ]
    data, settings = write("pairs.tsv", rows), {"noise.sentences": 3, "noise.familiar": True}
    run = train_dictionary(train=data, text=text, settings=settings | {"noise.pairs": 3})
    assert sorted(target for _, target in read_state(run.path)["stages"]["pretrain"]) == sorted(
        alike
    )
    assert "in the pairs' own words" in capsys.readouterr().err


@pytest.mark.parametrize("kind", KINDS)
def test_real_pairs_can_get_more_mistakes(train_dictionary, write, capsys, kind):
    rows = [
        (f"She go to the school on day {n}.", f"She goes to school on day {n}.") for n in range(30)
    ]
    data, settings = write("pairs.tsv", rows), {"noise.in_pairs": True, "noise.kinds": kind}
    run = train_dictionary(train=data, tune=data, settings=settings)
    stages = {name: {*map(tuple, own)} for name, own in read_state(run.path)["stages"].items()}
    assert stages["tune"] == set(rows)
    assert {target for _, target in stages["train"]} == {target for _, target in rows}
    assert len(stages["train"] - set(rows)) > 5
    assert "no effect" not in capsys.readouterr().err


def test_real_pairs_are_not_back_translated(train_dictionary):
    with pytest.raises(gecp.GecpError, match="Add another kind"):
        train_dictionary(settings={"noise.in_pairs": True, "noise.kinds": "backtranslation"})


def test_a_stage_can_have_its_own_settings(train_dictionary, pairs):
    settings = {"dictionary.learns": 1, "stages.tune.learns": 2}
    assert len(read_state(train_dictionary(tune=pairs["en"], settings=settings).path)["table"]) == 3
    with pytest.raises(gecp.GecpError, match=r"Unknown setting 'stages\.tune\.lerns'"):
        train_dictionary(settings={"stages.tune.lerns": 2})
    with pytest.raises(gecp.GecpError, match=r"stages\.warm.*'pretrain', 'train' or 'tune'"):
        train_dictionary(settings={"stages.warm.learns": 2})

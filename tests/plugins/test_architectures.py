"""What holds for every architecture, in both languages, with tiny models."""

import tomllib
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gecp
from gecp.extensions.catalog import catalog
from gecp_registry import Registry
from support import BASELINES, by_heart

MODELS = ["tagger", "seq2seq", "esdesc", *BASELINES]
pytestmark = pytest.mark.parametrize("model", MODELS)
both_languages = pytest.mark.parametrize("lang", ["en", "zh"])
load = cache(gecp.load)


@both_languages
def test_csa_teaches_it_a_pair_that_it_failed_on(cli, write, trained, pairs, model, lang):
    source, target = {
        "en": ("He is a teacher to.", "He is a teacher."),
        "zh": ("今天天气猫很好。", "今天天气很好。"),
    }[lang]
    data = write("more.tsv", pairs[lang].read_text("utf-8") + f"{source}\t{target}\n" * 3)
    settings = by_heart(model, 40, post_rate=1) | {"csa-paper": {"cycles": 1, "select": "last"}}
    given = {"start": trained(model, lang), "train": data, "dev": data, "settings": settings}
    run = gecp.train(method="csa-paper", **given)
    text = write("in.txt", source)
    before, after = (cli("correct", text, "--checkpoint", c.checkpoint).out for c in run.cycles)
    assert before != after == target
    assert run.cycles[1].failures >= 1
    assert gecp.evaluate(run.checkpoint, data, metric="m2").value == run.dev.value > 0.7


@both_languages
def test_it_learns_every_kind_of_edit(trained, pairs, model, lang):
    corrector, examples = load(trained(model, lang)), list(gecp.read_corpus(pairs[lang]))
    results = corrector.correct(example.source for example in examples)
    assert [result.corrected for result in results] == [e.references[0] for e in examples]
    edits = [edit for result in results for edit in result.edits]
    assert all(edit.type and corrector.threshold <= edit.confidence <= 1 for edit in edits)
    assert not any(r.edits for r in corrector.correct([e.source for e in examples], threshold=1))


@both_languages
@settings(max_examples=30)
@given(text=st.text() | st.text("She go我门。[SEP]</s> \n", max_size=60))
def test_the_output_is_the_source_with_the_edits_applied(trained, model, lang, text):
    (result,) = load(trained(model, lang)).correct([text], threshold=0.05)
    assert gecp.apply(text, result.edits) == result.corrected
    assert result.corrected.count("\n") == text.count("\n")
    assert "UNK" not in result.corrected or "UNK" in text


@pytest.mark.parametrize(
    ("lang", "text", "survivors"),
    [
        ("en", "The café in Łódź sell ☕.", ["café", "Łódź", "☕"]),
        ("en", "She <s1> go [SEP] </s> $KEEP home.", ["<s1>", "[SEP]", "</s>", "$KEEP"]),
        (
            "en",
            "\tShe go  to a@b.org `x y` 3.5\u00ad.\r\n",
            ["\t", "a@b.org", "`x y`", "3.5", "\r\n"],
        ),
        ("en", "The subtenants and cosigners met.", ["subtenants", "cosigners"]),
        ("zh", "她说：“QX7咖啡馆在𠮷田路。”", ["QX7", "咖啡馆", "𠮷田路"]),
        ("zh", "请把PDF发到Team群里。", ["请把", "PDF", "Team"]),
    ],
)
def test_text_that_it_cannot_know_survives(trained, model, lang, text, survivors):
    corrector = load(trained(model, lang))
    known = {"en": "\nShe go home.", "zh": "\n我门去公园。"}[lang]
    (result,) = corrector.correct([text + known], threshold=0, protect=["subtenants", "cosigners"])
    assert not result.corrected.endswith(known)
    assert [survivor for survivor in survivors if survivor not in result.corrected] == []


def test_offsets_and_spacing_are_those_of_the_source(trained, model):
    (english,) = load(trained(model, "en")).correct(["🙂🙂\n  She  go home."])
    assert english.corrected == "🙂🙂\n  She  goes home."
    assert [(edit.start, edit.end) for edit in english.edits] == [(10, 12)]
    (chinese,) = load(trained(model, "zh")).correct(["我门 去公园。"])
    assert chinese.corrected == "我们 去公园。"


def test_a_sentence_longer_than_the_network_is_checked_to_its_end(backbone, write, model):
    text = "今天天气很好，" * 40 + "我门去散步。"
    data = write("long.tsv", [(text, text.replace("门", "们"))])
    options = {"backbone": backbone, "train": data, "dev": data, "settings": by_heart(model, 100)}
    run = gecp.train("zh", model=model, **options)
    assert gecp.load(run.path).correct([text])[0].corrected == text.replace("门", "们")


def test_its_recipes_run_at_tiny_size(backbone, encoder_decoders, pairs, write, model):
    recipes = {name: path.read_text() for name, path in catalog().load_all("recipe").items()}
    models = {name: tomllib.loads(text).get("model") for name, text in recipes.items()}
    names = [name for name in recipes if models[name] == model] or ["smoke"]
    texts = {"en": "He goes to school.\nI like a cat.\n", "zh": "我们去公园。\n他很高兴。\n"}
    for name in names:
        (lang,) = catalog().find("recipe", name).languages or ("en",)
        data = dict.fromkeys(("train", "dev", "tune"), pairs[lang])
        data["text"] = write("text.txt", texts[lang])
        tiny = {"steps": 2, "noise.pairs": 4}
        sized = [each for each in ("seq2seq", "esdesc") if f"[{each}]" in recipes[name]]
        tiny |= {f"{each}.size": "tiny" for each in sized}
        if "ensemble.partners" in recipes[name]:
            tiny["ensemble.partners"] = [{"model": "dictionary", "settings": {"learns": 0}}]
        own = encoder_decoders["bart"] if "BART" in recipes[name] else backbone
        run = gecp.train(lang, model=model, recipe=name, backbone=own, settings=tiny, **data)
        stages = Registry().show(run.id)["stages"]
        assert run.checkpoint.endswith("-tune")
        assert {stages[stage]["steps"] for stage in ("pretrain", "train", "tune")} == {2}


@pytest.mark.parametrize("method", ["adversarial", "gradient"])
def test_each_defence_trains_it(trained, pairs, model, method):
    data = {"start": trained(model, "en"), "train": pairs["en"], "dev": pairs["en"]}
    run = gecp.train(method=method, settings={"steps": 2, f"{method}.sizes": [1, 2]}, **data)
    weights = {gecp.plugin.find_checkpoint(cycle.checkpoint).digest for cycle in run.cycles}
    assert len(weights) == len(run.cycles) == 3


@both_languages
def test_it_shows_its_weak_spots_to_an_attack(trained, pairs, model, lang):
    long = " ".join(["he"] * 200) if lang == "en" else "他" * 200
    (words,) = load(trained(model, lang)).probabilities([long])
    assert len(words) == 200
    assert all(0 < word.probability <= 1 for word in words)
    settings = {"mapping.train": str(pairs[lang]), "mapping.min_count": 1}
    attacks = {"attacks": ["mapping", "atk-1"], "settings": settings}
    (report,) = gecp.robustness([trained(model, lang)], pairs[lang], **attacks)
    assert report.average < report.clean.value
    assert report.sets["atk-1"]["perturbations"] == report.sets["atk-1"]["sentences"]


@both_languages
def test_it_shows_the_rounds_that_lead_to_its_output(cli, trained, model, lang):
    source, word = {"en": ("She go home.", "goes"), "zh": ("我门去公园。", "们")}[lang]
    command = "explain", source, "--checkpoint", trained(model, lang)
    shown = cli(*command, "--json").json
    (sentence,) = shown["sentences"]
    assert [e["words"] for step in sentence["rounds"] for e in step["applied"]] == [[word]]
    assert shown["corrected"] == load(trained(model, lang)).correct([source])[0].corrected
    assert bool(sentence["attention"]) == (model in ("seq2seq", "esdesc"))
    for attention in sentence["attention"]:
        assert word in attention["output"] and len(attention["weights"]) == len(attention["output"])
        for row in attention["weights"]:
            assert len(row) == len(attention["source"]) and sum(row) == pytest.approx(1)
    assert f"{word}  " in cli(*command).out

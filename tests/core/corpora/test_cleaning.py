"""`gecp data clean` and `gecp data split`."""

import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st

import gecp

TEST = "The committee have discussed about the new timetable for several hour."
ROWS = {
    "en": [
        ("She go home early.", "She goes home early.", None),
        ("Recieved ur leter tody", "Received your letter today", None),
        ("If a < b , then b > a .", "If a < b , then b > a .", None),
        ("She go home early .", "She goes home early .", "duplicate"),
        ("We saw <b>two</b> cat.", "We saw two cats.", "markup"),
        ("Wir gehen heute nach Hause.", "Wir gehen heute nach Hause.", "wrong language"),
        ("=My brother like football.", "The weather was awful on Monday.", "misaligned"),
        (TEST.replace("new", "old").upper(), TEST.replace("new", "old"), "test copy"),
        ("He sing.", "", "empty"),
    ],
    "zh": [
        ("我门用iPhone拍照。", "我们用iPhone拍照。", None),
        ("他很高心。", "今天的会议改到下午三点。", "misaligned"),
        ("He go to school today.", "He goes to school today.", "wrong language"),
        (
            "委员会讨论了好几个小时新的时间表吧。",
            "委员会讨论了好几个小时新的时间表吧。",
            "test copy",
        ),
    ],
}


@pytest.mark.parametrize("lang", ROWS)
def test_every_pair_is_either_kept_or_listed_with_its_reason(cli, write, tmp_path, lang):
    rows, out, rejected = ROWS[lang], tmp_path / "kept.jsonl", tmp_path / "rejected.csv"
    test = write(
        "test.tsv", [(text, text) for text in (TEST, "委员会讨论了好几个小时新的时间表。")]
    )
    source = write("pairs.tsv", [row[:2] for row in rows])
    flags = "--lang", lang, "--against", test, "--out", out, "--rejected", rejected, "--json"
    result = cli("data", "clean", source, *flags).json
    assert [e.source for e in gecp.read_corpus(out)] == [row[0] for row in rows if not row[2]]
    listed = list(csv.DictReader(rejected.read_text("utf-8-sig").splitlines()))
    assert [row["reason"] for row in listed] == [row[2] for row in rows if row[2]]
    assert not any(row["source"].startswith("=") for row in listed)
    assert (result["kept"], result["rejected"]) == (len(rows) - len(listed), len(listed))


def test_no_input_is_overwritten_and_a_wrong_language_is_named(cli, write, tmp_path):
    source, out = (
        write(
            "train.tsv",
            [(text, text) for text in ("我们去公园。", "今天天气很好。", "这是我的书。")],
        ),
        tmp_path / "out.tsv",
    )
    for command in (
        ["clean", source, "--lang", "zh", "--out", out, "--rejected", source],
        ["split", source, "--out", tmp_path, "--to", "tsv"],
    ):
        assert "is an input" in cli("data", *command).err
    assert "'wrong language'" in cli("data", "clean", source, "--lang", "en", "--out", out).err
    assert not out.exists()


@given(seed=st.integers(0, 1000))
def test_near_copies_stay_in_one_part(seed):
    others = [f"{n**5} {n**7}" for n in range(10, 46)]
    copies = [TEST, TEST.lower(), TEST.replace("new", "old"), TEST.replace("hour", "hours")]
    texts = [*copies[:2], *others, *copies[2:]]
    corpus = gecp.Corpus.of("rows", [gecp.Example("", text, (text,)) for text in texts])
    split = gecp.split_corpus(corpus, dev=0.25, test=0.25, seed=seed)
    parts = {name: {example.source for example in part} for name, part in split.items()}
    assert any(part >= set(copies) for part in parts.values())
    assert len(parts["dev"]) == len(parts["test"]) == 10


def test_a_split_loses_nothing_and_repeats(cli, pairs, tmp_path):
    for folder in "ab":
        assert cli("data", "split", pairs["en"], "--out", tmp_path / folder, "--json").json["dev"]
    files = sorted((tmp_path / "a").iterdir())
    assert [f.read_bytes() for f in files] == [
        (tmp_path / "b" / f.name).read_bytes() for f in files
    ]
    sources = [example.source for file in files for example in gecp.read_corpus(file)]
    assert sorted(sources) == sorted(example.source for example in gecp.read_corpus(pairs["en"]))
    assert "less than 1" in cli("data", "split", pairs["en"], "--out", tmp_path, "--dev", 1).err
    (copies := tmp_path / "copies.tsv").write_text("She go home.\tShe goes home.\n" * 20)
    assert "too few" in cli("data", "split", copies, "--out", tmp_path / "c").err

"""Attacked sets: their gold, their counts, their recovery rates, and the two commands."""

import json
from random import Random

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import gecp
from gecp.corpora.corpus import GoldEdit
from gecp.corpora.gold import add_gold_edits
from gecp.evaluation.attacks.perturbation import apply_perturbations, perturb
from gecp.evaluation.attacks.projection import project
from gecp.evaluation.attacks.recovery import count_restored, kept_edits
from gecp.plugin import LevenshteinAligner, TokenEdit, Toolkit
from gecp.text.edits import apply_to_words
from gecp_attacks.substitution import Substitution, SubstitutionOptions
from support.dictionary import corrector

KIT, ALIGN = Toolkit.create("en"), LevenshteinAligner().align
WORDS = st.lists(st.sampled_from("a an cat the goes , home".split()), min_size=1, max_size=12)
TABLE = "school\tcollege\nteacher\ttutor\ncat\tdog\nhome\thouse\ntree\tbush\n"


def example_of(source, *references):
    texts = tuple(" ".join(reference) for reference in references)
    return add_gold_edits([gecp.Example("", " ".join(source), texts, True)], KIT)[0]


def applied(example):
    return [
        apply_to_words(
            example.source.split(),
            (TokenEdit(e.start, e.end, tuple(e.corrections[0].split())) for e in gold),
        )
        for gold in example.gold
    ]


class Anything(Substitution):
    def substitutes(self, target, start, end):
        news = [(), ("the",), ("dog",), (target.words[start], "a"), ("big", "dog")]
        return [TokenEdit(start, end, new) for new in news]


def spoil(example, count=None, seed=0, victim=None, **options):
    attacker = Anything(SubstitutionOptions(**options), KIT)
    return perturb([example], attacker, KIT, victim, count, seed)[0]


@given(WORDS, st.lists(WORDS, min_size=1, max_size=3), WORDS)
def test_the_carried_gold_gives_every_annotators_reference(source, references, spoiled):
    """Even for a set made elsewhere, which may attack inside a gold edit."""
    result = apply_perturbations(example_of(source, *references), ALIGN(source, spoiled), KIT)
    assert result.source.split() == spoiled
    assert applied(result) == references


@given(WORDS, st.lists(WORDS, min_size=1, max_size=2), st.integers(1, 3), st.integers(0, 99))
def test_an_attack_adds_one_gold_edit_for_each_position(source, references, count, seed):
    clean = example_of(source, *references)
    found = spoil(clean, count, seed)
    result = apply_perturbations(clean, found, KIT)
    assert len(found) <= count
    assert applied(result) == references
    for old, new in zip(clean.gold, result.gold, strict=True):
        assert [e.corrections for e in new if e.type != "ATTACK"] == [e.corrections for e in old]
        assert len(new) == len(old) + len(found)


@given(WORDS, st.lists(WORDS, min_size=1, max_size=2), st.integers(1, 3), st.integers(0, 99))
def test_a_perfect_corrector_restores_all_and_a_copying_one_none(source, references, count, seed):
    clean = example_of(source, *references)
    found = spoil(clean, count, seed)
    spoiled = apply_to_words(source, found)
    assume(spoiled not in references)
    assert [count_restored(clean, found, own) for own in references] == [len(found)] * len(
        references
    )
    assert count_restored(clean, found, spoiled) == 0


@pytest.mark.parametrize(
    ("output", "count"),
    [
        ("a b c d e f", 2),
        ("new new a b c d e f g", 2),
        ("c d e f", 2),
        ("a b X d e f", 1),
        ("b X d e f", 1),
        ("a b Z d e f", 1),
        ("a b c d e Y f", 1),
        ("z a b X d e Y f", 0),
    ],
)
def test_each_position_is_judged_alone_whatever_comes_before_it(output, count):
    clean = example_of("abcdef", "azbcdef")
    found = [TokenEdit(2, 3, ("X",)), TokenEdit(5, 5, ("Y",))]
    assert count_restored(clean, found, output.split()) == count


def test_alternatives_and_uncorrected_errors_are_only_shifted():
    gold = GoldEdit(1, 2, ("x", "y"), "R"), GoldEdit(2, 3, ("",), "UNK")
    found = project("abc", gold, [TokenEdit(0, 1, ("p", "q"))]).gold
    assert found == (
        GoldEdit(0, 2, ("a",), "ATTACK"),
        *(e._replace(start=e.start + 1, end=e.end + 1) for e in gold),
    )


def test_the_other_corrections_are_compared_away_from_the_attack():
    found = kept_edits(
        "abcdefg", [TokenEdit(3, 4, ("X",))], ("AbcDefG", "AbcXefg"), LevenshteinAligner()
    )
    assert found == (1, 2)


def test_the_positions_are_the_victims_least_sure_outside_the_gold_and_protected_text():
    words = "a elephant is enormously near www.example.org/path today".split()
    clean = example_of(words, [*words[:3], "very", *words[4:]])

    class Recorder:
        guided = True

        def attack(self, targets):
            self.positions = targets[0].positions
            return [[]]

    for count, positions in [(None, [1, 6, 4]), (1, [1, 6, 4, 2, 0])]:
        perturb([clean], recorder := Recorder(), KIT, lambda: corrector("en", {}), count, 0)
        assert [at for at in recorder.positions if at != 4 or count] == [
            at for at in positions if at != 4 or count
        ]


def test_an_attack_ends_three_steps_beyond_zeta():
    words = [Random(n).choice(["cat", "home", "goes"]) for n in range(60)]
    clean = example_of(words, words)
    assert len(spoil(clean, zeta=0.001)) == 3 < len(spoil(clean, zeta=0.1))
    assert len(spoil(clean, share=0.3)) == 18


@pytest.mark.parametrize("suffix", ["m2", "jsonl"])
@pytest.mark.parametrize("lang", ["en", "zh"])
def test_one_seed_gives_the_same_bytes(cli, train_dictionary, pairs, tmp_path, lang, suffix):
    train_dictionary(lang)
    out, written = tmp_path / f"out.{suffix}", []
    command = "attack", "--attack", "mapping", "--data", pairs[lang], "--train", pairs[lang]
    for seed in (1, 1, 2):
        result = cli(*command, "--out", out, "--seed", seed, "--random", "--json").json
        written.append(out.read_bytes())
    assert written[0] == written[1] != written[2]
    assert result["perturbations"] >= 3
    clean, spoiled = (list(gecp.read_corpus(file)) for file in (pairs[lang], out))
    assert ["".join(e.references[0].split()) for e in spoiled] == [
        "".join(e.references[0].split()) for e in clean
    ]


def test_sentences_that_cannot_take_the_count_are_left_out_and_counted(
    cli, train_dictionary, gold, write, tmp_path
):
    train_dictionary()
    data = gold(
        ("The teacher has a cat at home .",), ("A cat .",), ("A tree at school .", (1, 2, "bee", 0))
    )
    table = f"synonym.table={write('table.tsv', TABLE)}"
    command = (
        "attack",
        "--attack",
        "synonym",
        "--data",
        data,
        "--set",
        table,
        "--out",
        tmp_path / "o.m2",
    )
    result = cli(*command, "--count", 2, "--json")
    assert [result.json[key] for key in ("sentences", "perturbations", "left_out")] == [1, 2, 2]
    assert "leaving out 2 sentence(s)" in result.err
    assert [e.source for e in gecp.read_corpus(tmp_path / "o.m2")] == [
        "The tutor has a cat at house ."
    ]
    assert "finds nothing to change" in cli(*command, "--count", 9).err


@pytest.fixture
def bench(train_dictionary, write):
    """A corrector that undoes the table, one that does not, the data and the flags."""
    undoing = {new: old for old, new in map(str.split, TABLE.splitlines())}
    rows = [
        ("She go near school .", "She goes near school ."),
        ("The teacher go home .", "The teacher goes home ."),
    ]
    data = write("test.tsv", rows)
    weak = train_dictionary(settings={"dictionary.learns": 0, "dictionary.knows": {"go": "goes"}})
    strong = train_dictionary(
        settings={"dictionary.learns": 0, "dictionary.knows": {"go": "goes"} | undoing}
    )
    flags = "--attack", "synonym", "--set", f"synonym.table={write('table.tsv', TABLE)}"
    return weak.checkpoint, strong.checkpoint, data, flags


def test_checkpoints_are_compared_on_the_same_sets_and_ranked(cli, bench):
    weak, strong, data, flags = bench
    (first,) = cli("robustness", weak, "--data", data, *flags, "--json").json
    (second,) = cli("robustness", strong, "--data", data, *flags, "--json").json
    one, two = first["attacks"]["synonym"], second["attacks"]["synonym"]
    assert (one["fingerprint"], one["victim"]) == (two["fingerprint"], weak)
    assert [first["clean"], one["tr"], one["sr"], one["kept"]] == [1, 0, 0, 1]
    assert [two[key] for key in ("value", "paper", "tr", "sr")] == [1, 1, 1, 1]
    assert (
        one["paper"] < one["value"] == first["average"] < 1
    )  # a false alarm costs more than a miss
    assert one["broken"][0].keys() == {"source", "attacked", "output"}
    assert cli("registry", "best", "--metric", "robustness", "--json").json["checkpoint"] == strong
    assert gecp.best("en").metric == "m2"
    table = cli("robustness", weak, strong, "--data", data, *flags).out
    assert f"synonym breaks {weak}" in table
    assert f"breaks {strong}" not in table


def test_sets_from_files_are_aligned_with_the_clean_data(cli, bench, write, tmp_path):
    _, strong, data, flags = bench
    lines = write("theirs.txt", "Well She go near college .\r\nThe teacher go home .\r\n")
    cli("attack", "--data", data, *flags, "--count", 2, "--out", tmp_path / "two.m2")
    files = "--file", lines, "--file", f"ours={tmp_path / 'two.m2'}"
    (report,) = cli("robustness", strong, "--data", data, *files, "--json").json
    found = {
        name: (own["sentences"], own["tr"], own["sr"]) for name, own in report["attacks"].items()
    }
    assert found == {"theirs": (2, 0.5, 0), "ours": (1, 1, 1)}


def test_every_flag_of_robustness_reaches_its_result(cli, bench):
    weak, strong, data, flags = bench
    flags += "--victim", strong, "--metric", "gleu", "--lang", "en", "--engine", "reference"
    (guided,) = cli("robustness", weak, "--data", data, *flags, "--tokenized", "--json").json
    (blind,) = cli(
        "robustness", weak, "--data", data, *flags, "--random", "--seed", 1, "--json"
    ).json
    victims = [report["attacks"]["synonym"]["victim"] for report in (guided, blind)]
    assert (guided["metric"], victims) == ("gleu", [strong, None])
    refused = cli("robustness", weak, "--data", data, *flags, "--decoding", "beam=5")
    assert "has no decoding settings. Leave out beam." in refused.err


def test_a_changed_table_makes_a_new_set(cli, bench, write):
    weak, _, data, flags = bench
    prints = []
    for table in (TABLE, "school\tacademy\n"):
        write("table.tsv", table)
        (report,) = cli("robustness", weak, "--data", data, *flags, "--json").json
        prints.append(report["attacks"]["synonym"]["fingerprint"])
    assert prints[0] != prints[1]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--attack", "maping"], "Did you mean 'mapping'?"),
        (["--attack", "homophone"], "has no list of homophones"),
        (["--attack", "mapping", "--set", "mapping.zeat=1"], "Did you mean 'mapping.zeta'?"),
        (["--attack", "mapping", "--set", "zeta=1"], "ATTACK.KEY=VALUE"),
        (["--attack", "mapping", "--count", 0], "--count must be 1 or more"),
        (["--attack", "mapping", "--out", "out.docx"], "Unknown layout 'docx'"),
        (["--attack", "mapping"], "no scored checkpoint"),
    ],
)
def test_a_wrong_attack_is_refused(cli, pairs, tmp_path, flags, message):
    out = () if "--out" in flags else ("--out", tmp_path / "out.m2")
    result = cli("attack", "--data", pairs["en"], "--train", pairs["en"], *out, *flags)
    assert (result.status, message in result.err) == (2, True), result.err


def test_a_victim_without_probabilities_is_no_silent_fallback(cli, bench, monkeypatch, tmp_path):
    monkeypatch.delattr("support.dictionary.Lookup.probabilities")
    command = "attack", "--data", bench[2], *bench[3], "--out", tmp_path / "out.jsonl"
    assert "--random positions" in cli(*command).err
    assert cli(*command, "--random", "--count", 1).status == 0
    assert "college" in json.loads((tmp_path / "out.jsonl").read_text().splitlines()[0])["source"]

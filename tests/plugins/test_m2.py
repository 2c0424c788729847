"""The M2 metric, and how output is matched to gold."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import gecp
from gecp_metrics.lattice import build_lattice


@pytest.mark.parametrize(
    ("block", "output", "counts"),
    [
        (
            ("The bus are late .", (2, 3, "is", 0)),
            "The bus is late ." + " and so on ," * 60,
            (1, 1, 0),
        ),
        (("I like this songs .", (2, 4, "these songs", 0)), "I like these songs .", (1, 0, 0)),
        (("He go home .", (1, 2, "goes||went", 0)), "He went home .", (1, 0, 0)),
        (("He go home .", (1, 2, "goes", 0), (1, 2, "went", 1)), "He went home .", (1, 0, 0)),
        (("He go to home .", (1, 2, "goes", 0), (2, 3, "-NONE-", 0)), "He go home .", (1, 0, 1)),
        (("a b c d e f .",), "x b c y e f .", (0, 1, 0)),
        (("a b c d e f .",), "x b c d y f .", (0, 2, 0)),
        (("a b .", (1, 1, "x", 0), (1, 1, "y", 0)), "a x y b .", (2, 0, 0)),
        (("a b .", (1, 1, "x", 0)), "a x x b .", (1, 1, 0)),
        (("a b .", (0, 1, "x", 0)), "", (0, 1, 1)),
    ],
    ids=range(10),
)
def test_worked_examples_give_the_official_counts(gold, block, output, counts):
    assert gecp.score(gold(block), [output], metric="m2").counts == counts


def test_the_annotator_is_chosen_by_the_running_total(gold):
    # Against annotator 0 this is TP 1, FN 5; against annotator 1, FP 1 and nothing missed.
    edits = [(i, i + 1, "x", 0) for i in range(6)]
    choice = ("a b c d e f .", *edits, (-1, -1, "-NONE-", 1))
    good = ("a .", (0, 1, "x", 0))
    assert gecp.score(gold(choice), ["x b c d e f ."], metric="m2").counts == (1, 0, 5)
    after = gecp.score(gold(*[good] * 20, choice), ["x ."] * 20 + ["x b c d e f ."], metric="m2")
    assert after.counts == (20, 1, 0)


def cheapest_steps(source, hypothesis, cost):
    """By the textbook table, the steps that lie on some cheapest path."""

    def steps(i, j):
        same = i and j and source[i - 1] == hypothesis[j - 1]
        options = [((i - 1, j - 1), 0 if same else cost), ((i - 1, j), 1), ((i, j - 1), 1)]
        return [(node, price) for node, price in options if min(node) >= 0]

    nodes = [(i, j) for i in range(len(source) + 1) for j in range(len(hypothesis) + 1)]
    distance = {}
    for node in nodes:
        distance[node] = min((distance[a] + price for a, price in steps(*node)), default=0)
    found, reached = set(), {nodes[-1]}
    for node in reversed(nodes):
        for before, price in steps(*node) if node in reached else ():
            if distance[before] + price == distance[node]:
                found.add((before, node))
                reached.add(before)
    return found


words = st.lists(st.sampled_from("abc"), max_size=8)


@given(words, words)
def test_the_lattice_is_the_union_of_cheapest_paths(source, hypothesis):
    found = {(a, b) for a, onward in build_lattice(source, hypothesis).items() for b in onward}
    assert found == cheapest_steps(source, hypothesis, 1) | cheapest_steps(source, hypothesis, 2)


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_references_score_one_and_sources_zero(pairs, lang):
    corpus = gecp.read_corpus(pairs[lang])
    assert gecp.score(corpus, [e.references[0] for e in corpus], metric="m2").value == 1
    assert gecp.score(corpus, [e.source for e in corpus], metric="m2").value == 0


def test_raw_output_is_tokenized_as_the_gold_is_with_a_notice(gold, cli, write):
    path = gold(
        ("A well-known man do n't go , etc .", (3, 4, "does", 0)),
        ("every day", (0, 2, "everyday", 0)),
    )
    output = write("out.txt", "A well-known man doesn't go, etc.\neveryday\n")
    result = cli("score", "--metric", "m2", "--gold", path, "--hyp", output, "--json")
    assert result.json["value"] == 1
    assert "the output is not, so gecp tokenizes it" in result.err


@pytest.mark.parametrize("output", ["我们去公园。", "我们 去 公园 。", "我 们 去 公 园 。"])
@pytest.mark.parametrize(
    "block", [("我 门 去 公 园 。", (1, 2, "们", 0)), ("我门 去 公园 。", (0, 1, "我们", 0))]
)
def test_chinese_output_is_split_as_the_gold_is(gold, block, output):
    assert gecp.score(gold(block), [output], metric="m2", tokenizer="jieba").counts == (1, 0, 0)


def test_an_output_one_line_short_gets_both_counts_and_no_score(cli, pairs, write):
    lines = [example.source for example in gecp.read_corpus(pairs["en"])]
    short = write("out.txt", "\n".join(lines[:2] + lines[3:]))
    result = cli("score", "--metric", "m2", "--gold", pairs["en"], "--hyp", short)
    assert (result.status, result.out) == (2, "")
    assert "has 6 lines, but en.tsv has 7 sentences; they part at line 3" in result.err


def test_an_unannotated_sentence_has_a_line_but_no_score(write):
    path = write("a.txt", "1\t他很。\t无法标注\n2\t他很高心。\t他很高兴。\n")
    assert gecp.score(path, ["他很好。", "他很高兴。"], metric="m2").counts == (1, 0, 0)

"""ChERRANT's alignment and metric."""

from math import inf

import pytest
from hypothesis import given
from hypothesis import strategies as st

import gecp
from gecp.plugin import Toolkit
from gecp.text.edits import apply_to_words
from gecp_zh.cherrant_costs import Costs
from gecp_zh.cherrant_paths import Paths

characters = st.lists(st.sampled_from("我们门的地，。a"), max_size=9)


def edits(source, target):
    found = Toolkit.create("zh", aligner="cherrant").aligner.alternatives(
        list(source), list(target)
    )
    return [[(e.start, e.end, "".join(e.words), e.type) for e in each] for each in found]


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [
        ("我门走", "我们走", [(1, 2, "们", "S")]),
        ("我书", "我的书", [(1, 1, "的", "M")]),
        ("他来了吗", "他来吗", [(2, 3, "", "R")]),
        ("我欢喜你", "我喜欢你", [(1, 3, "喜欢", "W")]),
        ("旅游去陌生的地方", "去陌生的地方旅游", [(0, 8, "去陌生的地方旅游", "W")]),
        ("猫对小狗很好", "小狗对猫很好", [(0, 4, "小狗对猫", "W")]),
    ],
)
def test_the_first_alignment_has_cherrants_edits_and_types(source, target, expected):
    assert edits(source, target)[0] == expected


@given(characters, characters)
def test_every_alternative_gives_the_target(source, target):
    aligner = Toolkit.create("zh", aligner="cherrant").aligner
    found = aligner.alternatives(source, target)
    assert found[0] == aligner.align(source, target)
    assert all(apply_to_words(source, each) == target for each in found)


def full_table(source, target, price):
    """The cost of every pair of prefixes, with no band and no hashing."""
    cost = {(i, 0): i for i in range(len(source) + 1)} | {(0, j): j for j in range(len(target) + 1)}
    for i, old in enumerate(source, 1):
        for j, new in enumerate(target, 1):
            moved, size = inf, 2
            while (
                size <= min(i, j) and cost[i - size + 1, j - size + 1] != cost[i - size, j - size]
            ):
                if sorted(source[i - size : i]) == sorted(target[j - size : j]):
                    moved = cost[i - size, j - size] + size - 1
                    break
                size += 1
            corner = cost[i - 1, j - 1]
            steps = moved, corner + price(old, new), cost[i, j - 1] + 1, cost[i - 1, j] + 1
            cost[i, j] = corner if old == new else min(steps)
    return cost


@given(characters, characters)
def test_the_band_finds_the_cost_of_the_full_table(source, target):
    price = Costs().substitution
    rows = Paths(source, target, price)._cost
    corner = len(rows) - 1, len(rows) - 1 + len(target) - len(source)
    assert rows[-1][corner[1]] == pytest.approx(full_table(source, target, price)[corner])


def test_output_is_simplified_and_its_spaces_do_not_count(write):
    gold = write("gold.tsv", [("我门学习。", "我们学习。"), ("你好。", "没有错误")])
    assert gecp.score(gold, ["我們 學習 。", "没有错误"]).counts == (1, 0, 0)


def test_gold_by_word_is_aligned_again_by_character(gold):
    score = gecp.score(gold(("我门 学习 。", (0, 1, "我们", 0))), ["我们学习。"])
    assert score.counts == (1, 0, 0)
    assert "edits:aligned" in score.signature


def test_a_confusion_file_makes_a_substitution_cheaper_and_shows_in_the_signature(
    write, monkeypatch
):
    plain = Costs()
    monkeypatch.setenv("GECP_CHERRANT_CONFUSION", str(write("confusion.txt", "午 牛 干\n")))
    confused = Costs()
    assert plain.substitution("牛", "午") - confused.substitution("牛", "午") == pytest.approx(0.5)
    assert plain.signature != confused.signature

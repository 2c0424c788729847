"""Chinese noise in whole words, and the settings that choose among its rules."""

from random import Random

import pytest

from gecp.plugin import Toolkit, apply_to_words
from gecp.training.noise.pairs import Noise


@pytest.mark.parametrize(
    ("name", "correct", "wrong"),
    [
        ("misplaced adverbial", "我们在图书馆学习。", "我们学习在图书馆。"),
        ("misplaced adverb", "他也喜欢音乐。", "也他喜欢音乐。"),
        ("missing linking word", "他已经回家了。", "他回家了。"),
        ("missing measure word", "我有一个哥哥。", "我有一哥哥。"),
    ],
)
def test_a_rule_makes_the_error_that_it_names(name, correct, wrong):
    (rule,) = (r for r in Toolkit.create("zh").language.noise_rules() if r.name == name)
    tokens, rng = tuple(correct), Random(0)
    edits = (rule.corrupt(tokens, at, rng) for at in range(len(tokens)) for _ in range(10))
    assert wrong in {"".join(apply_to_words(tokens, [edit])) for edit in edits if edit}


def test_without_ambiguous_rules_no_particle_is_added():
    def added_particles(ambiguous):
        noise, rng = Noise("zh", 0.01, ambiguous=ambiguous), Random(0)
        return sum("喜欢了音乐" in noise.corrupt("他喜欢音乐。", False, rng) for _ in range(1000))

    assert added_particles(True) > 0 == added_particles(False)

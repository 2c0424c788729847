"""The contracts of tokenizers, aligners and languages."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from random import Random
from typing import Any

import pytest
import regex
from hypothesis import strategies as st

import gecp
from gecp.testing.contract import AWKWARD, Contract, for_all
from gecp.text.edits import TokenEdit, apply_to_words
from gecp.text.protocols import Tokenizer
from gecp.text.toolkit import Toolkit


class TokenizerContract(Contract):
    """Checks that a tokenizer's tokens hold all of a text but its white space, in order.

    Example:
        ```python
        class TestMine(TokenizerContract):
            name = "mine"
        ```
    """

    kind = "tokenizer"

    def test_tokens_hold_everything_but_white_space_in_order(self, target: Any) -> None:
        check_tokenizer(target(), self.pairs)


class AlignerContract(Contract):
    """Checks that an aligner's edits turn the source into the target.

    Example:
        ```python
        class TestMine(AlignerContract):
            name = "mine"
        ```
    """

    kind = "aligner"

    def test_the_edits_give_the_target(self, target: Any, toolkit: Toolkit) -> None:
        aligner, words = target(), st.lists(st.sampled_from(_words(self, toolkit)), max_size=8)

        def check(pair: tuple[list[str], list[str]]) -> None:
            source, wanted = pair
            edits = aligner.align(source, wanted)
            check_edits(source, edits)
            assert apply_to_words(source, edits) == wanted
            assert aligner.align(source, source) == []

        for_all(st.tuples(words, words), check)


class LanguageContract(Contract):
    """Checks every part of a language pack, and runs CSA with it. Set `pairs` too.

    Example:
        ```python
        class TestMine(LanguageContract):
            name = "de"
            pairs = (("Er gehen heim.", "Er geht heim."), ("Ich bin hier.", "Ich bin hier."))
        ```
    """

    kind = "language"

    @pytest.fixture
    def toolkit(self) -> Toolkit:
        return Toolkit.create(self.name)

    def test_its_code_and_script_fit(self, toolkit: Toolkit) -> None:
        language = toolkit.language
        assert language.code == self.name
        assert "encoder" in language.backbones
        if language.script:
            assert regex.search(rf"\p{{{language.script}}}", self.pairs[0][1]), "Set `pairs`."

    def test_its_tokenizer_loses_nothing(self, toolkit: Toolkit) -> None:
        check_tokenizer(toolkit.tokenizer, self.pairs)

    def test_an_alignment_gives_the_target_exactly(self, toolkit: Toolkit) -> None:
        def check(pair: tuple[str, str]) -> None:
            assert gecp.apply(pair[0], toolkit.align(*pair)) == pair[1]

        for_all(st.sampled_from(self.pairs) | st.tuples(*[_texts(self.pairs)] * 2), check)

    def test_sentences_end_inside_the_line_and_in_order(self, toolkit: Toolkit) -> None:
        for line in (" ".join(right for _, right in self.pairs), *AWKWARD):
            ends = list(toolkit.language.sentence_ends(line))
            assert ends == sorted(set(ends))
            assert all(0 < end <= len(line) for end in ends)

    def test_its_conventions_keep_every_offset(self, toolkit: Toolkit) -> None:
        def check(text: str) -> None:
            for convention in toolkit.language.conventions:
                style = convention.style(text) or convention.default
                assert len(style(normal := convention.normalize(text))) == len(normal) == len(text)

        for_all(_texts(self.pairs) | st.sampled_from(AWKWARD), check)

    def test_transforms_give_a_word_or_nothing(self, toolkit: Toolkit) -> None:
        for name, transform in toolkit.language.transforms().items():
            for form in filter(None, map(transform, [*_words(self, toolkit), "🙂", "-", "7"])):
                assert form.split() == [form], name

    def test_noise_stays_in_the_sentence_and_follows_the_seed(self, toolkit: Toolkit) -> None:
        for words in (*(toolkit.words(right) for _, right in self.pairs), ["🙂"]):
            for rule in toolkit.language.noise_rules():
                for at in range(len(words)):
                    edit = rule.corrupt(words, at, Random(at))
                    check_edits(words, [edit] if edit else [])
                    assert edit == rule.corrupt(words, at, Random(at)), rule.name

    def test_it_trains_with_csa(self, pairs_file: Path, memoriser: str) -> None:
        run = gecp.train(self.name, "csa", model=memoriser, train=pairs_file, dev=pairs_file)
        assert run.dev.value > 0

    def test_any_starter_corpus_trains_with_no_flag(self, toolkit: Toolkit, memoriser: str) -> None:
        if toolkit.language.starter:
            run = gecp.train(self.name, model=memoriser, settings={"noise.pairs": 1})
            assert run.dev.counts
            assert run.dev.counts.fn, "Its dev sentences have no mistakes."


def check_tokenizer(tokenizer: Tokenizer, pairs: Sequence[tuple[str, str]]) -> None:
    def check(text: str) -> None:
        tokens = tokenizer.tokenize(text)
        assert all(text[token.start : token.end] == token.text != "" for token in tokens)
        assert all(left.end <= right.start for left, right in pairwise(tokens))
        assert "".join(token.text for token in tokens) == "".join(text.split())

    for text in AWKWARD:
        check(text)
    for_all(_texts(pairs), check)


def check_edits(words: Sequence[str], edits: Sequence[TokenEdit]) -> None:
    assert all(0 <= edit.start <= edit.end <= len(words) for edit in edits)
    assert all(left.end <= right.start for left, right in pairwise(edits)), "They overlap."
    for edit in edits:
        assert isinstance(edit.words, tuple)
        assert all(word.split() == [word] for word in edit.words)
        assert 0 <= edit.confidence <= 1


def _words(contract: Contract, toolkit: Toolkit) -> list[str]:
    sides = (side for pair in contract.pairs for side in pair)
    return sorted({word for side in sides for word in toolkit.words(side)})


def _texts(pairs: Sequence[tuple[str, str]]) -> st.SearchStrategy[str]:
    pieces = sorted({piece for pair in pairs for side in pair for piece in side.split()})
    parts = st.sampled_from(pieces) | st.sampled_from(" \t\n") | st.text(max_size=3)
    return st.lists(parts, max_size=10).map("".join)

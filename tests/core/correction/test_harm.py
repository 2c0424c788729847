"""No model's edits reach the writer half applied, and none reverses a meaning on weak evidence."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import gecp
from gecp.plugin import TokenEdit, Toolkit
from gecp.text.linking import linked_groups, tie_confidences
from gecp_tagger.proposals import select_confident
from support.dictionary import corrector


class Wishful:
    """Proposes the edits that give one target, whatever it reads."""

    def __init__(self, lang, target, confidence):
        self.kit, self.target, self.confidence = Toolkit.create(lang), target, confidence

    def predict(self, sentences, threshold):
        (sentence,) = sentences
        edits = self.kit.aligner.align(sentence.words, self.kit.words(self.target))
        return [[TokenEdit(e.start, e.end, e.words, "", self.confidence) for e in edits]]


def towards(source, target, confidence=0.7, reverse=False, **options):
    lang = "en" if source[0].isascii() else "zh"
    model = gecp.Corrector(Wishful(lang, target, confidence), Toolkit.create(lang), reverse=reverse)
    return model.correct([source], **options)[0].corrected


@pytest.mark.parametrize(
    ("source", "damaged"),
    [
        ("We don't have a car.", "We n't have a car."),
        ("She doesn't eat meat.", "She does n't n't eat meat."),
        ("He can't swim well.", "He ca never swim well."),
        ("I'm late.", "He'm late."),
        ("They came to school.", "They came to schoool."),
        ("We met Kowalski there.", "We met Kowalsky there."),
        ("Its cold in here.", "It cold in here."),
        ("It's a problem.", "It a problem."),
        ("I like it alot.", "I like it a."),
        ("You are right, that is why.", "You are right, That is why."),
        ("I run every day.", "I run everyday day."),
        ("I like very it much.", "I like it it much."),
        ("She has a big apple.", "She has a apple."),
        ("我明天想去北京然后回家。", "我明天想去北，然后回家。"),
        ("我喜欢猫他喜欢狗。", "我喜欢，他喜欢狗。"),
        ("我明天想去北京。", "我明天想去北。"),
        ("他今天很高兴。", "他今天很高心。"),
        ("你欢喜猫吗？", "你喜喜猫吗？"),
        ("这个问题很简单。", "这个问题很简的单。"),
    ],
)
def test_no_edit_leaves_a_non_word_or_half_a_correction(source, damaged):
    assert towards(source, damaged, confidence=0.99) == source
    assert towards(source, damaged, reverse=True) != source  # A reverse model is meant to.


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("He don't like it.", "He doesn't like it."),
        ("I'm agree with you.", "I agree with you."),
        ("I can not swim.", "I can't swim."),
        ("I like it alot.", "I like it a lot."),
        ("It is dificult.", "It is difficult."),
        ("I use two smartphone on facebook.", "I use two smartphones on Facebook."),
        ("I not did go.", "I did not go."),
        ("She has a apple.", "She has an apple."),
        ("你欢喜猫吗？", "你喜欢猫吗？"),
        ("我买了梨和桃和杏。", "我买了梨、桃和杏。"),
        ("我昨天不去学校。", "我昨天没去学校。"),
        ("身体建康很重要。", "身体健康很重要。"),
        ("他很累，但是不想睡。", "他很累，但不想睡。"),
    ],
)
def test_a_whole_correction_passes(source, target):
    assert towards(source, target) == target


@pytest.mark.parametrize(
    ("source", "opposite"),
    [
        ("I couldn't sleep.", "I could sleep."),
        ("He is late.", "He is not late."),
        ("I have no time.", "I have the time."),
        ("She never lies.", "She always lies."),
        ("It is impossible.", "It is possible."),
        ("It was careless.", "It was careful."),
        ("我不喜欢猫。", "我喜欢猫。"),
        ("他来学校。", "他没来学校。"),
    ],
)
def test_a_change_of_negation_needs_strong_evidence(source, opposite):
    assert towards(source, opposite, confidence=0.9) == source
    assert towards(source, opposite, confidence=0.99) == opposite


@pytest.mark.parametrize(
    "right",
    [
        "We don't have a car.",
        "I couldn't sleep.",
        "He can't swim.",
        "Why won't you come?",
        "It's a serious problem.",
        "I think it's not fair.",
        "It's cold outside. It's very important to learn.",
        "I'm sure that's what they're for.",
        "DON'T go at five o'clock.",
        "Let's go. I'll be there.",
    ],
)
def test_a_missing_apostrophe_is_restored_by_rule(right):
    model, wrong = corrector("en", {}), right.replace("'", "")
    assert model.correct([wrong])[0].corrected == right
    assert model.correct([wrong], threshold=1)[0].corrected == wrong


@pytest.mark.parametrize(
    "text",
    [
        "He was wont to sing, as is his wont. I wont a dog.",
        "Its number. Its top is red. We know its cause and its meaning.",
        "Its potential to grow made Freiburg im Breisgau its best town and its oldest.",
        "The cant of politicians is dull.",
        "The dog wags its tail with its not so small ears.",
        "She lets go. We were well. Ill health is bad. My ID and IM name.",
        "Set `dont` in a/dont/b.",
    ],
)
def test_a_word_that_only_looks_like_a_contraction_stays(text):
    assert corrector("en", {}).correct([text])[0].corrected == text


def test_a_misplaced_apostrophe_is_moved():
    (result,) = corrector("en", {}).correct(["I did'nt go, ca'nt stay and do nt care."])
    assert result.corrected == "I didn't go, can't stay and don't care."


def test_the_model_reads_the_restored_apostrophe_and_cannot_undo_it():
    assert towards("He dont like it.", "He doesn't like it.") == "He doesn't like it."
    assert towards("I couldnt sleep.", "I could sleep.") == "I couldn't sleep."
    tokenized = towards("So he dont go home .", "So, he doesn't go.", tokenized=True)
    assert tokenized == "So , he does n't go ."


@pytest.mark.parametrize(
    ("source", "half", "whole"),
    [
        ("The people are kind.", "people are kind.", "People are kind."),
        ("It rains, we stay.", "It rains. we stay.", "It rains. We stay."),
        ("Were going home.", "were going home.", "Were going home."),
    ],
)
def test_a_sentence_that_an_edit_begins_gets_its_capital(source, half, whole):
    assert towards(source, half) == whole


def test_a_protected_half_takes_the_other_half_with_it():
    source = "Yesterday my two old friends and I went home by bus."
    moved = "My two old friends and I went home by bus yesterday."
    assert towards(source, moved) == moved
    assert towards(source, moved, protect=["yesterday"]) == source


def test_the_halves_of_a_move_or_of_a_pair_of_marks_share_one_confidence():
    words = "he only has , I think , one cat hello said".split()
    edits = [
        TokenEdit(1, 2, (), "", 0.9),
        TokenEdit(4, 5, ("we",), "", 0.8),
        TokenEdit(7, 7, ("only",), "", 0.2),
        TokenEdit(9, 9, ('"',), "", 0.3),
        TokenEdit(10, 10, ('"',), "", 0.7),
    ]
    assert [edit.confidence for edit in tie_confidences(words, edits, True)] == [
        0.55,
        0.8,
        0.55,
        0.5,
        0.5,
    ]


@pytest.mark.parametrize(("second", "applied"), [(0.3, 0), (0.45, 2)])
def test_a_tagger_applies_both_tags_of_a_move_or_of_a_split_or_neither(second, applied):
    move = [TokenEdit(0, 1, (), "", 0.6), TokenEdit(3, 3, ("only",), "", second)]
    split = [TokenEdit(2, 3, ("a",), "", 0.6), TokenEdit(3, 3, ("lot",), "", second)]
    for proposals in (move, split):
        assert len(select_confident(("only", "thanks", "alot"), proposals, 0.5, True)) == applied


WORDS = st.sampled_from(["dont", "I", "Im", "go", "a", "its", '"', ",", ".", "not", "n't"])


class Chaotic:
    def __init__(self, data):
        self.data = data

    def predict(self, sentences, threshold):
        targets = (self.data.draw(st.lists(WORDS, max_size=6)) for _ in sentences)
        align = Toolkit.create("en").aligner.align
        found = [align(own.words, new) for own, new in zip(sentences, targets, strict=True)]
        for sentence, edits in zip(sentences, found, strict=True):
            grouped = [
                edit for group in linked_groups(sentence.words, edits, True) for edit in group
            ]
            assert sorted(map(id, grouped)) == sorted(map(id, edits))
        return found


@given(words=st.lists(WORDS, min_size=1, max_size=6), data=st.data(), tokenized=st.booleans())
def test_any_edits_combine_with_the_repairs_and_the_added_stop(words, data, tokenized):
    model = gecp.Corrector(Chaotic(data), Toolkit.create("en"))
    (result,) = model.correct([" ".join(words)], tokenized=tokenized, typed=False)
    assert gecp.apply(result.source, result.edits) == result.corrected
    assert all(result.source[e.start : e.end] != e.replacement for e in result.edits)
    assert result.edits or "dont" not in words

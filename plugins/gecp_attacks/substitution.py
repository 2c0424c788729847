"""The sampling and the stop rule that all discrete attacks share (the paper's section 4.1.3)."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from pydantic import Field
from rapidfuzz.distance import Levenshtein, Postfix, Prefix

from gecp.plugin import Options, Target, TokenEdit, Toolkit, apply_to_words

STEPS_BEYOND = 3
"""An attack stops after N steps that leave the edit distance above `zeta`."""


class SubstitutionOptions(Options):
    """The settings that all discrete attacks have."""

    zeta: float = Field(default=0.1, gt=0, le=1)
    """The attack begins to stop once the edit distance exceeds this share of the sentence."""
    share: float | None = Field(default=None, gt=0, le=1)
    """If set, this share of the words is attacked at random, with no victim and no stop rule."""
    delete: bool = False
    """If true, a word that has no substitute is deleted."""


class Substitution:
    """The base class of attacks that replace one word at a time."""

    options: type[Options] = SubstitutionOptions
    by_token = False
    """Whether each token is attacked alone, even where several tokens form one word."""

    def __init__(self, options: SubstitutionOptions, toolkit: Toolkit) -> None:
        self._options, self._toolkit = options, toolkit
        self.guided = options.share is None

    def substitutes(self, target: Target, start: int, end: int) -> list[TokenEdit]:
        """Return the candidate perturbations of the word in `target.words[start:end]`."""
        raise NotImplementedError

    def units(self, target: Target) -> list[tuple[int, int]]:
        """Return the token spans that can be attacked."""
        if self.by_token:
            return [(at, at + 1) for at in range(len(target.words))]
        return self._toolkit.language.word_spans(target.words)

    def attack(self, targets: Sequence[Target]) -> list[list[TokenEdit]]:
        return [sorted(self._attack(t), key=lambda edit: (edit.start, edit.end)) for t in targets]

    def _attack(self, target: Target) -> list[TokenEdit]:
        options, words, rng = self._options, target.words, target.rng
        units = {at: unit for unit in self.units(target) for at in range(*unit)}
        chosen = list(dict.fromkeys(units[at] for at in target.positions))
        count = target.count
        if options.share and not count:
            alpha = {unit for unit in units.values() if words[unit[0]].isalpha()}
            chosen, count = [u for u in chosen if u in alpha], round(options.share * len(alpha))

        def distance(edits: Sequence[TokenEdit]) -> float:
            attacked = "".join(apply_to_words(words, edits))
            return Levenshtein.normalized_distance("".join(words), attacked)

        applied: list[TokenEdit] = []
        beyond = 0
        for start, end in chosen:
            if len(applied) == count or (count is None and beyond == STEPS_BEYOND):
                break
            if candidates := list(self._candidates(target, start, end, applied)):
                # Equations 4 and 5: sample a candidate, weighted by the resulting edit distance.
                weights = (max(distance([*applied, edit]), options.zeta) for edit in candidates)
                keys = [rng.random() ** (1 / weight) for weight in weights]
                applied.append(candidates[keys.index(max(keys))])
                beyond += distance(applied) > options.zeta
        return applied

    def _candidates(
        self, target: Target, start: int, end: int, applied: Sequence[TokenEdit]
    ) -> Iterator[TokenEdit]:
        candidates = self.substitutes(target, start, end)
        if not candidates and self._options.delete and target.words[start].isalpha():
            candidates = [TokenEdit(start, end, ())]
        for edit in dict.fromkeys(_trimmed(target.words, each) for each in candidates):
            is_change = edit.words or edit.start < edit.end
            is_apart = all(_are_apart(edit, other) for other in applied)
            is_possible = is_change and is_apart and target.allows(edit)
            if is_possible and apply_to_words(target.words, [*applied, edit]):
                yield edit


def as_edits(texts: Iterable[str], target: Target, start: int, end: int) -> list[TokenEdit]:
    """Return an edit for each text, which puts it in place of `target.words[start:end]`."""
    return [TokenEdit(start, end, tuple(target.split(text))) for text in texts]


def _trimmed(words: Sequence[str], edit: TokenEdit) -> TokenEdit:
    """Return the edit without the unchanged tokens at its start and end."""
    old = tuple(words[edit.start : edit.end])
    head = Prefix.similarity(old, edit.words)
    tail = Postfix.similarity(old[head:], edit.words[head:])
    new = edit.words[head : len(edit.words) - tail]
    return replace(edit, start=edit.start + head, end=edit.end - tail, words=new)


def _are_apart(one: TokenEdit, other: TokenEdit) -> bool:
    """Two edits may touch unless one is an insertion, which could restore what the other
    deletes."""
    gap = int(one.start == one.end or other.start == other.end)
    return one.end + gap <= other.start or other.end + gap <= one.start

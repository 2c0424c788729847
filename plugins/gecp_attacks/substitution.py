"""What the discrete attacks share (section 4.1.3 of the paper): sampling, and when to stop."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from pydantic import Field
from rapidfuzz.distance import Levenshtein, Postfix, Prefix

from gecp.plugin import Options, Target, TokenEdit, Toolkit, apply_to_words

STEPS_BEYOND = 3  # The attack ends after so many steps that leave the sentence further than zeta.


class SubstitutionOptions(Options):
    zeta: float = Field(default=0.1, gt=0, le=1)
    """The edit distance, as a share of the sentence, from which the attack begins to stop."""
    share: float | None = Field(default=None, gt=0, le=1)
    """Attack this share of the words, at random, with no victim and no stop rule."""
    delete: bool = False
    """Whether a word that has no substitute is deleted."""


class Substitution:
    options: type[Options] = SubstitutionOptions

    def __init__(self, options: SubstitutionOptions, toolkit: Toolkit) -> None:
        self._options, self._kit = options, toolkit
        self.guided = options.share is None

    def substitutes(self, target: Target, start: int, end: int) -> list[TokenEdit]:
        """The ways to spoil the word that the tokens `start` to `end` form."""
        raise NotImplementedError

    def units(self, target: Target) -> list[tuple[int, int]]:
        return self._kit.language.word_spans(target.words)

    def attack(self, targets: Sequence[Target]) -> list[list[TokenEdit]]:
        return [sorted(self._attack(t), key=lambda edit: (edit.start, edit.end)) for t in targets]

    def _attack(self, target: Target) -> list[TokenEdit]:
        options, words, rng = self._options, target.words, target.rng
        units = {at: unit for unit in self.units(target) for at in range(*unit)}
        chosen = list(dict.fromkeys(units[at] for at in target.positions))
        wanted = target.count
        if options.share and not wanted:
            real = {unit for unit in units.values() if words[unit[0]].isalpha()}
            chosen, wanted = [u for u in chosen if u in real], round(options.share * len(real))

        def distance(edits: Sequence[TokenEdit]) -> float:
            spoiled = "".join(apply_to_words(words, edits))
            return Levenshtein.normalized_distance("".join(words), spoiled)

        done: list[TokenEdit] = []
        beyond = 0
        for start, end in chosen:
            if len(done) == wanted or (wanted is None and beyond == STEPS_BEYOND):
                break
            if offered := list(self._possible(target, start, end, done)):
                # Equations 4 and 5: weighted sampling, by the distance that each would bring.
                weights = (max(distance([*done, edit]), options.zeta) for edit in offered)
                keys = [rng.random() ** (1 / weight) for weight in weights]
                done.append(offered[keys.index(max(keys))])
                beyond += distance(done) > options.zeta
        return done

    def _possible(
        self, target: Target, start: int, end: int, done: Sequence[TokenEdit]
    ) -> Iterator[TokenEdit]:
        offered = self.substitutes(target, start, end)
        if not offered and self._options.delete and target.words[start].isalpha():
            offered = [TokenEdit(start, end, ())]
        for edit in dict.fromkeys(_trimmed(target.words, each) for each in offered):
            is_change = edit.words or edit.start < edit.end
            is_apart = all(_are_apart(edit, other) for other in done)
            is_possible = is_change and is_apart and target.allows(edit)
            if is_possible and apply_to_words(target.words, [*done, edit]):
                yield edit


def _trimmed(words: Sequence[str], edit: TokenEdit) -> TokenEdit:
    """Without the tokens that it keeps."""
    old = tuple(words[edit.start : edit.end])
    head = Prefix.similarity(old, edit.words)
    tail = Postfix.similarity(old[head:], edit.words[head:])
    new = edit.words[head : len(edit.words) - tail]
    return replace(edit, start=edit.start + head, end=edit.end - tail, words=new)


def _are_apart(one: TokenEdit, other: TokenEdit) -> bool:
    """Two may touch, unless one inserts: it could put back what the other takes away."""
    gap = int(one.start == one.end or other.start == other.end)
    return one.end + gap <= other.start or other.end + gap <= one.start

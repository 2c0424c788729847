"""GECToR's labels: what each does to a word, and which one a training pair asks for."""

from collections.abc import Callable, Mapping, Sequence

from gecp.plugin import Language, changed_blocks

KEEP, DELETE, UNKNOWN = "$KEEP", "$DELETE", "@@UNKNOWN@@"
APPEND, REPLACE, VERB = "$APPEND_", "$REPLACE_", "$TRANSFORM_VERB_"
FORM = "$TRANSFORM_FORM_"
"""Begins a label that names one of the language's transforms. Only gecp's own networks have it."""
MERGES = {"$MERGE_SPACE": "", "$MERGE_HYPHEN": "-"}
_TRANSFORMS: dict[str, Callable[[str], str]] = {
    "$TRANSFORM_CASE_LOWER": str.lower,
    "$TRANSFORM_CASE_UPPER": str.upper,
    "$TRANSFORM_CASE_CAPITAL": str.capitalize,
    "$TRANSFORM_CASE_CAPITAL_1": lambda word: word[0] + word[1:].capitalize(),
    "$TRANSFORM_CASE_UPPER_-1": lambda word: word[:-1].upper() + word[-1],
    "$TRANSFORM_AGREEMENT_PLURAL": lambda word: word + "s",
    "$TRANSFORM_AGREEMENT_SINGULAR": lambda word: word[:-1],
    "$TRANSFORM_SPLIT_HYPHEN": lambda word: word.replace("-", " "),
}


def is_label(text: str) -> bool:
    fixed = KEEP, DELETE, UNKNOWN, "@@PADDING@@", *MERGES, *_TRANSFORMS
    return text in fixed or text.startswith((APPEND, REPLACE, VERB))


def fixed_labels(language: Language) -> list[str]:
    """List the labels that a new network has whatever its data is. The language's own transforms
    replace GECToR's English ones."""
    forms = [FORM + name for name in language.transforms()]
    return [KEEP, UNKNOWN, DELETE, *MERGES, "$TRANSFORM_SPLIT_HYPHEN", *forms]


class Labels:
    def __init__(
        self, names: Sequence[str], verbs: Mapping[str, str] | None, language: Language
    ) -> None:
        """`verbs` maps a word, a space and two tags, as in `go VB_VBZ`, to the new form. Without
        it, the language's transform of the second tag's name gives the form."""
        self.names = names
        self.index = {name: number for number, name in enumerate(names)}
        self._verbs, self._inflections = verbs, language.transforms()
        self._transforms = [name for name in names if name.startswith("$TRANSFORM_")]

    def apply(self, label: str, word: str) -> list[str]:
        """Return the words that a label puts in place of a word. The empty word is the start of
        the sentence."""
        if label.startswith(APPEND):
            return f"{word} {label.removeprefix(APPEND)}".split()
        if not word or label == DELETE:
            return []
        if label.startswith(REPLACE):
            return label.removeprefix(REPLACE).split()
        if label.startswith(FORM):
            return [self._inflections[label.removeprefix(FORM)](word) or word]
        if label.startswith(VERB):
            return [self._inflect(word, label.removeprefix(VERB)) or word]
        return _TRANSFORMS.get(label, str)(word).split() or [word]

    def derive(self, source: Sequence[str], target: Sequence[str]) -> list[str]:
        """Return the labels of one round towards the target, for the start and then for each
        word."""
        labels = [KEEP] * (len(source) + 1)
        for block in changed_blocks(source, target):
            old, new, first = source[block.start : block.end], list(block.words), block.start + 1
            merges = [name for name, glue in MERGES.items() if [glue.join(old)] == new]
            if not old:
                labels[block.start] = APPEND + new[0]
            elif len(old) == 2 and merges:
                labels[first] = merges[0]
            elif len(old) == 1 and (whole := self._transform(old[0], new)):
                labels[first] = whole
            else:
                labels[first : first + len(old)] = [DELETE] * len(old)
                for slot, (word, other) in enumerate(zip(old, new, strict=False), first):
                    labels[slot] = self._transform(word, [other]) or REPLACE + other
        return labels

    def _inflect(self, verb: str, tags: str) -> str | None:
        if self._verbs is not None:
            return self._verbs.get(f"{verb} {tags}")
        inflect = self._inflections.get(tags.partition("_")[2])
        return inflect(verb) if inflect else None

    def _transform(self, word: str, new: list[str]) -> str | None:
        return next((name for name in self._transforms if self.apply(name, word) == new), None)

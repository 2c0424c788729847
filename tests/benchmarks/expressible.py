"""Measures the share of gold edits that one round of the tagger's tags can express.

    python tests/benchmarks/expressible.py LANG DATA

An edit counts if the output of one round of perfect tags has it, by the language's metric. The
vocabulary is unlimited.
"""

import argparse

import gecp
from gecp.plugin import TokenEdit, Toolkit, apply_to_words
from gecp_tagger.extents import MAX_INSERTED
from gecp_tagger.moves import Move
from gecp_tagger.proposals import without_overlap
from gecp_tagger.tags import DELETE, KEEP, SWAP, TagSet


def one_round(tags, source, target):
    edits = []
    for slot, tag in tags.tag(source, target).items():
        if SWAP in tag.operations:
            edits.append(Move(slot - tag.lengths[0], slot, slot + tag.lengths[1]).edit(source, 2))
        elif DELETE in tag.operations:
            edits.append(TokenEdit(slot - 1, slot, ()))
        elif KEEP not in tag.operations:
            forms = (w for w, own in tags.forms(source[slot - 1]).items() if own == tag.operations)
            edits.append(TokenEdit(slot - 1, slot, (tag.replacement or next(forms),)))
        if tag.insertion:
            edits.append(TokenEdit(slot, slot, tag.insertion[:MAX_INSERTED]))
    return apply_to_words(source, without_overlap(edits))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lang")
    parser.add_argument("data")
    given = parser.parse_args()
    kit, corpus = Toolkit.create(given.lang), gecp.read_corpus(given.data)
    pairs = [[kit.words(text, e.tokenized) for text in (e.source, e.references[0])] for e in corpus]
    for phrases in (False, True):
        tags, space = TagSet(kit, [*kit.language.transforms()], phrases), " " * kit.language.spaced
        outputs = [space.join(one_round(tags, *pair)) for pair in pairs]
        (analysis,) = gecp.analyze(corpus, outputs, lang=given.lang)
        types = ", ".join(f"{kind} {own.recall:.1%}" for kind, own in analysis.by_type().items())
        print(f"phrases={phrases}: {analysis.score.counts.recall:.1%} ({types})")


if __name__ == "__main__":
    main()

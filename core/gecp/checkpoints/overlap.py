"""Finds training sentences in the data that a model is scored on."""

from collections.abc import Iterable
from hashlib import blake2b
from pathlib import Path

from gecp.corpora.corpus import Corpus, Example
from gecp.system.console import log

SEEN = "seen.bin"
"""The file in a checkpoint with a hash of each sentence that it may have trained on."""
_WIDTH = 8


def sentence_key(text: str) -> str:
    """Return a key that is the same for a sentence however it is tokenized."""
    return "".join(text.split())


def hash_sentences(examples: Iterable[Example], known: bytes = b"") -> bytes:
    """Merge the hashes of the sources with the `known` hashes, sorted and without repeats."""
    import numpy as np  # A set would take ten times the memory.

    joined = bytearray(known)
    for example in examples:
        joined += _hash(example)
    hashes = np.frombuffer(joined, f"S{_WIDTH}")
    hashes.sort()
    is_new = np.append(True, hashes[1:] != hashes[:-1])[: len(hashes)]
    return bytes(hashes[is_new].data)


def read_seen(checkpoint: Path) -> bytes:
    return (checkpoint / SEEN).read_bytes() if (checkpoint / SEEN).is_file() else b""


def count_seen(seen: bytes, scored: Corpus) -> int:
    return len(set(map(_hash, scored)).intersection(_split(seen)))


def warn_of_overlap(seen: bytes, scored: Corpus) -> None:
    if shared := count_seen(seen, scored):
        log.warning(
            f"{shared:,} training sentence(s) also occur in {scored.name}, which flatters its "
            "scores. Remove them from the training data."
        )


def _hash(example: Example) -> bytes:
    return blake2b(sentence_key(example.source).encode(), digest_size=_WIDTH).digest()


def _split(hashes: bytes) -> Iterable[bytes]:
    return (hashes[start : start + _WIDTH] for start in range(0, len(hashes), _WIDTH))

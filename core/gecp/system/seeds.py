"""Seeds that depend on what they are for, and not on what ran before."""

from hashlib import blake2b


def derive_seed(*parts: int | str) -> int:
    """A 63-bit seed from a parent seed and names, such as a stage's or an example's."""
    return int.from_bytes(blake2b(repr(parts).encode(), digest_size=8).digest()) >> 1

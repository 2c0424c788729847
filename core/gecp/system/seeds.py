"""Seeds that depend on their purpose, and not on what ran before."""

from hashlib import blake2b


def derive_seed(*parts: int | str) -> int:
    """Derive a seed by hashing a parent seed together with names.

    Args:
        *parts: The parent seed, and names such as a stage's or an example's.

    Returns:
        A 63-bit seed, which is the same in every process.

    Example:
        >>> derive_seed(1, "noise") == derive_seed(1, "noise") != derive_seed(1, "dropout")
        True
    """
    return int.from_bytes(blake2b(repr(parts).encode(), digest_size=8).digest()) >> 1

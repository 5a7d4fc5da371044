"""Seeds that depend on a name, never on the order of work."""

import hashlib


def derive_seed(seed: int, *names: object) -> int:
    """A 63-bit seed that is a fixed function of `seed` and `names`."""
    text = "\0".join(str(part) for part in (seed, *names))
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:8]) >> 1

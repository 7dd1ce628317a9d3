"""Ways in which a file goes bad. Each changes the bytes in place."""

import re
from collections.abc import Callable
from random import Random

Damage = Callable[[bytearray, Random], None]

_ODD_NUMBERS = b"0 -1 1e308 -1e308 1e-320 1e999 NaN 9223372036854775807 -9223372036854775808 4294967296 null".split()
_ODD_WORDS = [0, 1, 2**31 - 1, 2**31, 2**32 - 1, 2**63 - 1, 2**63, 2**64 - 1]


def _span(data: bytearray, rng: Random) -> slice:
    size = min(rng.choice([1, 7, 64, 512, 4096]), len(data))
    start = rng.randrange(len(data) - size + 1)
    start -= start % size
    return slice(start, start + size)


def cut(data: bytearray, rng: Random) -> None:
    del data[rng.randrange(len(data)) :]


def flip_bits(data: bytearray, rng: Random) -> None:
    for _ in range(rng.choice([1, 8, 64])):
        data[rng.randrange(len(data))] ^= 1 << rng.randrange(8)


def fill(data: bytearray, rng: Random) -> None:
    span = _span(data, rng)
    size = span.stop - span.start
    data[span] = rng.choice([bytes(size), b"\xff" * size, rng.randbytes(size)])


def drop(data: bytearray, rng: Random) -> None:
    del data[_span(data, rng)]


def repeat(data: bytearray, rng: Random) -> None:
    span = _span(data, rng)
    data[span] = data[span] * 2


def misplace(data: bytearray, rng: Random) -> None:
    """A block is written where another belongs."""
    block = data[_span(data, rng)]
    start = rng.randrange(len(data) // len(block)) * len(block)
    data[start : start + len(block)] = block


def odd_numbers(data: bytearray, rng: Random) -> None:
    """In text, which stays well formed."""
    numbers = [match.span() for match in re.finditer(rb"(?<![\w.])\d+(\.\d+)?(?![\w.])", data)]
    for start, end in sorted(rng.sample(numbers, min(rng.choice([1, 20]), len(numbers))), reverse=True):
        data[start:end] = rng.choice(_ODD_NUMBERS)


def odd_words(data: bytearray, rng: Random) -> None:
    """In binary records, which keep their places."""
    for _ in range(rng.choice([1, 20])):
        size = rng.choice([2, 4, 8])
        start = rng.randrange(max(len(data) // size, 1)) * size
        data[start : start + size] = (rng.choice(_ODD_WORDS) % 256**size).to_bytes(size, "little")


FOR_ANY: list[Damage] = [cut, flip_bits, fill, drop, repeat, misplace]


def for_file(name: str) -> list[Damage]:
    if name.endswith(".db"):
        return [cut, flip_bits, flip_bits, flip_bits, fill, fill, misplace]  # a shift would only ruin all alike
    odd = odd_words if "slice_" in name and not name.endswith(".done") else odd_numbers
    return [*FOR_ANY, odd, odd, odd]


def damage_page(data: bytearray, rng: Random, page: int, siblings: list[int], page_bytes: int) -> str:
    """Aims at the structure of one page of a SQLite table, and says at what."""
    start = (page - 1) * page_bytes
    header_bytes = 12 if data[start] == 5 else 8
    cell_count = int.from_bytes(data[start + 3 : start + 5], "big")
    pointer = start + header_bytes + 2 * rng.randrange(max(cell_count, 1))
    cell = start + int.from_bytes(data[pointer : pointer + 2], "big") % (page_bytes - 16)
    part = rng.choice(["header", "header", "pointer", "cell", "cell", "page"])
    if part == "page":
        other = (rng.choice(siblings) - 1) * page_bytes
        data[start : start + page_bytes] = rng.choice([data[other : other + page_bytes], bytes(page_bytes)])
        return f"page {page} replaced"
    at = {"header": start + rng.randrange(header_bytes), "pointer": pointer + rng.randrange(2)}.get(
        part, cell + rng.randrange(12)
    )
    data[at] = rng.choice([data[at] ^ 1 << rng.randrange(8), rng.randrange(256), 0, 255])
    return f"page {page}, {part} byte at {at - start} set to {data[at]}"

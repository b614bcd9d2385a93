"""The mutator: inputs made from seeds and a dictionary, first by rule and then by chance.

Coverage tells little about a string that slips past a filter, since it takes the same path as one
that is harmless. So each rule here is a known way in which a filter or a bound falls short.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice, pairwise, zip_longest
from random import Random

from indict.tools.probes.dictionary import FRAGMENTS, Dictionary

LONGEST = 4200
MOST_SEEDS = 20
_MOST_PLACES = 16
_PIECE = re.compile(rb"[A-Za-z_\x80-\xff]+|[0-9]+|.", re.DOTALL)
_LENGTHS = (8, 16, 32, 64, 128, 256, 512, 1024, 4096)

Rule = Callable[[bytes, Dictionary], Iterable[bytes]]


def systematic(seeds: Sequence[bytes], dictionary: Dictionary, most: int) -> list[bytes]:
    """The seeds, each word alone, and then every rule on every seed, taking turns."""
    starts = [seed[:LONGEST] for seed in seeds[:MOST_SEEDS]] or [b"a"]
    streams = [rule(seed, dictionary) for seed in starts for rule in _RULES]
    inputs = dict.fromkeys([*seeds, b"", b"a", *dictionary.tokens])
    for data in _in_turns(streams):
        if len(inputs) >= most:
            break
        if len(data) <= LONGEST:
            inputs[data] = None
    return list(inputs)


def by_chance(
    pool: Sequence[bytes], dictionary: Dictionary, rng: Random, count: int
) -> list[bytes]:
    """Up to `count` inputs, each a few random edits away from one in `pool`."""
    tokens, numbers = dictionary.tokens, dictionary.numbers
    own = dictionary.words or tokens

    def edited(data: bytes) -> bytes:
        start = rng.choice((0, len(data), rng.randint(0, len(data)), rng.randint(0, len(data))))
        end = min(len(data), start + rng.choice((0, 0, 1, 1, 2, 4, rng.randint(0, len(data)))))
        choice = rng.random()
        if choice < 0.3:
            new = rng.choice(tokens)
        elif choice < 0.5:
            new = rng.choice(own)
        elif choice < 0.65:
            new = bytes([rng.randrange(rng.choice((128, 256)))])
        elif choice < 0.7:
            new = b"%d" % rng.choice(numbers)
        elif choice < 0.85:
            other = rng.choice(pool)
            new = other[rng.randint(0, len(other)) :][: rng.randint(1, 16)]
        else:
            new = data[start:end].swapcase() if choice < 0.9 else data[start:end] * rng.randrange(4)
        return data[:start] + new + data[end:]

    inputs = []
    for _ in range(count):
        data = rng.choice(pool)
        for _ in range(rng.choice((1, 2, 2, 3, 5))):
            data = edited(data)
        inputs.append(data[:LONGEST])
    return list(dict.fromkeys(inputs))


def _in_turns(streams: Iterable[Iterable[bytes]]) -> Iterator[bytes]:
    return (data for turn in zip_longest(*streams) for data in turn if data is not None)


def _spans(seed: bytes) -> list[tuple[int, int]]:
    """The words, numbers and signs of a seed. Of many, some from all over it."""
    spans = [found.span() for found in _PIECE.finditer(seed)]
    step = -(-len(spans) // _MOST_PLACES) or 1
    return list(dict.fromkeys(spans[::step] + spans[-1:]))


def _places(seed: bytes) -> list[int]:
    """Both ends, each border of two pieces, and the middle of each word."""
    spans = _spans(seed)
    middles = [(start + end) // 2 for start, end in spans]
    return list(dict.fromkeys([0, len(seed), *(end for _, end in spans), *middles]))


def _inserted(seed: bytes, dictionary: Dictionary) -> Iterator[bytes]:
    """A sign that a list of forbidden ones lacks."""
    tokens = dict.fromkeys([*dictionary.tokens, *(bytes([byte]) for byte in range(128))])
    return (seed[:at] + token + seed[at:] for at in _places(seed) for token in tokens)


def _replaced(seed: bytes, dictionary: Dictionary) -> Iterator[bytes]:
    tokens, spans = [b"", *dictionary.tokens], _spans(seed)
    return (seed[:start] + token + seed[end:] for token in tokens for start, end in spans)


def _nested(seed: bytes, dictionary: Dictionary) -> Iterator[bytes]:
    """A word inside itself, which a filter that runs once puts together."""
    pieces = _PIECE.findall(seed)[:40]
    runs = [b"".join(pieces[i : i + n]) for n in (1, 2, 3) for i in range(len(pieces))]
    for word in dict.fromkeys([*dictionary.words, *runs, *FRAGMENTS]):
        for cut in {1, len(word) // 2, len(word) - 1} if len(word) > 1 else ():
            nest = word[:cut] + word + word[cut:]
            yield from (seed.replace(word, nest), nest + seed)


def _disguised(seed: bytes, dictionary: Dictionary) -> Iterator[bytes]:
    """The same meaning in another spelling, which a comparison of text misses."""
    disguises: tuple[Callable[[bytes], bytes], ...] = (
        bytes.upper,
        bytes.lower,
        bytes.title,
        lambda text: text * 2,
        lambda text: text.replace(b"/", b"\\"),
        lambda text: b"".join(b"%%%02x" % byte for byte in text),
        lambda text: b"".join(b"%%%02X" % byte for byte in text),
        lambda text: b"".join(b"%%25%02x" % byte for byte in text),
        lambda text: b"".join(b"&#%d;" % byte for byte in text),
        lambda text: "".join(chr(b + 0xFEE0 if 32 < b < 127 else b) for b in text).encode(),
    )
    signs = dict.fromkeys(re.findall(rb"\W", seed))
    for disguise in disguises:
        yield disguise(seed)
        yield from (seed[:a] + disguise(seed[a:b]) + seed[b:] for a, b in _spans(seed))
        yield from (seed.replace(sign, disguise(sign)) for sign in signs)
    for word in dictionary.tokens:
        yield from (disguise(word) + seed for disguise in disguises)


def _neighbours(seed: bytes, dictionary: Dictionary) -> Iterator[bytes]:
    """A name that only begins or ends like the allowed one, alone or a step outside a folder."""
    for word in dictionary.words:
        for longer in (word + b"x", b"x" + word, word + b".evil.test", word + b"@evil.test"):
            yield from (longer, seed.replace(word, longer), longer + b"/" + seed)
            yield from (b"../" + longer, b"../" + longer + b"/" + seed)


def _stretched(seed: bytes, dictionary: Dictionary) -> Iterator[bytes]:
    """Lengths at and around each bound, for the whole input and for each piece."""
    bounds = [bound for bound in (*dictionary.bounds, *_LENGTHS) if bound < LONGEST]
    for length in dict.fromkeys(max(0, b + step) for b in bounds for step in (0, -1, 1, -2, 2)):
        yield from (b"a" * length, seed[:length].ljust(length, seed[-1:] or b"a"))
        for start, end in _spans(seed)[:6]:
            for size in (length, length - len(seed) + end - start):
                yield seed[:start] + (seed[start:end] * size)[:size] + seed[end:]


def _renumbered(seed: bytes, dictionary: Dictionary) -> Iterator[bytes]:
    """Each number of a text in other spellings and at the bounds, and then each two at once."""
    spans = [found.span() for found in islice(re.finditer(rb"-?\d+", seed), 8)]
    texts = [b"%d" % number for number in dictionary.numbers]
    for start, end in spans or [(0, len(seed))]:
        own = int(seed[start:end][:30]) if spans else 0
        spellings = [form % own for form in (b"%#x", b"0%o", b"0%d", b"+%d", b"%d.5", b"%de9")]
        for text in (b"%d" % (own + 1), b"%d" % (own - 1), *spellings, *texts):
            yield seed[:start] + text + seed[end:]
    for (a, b), (c, d) in pairwise(spans):
        yield from (seed[:a] + text + seed[b:c] + text + seed[d:] for text in texts)


def _rebytes(seed: bytes, dictionary: Dictionary) -> Iterator[bytes]:
    """A binary field at its bounds, and an input that is cut short."""
    yield from (seed[:end] for end in range(min(len(seed), 64)))
    for at in range(min(len(seed), 16)):
        near = (seed[at] + 1, seed[at] - 1, len(seed) - at, 0, 127, 128, 255, *dictionary.bounds)
        yield from (seed[:at] + bytes([value % 256]) + seed[at + 1 :] for value in near)
        yield from (seed[:at] + b"\xff" * width + seed[at + width :] for width in (2, 4, 8))


_RULES: tuple[Rule, ...] = (
    _inserted,
    _replaced,
    _nested,
    _disguised,
    _neighbours,
    _stretched,
    _renumbered,
    _rebytes,
)

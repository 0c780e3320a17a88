"""Random tables: all the usual types, with skew, late nulls and large values."""

from collections.abc import Callable
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

Maker = Callable[[np.random.Generator, np.ndarray], pa.Array]
ZONES = [None, "UTC", "Europe/Paris", "+05:30"]


def numbers(random: np.random.Generator, rows: int) -> np.ndarray:
    """Whole numbers below 2^30, from which each type is made."""
    shapes = [
        lambda: np.arange(rows),
        lambda: np.cumsum(random.integers(0, 3, rows)),
        lambda: random.integers(0, 2**30, rows),
        lambda: random.integers(0, 12, rows),
        lambda: random.zipf(1.4, rows) % 50_000,
        lambda: np.full(rows, 7),
        lambda: np.where(np.arange(rows) < rows // 2, 3, random.integers(0, 2**30, rows)),
    ]
    return np.asarray(shapes[random.integers(len(shapes))](), np.int64)


def documents(random: np.random.Generator, seeds: np.ndarray) -> pa.Array:
    """Of skewed length, and growing towards the end. All together take a few megabytes."""
    words = [random.bytes(4).hex() for _ in range(500)]
    text = " ".join(words[index] for index in random.zipf(1.3, 200_000) % len(words))
    lengths = random.lognormal(0, 1, len(seeds)) * np.linspace(0.2, 2, len(seeds)) * min(20_000, 3e6 / len(seeds))
    return pa.array([text[start : start + int(length)] for start, length in zip(seeds % 900_000, lengths, strict=True)])


def categories(random: np.random.Generator, seeds: np.ndarray) -> pa.Array:
    names = pa.array(["low", "mid", "high", "unused", "extreme"])
    return pa.DictionaryArray.from_arrays(pa.array((seeds % 3)[::-1], pa.int8()), names, ordered=random.random() < 0.5)


def decimals(random: np.random.Generator, seeds: np.ndarray) -> pa.Array:
    kind = pa.decimal128(int(random.choice([9, 18, 30])), 2)
    return pa.array([Decimal(int(seed) % 10**9).scaleb(-2) for seed in seeds], kind)


def timestamps(random: np.random.Generator, seeds: np.ndarray) -> pa.Array:
    digits = int(random.choice([3, 6, 9]))
    kind = pa.timestamp({3: "ms", 6: "us", 9: "ns"}[digits], ZONES[random.integers(len(ZONES))])
    return pa.array(1_700_000_000 * 10**digits + seeds * 37).cast(kind)


def lists(random: np.random.Generator, seeds: np.ndarray, items: Callable[[np.ndarray], pa.Array]) -> pa.Array:
    lengths = random.integers(0, 4, len(seeds))
    return pa.ListArray.from_arrays(np.concatenate([[0], lengths.cumsum()]).astype(np.int32), items(seeds.repeat(lengths)))


def words(seeds: np.ndarray) -> pa.Array:
    return pc.binary_join_element_wise("key é ", pa.array(seeds).cast(pa.string()), "")


MAKERS: dict[str, Maker] = {
    "int64": lambda _, seeds: pa.array(seeds * 1_000_003),
    "int32": lambda _, seeds: pa.array((seeds * 2_654_435_761).astype(np.int32) if seeds.max() > 2**20 else seeds, pa.int32()),
    "int8": lambda _, seeds: pa.array(seeds.astype(np.int8)),
    "uint32": lambda _, seeds: pa.array((seeds * 4).astype(np.uint32)),
    "uint64": lambda _, seeds: pa.array(seeds.astype(np.uint64) << np.uint64(34)),
    "float": lambda _, seeds: pa.array((seeds % 4096 / 4).astype(np.float32)),
    "double": lambda random, seeds: pa.array(np.where(seeds % 97 == random.integers(200), np.nan, seeds / 7)),
    "bool": lambda _, seeds: pa.array(seeds % 3 == 0),
    "text": lambda _, seeds: words(seeds),
    "hex": lambda random, seeds: pa.array([random.bytes(16).hex() for _ in seeds]),
    "documents": documents,
    "blobs": lambda random, seeds: pa.array([random.bytes(int(min(30_000, 2e6 / len(seeds)))) for _ in seeds]),
    "categories": categories,
    "decimal": decimals,
    "date": lambda _, seeds: pa.array((seeds % 20_000).astype(np.int32)).cast(pa.date32()),
    "time": lambda _, seeds: pa.array(seeds * 37).cast(pa.time64("us")),
    "timestamp": timestamps,
    "duration": lambda _, seeds: pa.array(seeds * 1000).cast(pa.duration("us")),
    "nothing": lambda _, seeds: pa.nulls(len(seeds)),
    "numbers": lambda random, seeds: lists(random, seeds, pa.array),
    "tags": lambda random, seeds: lists(random, seeds, words),
    "struct": lambda _, seeds: pa.StructArray.from_arrays([pa.array(seeds), words(seeds % 9)], ["n", "s"]),
}
NESTED = {"numbers", "tags", "struct"}


def with_nulls(random: np.random.Generator, values: pa.Array) -> pa.Array:
    rows = np.arange(len(values))
    masks = [rows < 0, rows < 0, random.random(len(rows)) < 0.2, rows > len(rows) * 0.7, rows < len(rows) * 0.6]
    return values.take(pa.array(rows, mask=masks[random.integers(len(masks))]))


def random_table(random: np.random.Generator, left_out: set[str]) -> pa.Table:
    rows = int(random.choice([1, 40, 3000, 25_000, 150_000], p=[0.05, 0.15, 0.4, 0.3, 0.1]))
    kinds = random.choice([kind for kind in MAKERS if kind not in left_out], random.integers(1, 5), replace=False)
    return pa.table({f"{kind}_column": with_nulls(random, MAKERS[kind](random, numbers(random, rows))) for kind in kinds})

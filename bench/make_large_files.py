"""Write text, embeddings and pictures with pyarrow, DuckDB and polars at their defaults.

make_large_files.py FOLDER [MIB]

Each table holds about MIB of values, 1,024 unless told. The files are named KIND_WRITER.parquet.
"""

import sys
from collections.abc import Callable
from pathlib import Path

import duckdb
import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

RANDOM = np.random.default_rng(7)
PNG = np.frombuffer(b"\x89PNG\r\n\x1a\n", np.uint8)


def lengths_within(total: int, median: int, spread: float) -> np.ndarray:
    """Skewed lengths that add up to about `total`."""
    lengths = RANDOM.lognormal(np.log(median), spread, total // median).astype(np.int64) + len(PNG)
    return lengths[: np.searchsorted(lengths.cumsum(), total)]


def cut(data: np.ndarray, lengths: np.ndarray, kind: pa.DataType) -> pa.Array:
    offsets = np.concatenate([[0], lengths.cumsum()])
    return pa.Array.from_buffers(kind, len(lengths), [None, pa.py_buffer(offsets), pa.py_buffer(data)])


def text(total: int) -> pa.Array:
    words = RANDOM.integers(ord("a"), ord("z") + 1, (4096, 8), np.uint8)
    words[:, -1] = ord(" ")
    data = words[RANDOM.zipf(1.3, total // 8) % len(words)].ravel()
    return cut(data, lengths_within(total, 4000, 1.2), pa.large_string())


def embeddings(total: int) -> pa.Array:
    numbers = RANDOM.standard_normal(total // 4 // 768 * 768, np.float32)
    return pa.ListArray.from_arrays(np.arange(0, len(numbers) + 1, 768, dtype=np.int32), numbers)


def pictures(total: int) -> pa.Array:
    lengths = lengths_within(total, 900_000, 0.3)
    data = RANDOM.integers(0, 256, total, np.uint8)
    for start in lengths.cumsum() - lengths:
        data[start : start + len(PNG)] = PNG
    paths = pa.array([f"{row}.png" for row in range(len(lengths))])
    return pa.StructArray.from_arrays([cut(data, lengths, pa.large_binary()), paths], ["bytes", "path"])


WRITERS: dict[str, Callable[[pa.Table, Path], None]] = {
    "pyarrow": pq.write_table,
    "duckdb": lambda table, path: duckdb.from_arrow(table).write_parquet(str(path)),
    "polars": lambda table, path: pl.DataFrame(table).write_parquet(path),
}


def main(folder: Path, total: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for make in (text, embeddings, pictures):
        values = make(total)
        table = pa.table({"id": np.arange(len(values)), "value": values})
        for writer, write in WRITERS.items():
            write(table, folder / f"{make.__name__}_{writer}.parquet")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2] if sys.argv[2:] else 1024) << 20)

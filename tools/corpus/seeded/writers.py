"""Writes a random table with one of five writers, at its defaults or with changed settings."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import duckdb
import fastparquet
import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from .tables import NESTED, random_table

Settings = dict[str, Sequence[Any]]


def with_pyarrow(table: pa.Table, path: Path, options: dict[str, Any]) -> None:
    flat = [field.name for field in table.schema if pa.types.is_integer(field.type) or pa.types.is_string(field.type)]
    if options.pop("blooms", False):
        options["bloom_filter_options"] = {name: {"ndv": len(table)} for name in flat}
    if options.pop("is_sorted", False) and table.column_names[0] in flat:
        table = table.sort_by(table.column_names[0])
        options["sorting_columns"] = [pq.SortingColumn(0)]
    pq.write_table(table.replace_schema_metadata({"owner": "team"}), path, **options)


def with_duckdb(table: pa.Table, path: Path, options: dict[str, Any]) -> None:
    with duckdb.connect(config={"autoinstall_known_extensions": False, "threads": 1}) as db:
        db.register("source", table)
        settings = "".join(f", {name} {value}" for name, value in options.items())
        db.execute(f"COPY source TO '{path}' (FORMAT parquet{settings})")


ARROW: Settings = {
    "compression": ["none", "zstd", "gzip", "lz4", "brotli"],
    "use_dictionary": [False],
    "row_group_size": [100, 10_000],
    "data_page_version": ["1.0", "2.0"],
    "write_page_index": [True],
    "write_page_checksum": [True],
    "write_statistics": [False],
    "store_decimal_as_integer": [True],
    "use_deprecated_int96_timestamps": [True],
}
# Each writer, the settings to vary, and the kinds of column that it does not write.
WRITERS: dict[str, tuple[Callable[[pa.Table, Path, dict[str, Any]], Any], Settings, set[str]]] = {
    "pyarrow": (with_pyarrow, ARROW | {"blooms": [True], "is_sorted": [True], "store_schema": [False]}, set()),
    "pandas": (lambda table, path, options: table.to_pandas().to_parquet(path, **options), ARROW, set()),
    "polars": (
        lambda table, path, options: pl.DataFrame(table).write_parquet(path, **options),
        {"compression": ["uncompressed", "snappy", "lz4"], "statistics": [False], "row_group_size": [100, 10_000]},
        set(),
    ),
    "duckdb": (
        with_duckdb,
        {"COMPRESSION": ["uncompressed", "zstd"], "PARQUET_VERSION": ["v2"], "ROW_GROUP_SIZE": [2048]},
        set(),
    ),
    "fastparquet": (
        lambda table, path, options: fastparquet.write(str(path), table.to_pandas(), **options),
        {"compression": ["SNAPPY", "ZSTD"], "row_group_offsets": [1000], "stats": [True], "times": ["int96"]},
        NESTED | {"date", "time", "nothing", "decimal"},
    ),
}


def write(seed: int, folder: Path) -> tuple[Path, pa.Table, str]:
    """Gives the file, the table that it was made from, and how it was written."""
    random = np.random.default_rng(seed)
    name = list(WRITERS)[seed % len(WRITERS)]
    writer, settings, left_out = WRITERS[name]
    share = random.choice([0, 0.35])
    options = {key: values[int(random.integers(len(values)))] for key, values in settings.items() if random.random() < share}
    path, description = folder / f"{seed}_{name}.parquet", f"{name} {options}"
    while True:
        table = random_table(random, left_out)
        try:
            writer(table, path, dict(options))
            return path, table, f"{description} {table.column_names} of {len(table)} rows"
        except (ValueError, TypeError, pl.exceptions.PolarsError):
            # Not every writer takes every type with every setting.
            continue

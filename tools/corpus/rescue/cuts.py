"""Files that are cut at random places. What is recovered must be the start of their rows."""

import io
import shutil
from pathlib import Path

import duckdb
import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
from driver import Engine, expect

CUTS = 6
# More than one row group at the defaults of DuckDB and polars, and of pyarrow.
MANY_ROWS = {"pyarrow": 1_200_000, "DuckDB": 300_000, "polars": 300_000, "Spark": 100_000}


def random_column(random: np.random.Generator, rows: int, kinds: int) -> pa.Array:
    """The first kinds are those whose pages look alike."""
    nulls = random.random(rows) < random.choice([0, 0, 0.2])
    numbers = random.integers(int(random.choice([20, 1 << 40])), size=rows)
    match random.integers(kinds):
        case 0:
            return pa.array(numbers, mask=nulls)
        case 1:
            return pa.array(numbers / 8, mask=nulls)
        case 2:
            return pa.array(numbers.astype(np.int32), mask=nulls)
        case 3:
            return pa.array(numbers, mask=nulls).cast(pa.string())
        case 4:
            return pa.array(numbers % 2 == 0, mask=nulls)
        case 5:
            return pa.StructArray.from_arrays([random_column(random, rows, 5) for _ in range(2)], ["a", "b"])
    offsets = np.concatenate([[0], np.cumsum(random.integers(3, size=rows))])
    return pa.ListArray.from_arrays(offsets, random_column(random, int(offsets[-1]), 5))


def write_with_spark(table: pa.Table, path: Path, options: dict[str, object]) -> None:
    from pyspark.sql import SparkSession

    settings = {"spark.ui.enabled": "false", "spark.driver.host": "127.0.0.1"}
    spark = SparkSession.builder.master("local[1]").config(map=settings).getOrCreate()
    pq.write_table(table, path)
    folder = path.with_suffix(".spark")
    spark.read.parquet(str(path)).coalesce(1).write.options(**options).parquet(str(folder))
    shutil.move(next(folder.glob("*.parquet")), path)


def write(writer: str, table: pa.Table, path: Path, seed: int | None) -> None:
    """At its defaults, or with small pages and groups that the seed picks."""
    random = np.random.default_rng(seed)
    group, page = int(random.choice([500, 2_048, 4_000])), int(random.choice([300, 4_000, 1 << 20]))
    codec, has_dictionary = str(random.choice(["snappy", "zstd", "gzip", "none"])), bool(random.integers(2))
    plain_codec = codec.replace("none", "uncompressed")
    options: dict[str, dict[str, object]] = {
        "pyarrow": {
            "row_group_size": group,
            "data_page_size": page,
            "write_batch_size": 100,
            "compression": codec,
            "use_dictionary": has_dictionary,
            "data_page_version": str(random.choice(["1.0", "2.0"])),
            "write_page_index": bool(random.integers(2)),
        },
        "polars": {"row_group_size": group, "data_page_size": page, "compression": plain_codec},
        "DuckDB": {"row_group_size": group, "compression": plain_codec},
        "Spark": {
            "parquet.block.size": 20 * group,
            "parquet.page.size": page,
            "parquet.enable.dictionary": has_dictionary,
            "compression": codec,
        },
    }
    chosen = {} if seed is None else options[writer]
    if writer == "pyarrow":
        pq.write_table(table, path, **chosen)
    elif writer == "polars":
        pl.DataFrame(table).write_parquet(path, **chosen)  # type: ignore[arg-type]
    elif writer == "DuckDB":
        duckdb.connect().from_arrow(table).write_parquet(str(path), **chosen)  # type: ignore[arg-type]
    else:
        write_with_spark(table, path, chosen)


def rows_before(path: Path, cut: int) -> int:
    """Those of the row groups that end at least a page header before the cut."""
    metadata, rows = pq.read_metadata(path), 0
    for group in map(metadata.row_group, range(metadata.num_row_groups)):
        last = group.column(group.num_columns - 1)
        if (last.dictionary_page_offset or last.data_page_offset) + last.total_compressed_size + 64 <= cut:
            rows += group.num_rows
    return rows


def check(writer: str, engine: Engine, random: np.random.Generator, folder: Path) -> None:
    seed = None if random.integers(2) else int(random.integers(1 << 30))
    rows = int(random.choice([MANY_ROWS[writer], 5_000], p=[0.6, 0.4])) if seed is None else 9_000
    kinds = int(random.choice([2, 7, 7]))
    table = pa.table({f"c{n}": random_column(random, rows, kinds) for n in range(random.integers(1, 5))})
    whole, like, cut = folder / "whole.parquet", folder / "like.parquet", folder / "cut.parquet"
    write(writer, table, whole, seed)
    write(writer, table.slice(7, 3), like, None)
    stored, wanted = whole.read_bytes(), pq.read_table(whole)
    footer = len(stored) - 8 - int.from_bytes(stored[-8:-4], "little")

    for length in [*random.integers(4, len(stored), size=CUTS), footer]:
        cut.write_bytes(stored[:length])
        done = engine.run("repair", cut, like)
        got = pq.read_table(io.BytesIO(done.stdout)) if done.returncode == 0 else wanted.slice(0, 0)
        what = f"{length} of {len(stored)} bytes of {table.schema.types}: {done.stderr.decode()}"
        expect(done.returncode in (0, 1) and got.equals(wanted.slice(0, len(got))), True, what)
        if seed is None:
            expect(len(got) >= rows_before(whole, length), True, f"every whole group in {what}")
        if len(got):
            cut.write_bytes(done.stdout)
            start = f"SELECT * FROM '{whole}' LIMIT {len(got)}"
            sums = [duckdb.execute(f"SELECT sum(hash(t)) FROM ({rows}) t").fetchall() for rows in [f"FROM '{cut}'", start]]
            expect(sums[0], sums[1], f"DuckDB on {what}")

    for changed in [stored[:-3], stored[:-8], stored + b"<html>Not found</html>", stored + bytes(5_000)]:
        cut.write_bytes(changed)
        repaired = engine.run("repair", cut).stdout
        expect(bool(repaired) and pq.read_table(io.BytesIO(repaired)).equals(wanted), True, "a file with its own footer")

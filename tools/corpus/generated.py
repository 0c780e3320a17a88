"""Checks Compare on one table as two writers write it."""

# mypy: disable-error-code="import-untyped,import-not-found"

import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
from driver import Check, Engine, expect

sys.path.append(str(Path(__file__).parent.parent / "readers"))
from seeded.cases import column, ordinary


def check_writers_agree(engine: Engine, folder: Path) -> None:
    table, ours, theirs = ordinary(), folder / "pyarrow.parquet", folder / "duckdb.parquet"
    table = table.append_column("zero", column(lambda n: float(n % 2)))
    table = table.append_column("map", column(lambda n: [(f"k{n}", n)], pa.map_(pa.string(), pa.int32())))
    pq.write_table(table, ours, row_group_size=700)
    duckdb.connect(config={"autoinstall_known_extensions": False}).read_parquet(str(ours)).write_parquet(str(theirs))
    footers, rows, _ = engine.ask(ours, "--compare", theirs)
    expect(footers.table("Meaning"), [], "differences of meaning")
    expect(bool(footers.table("Writer noise")), True, "writer noise")
    expect(list(rows.all("Verdict")), [f"No differences, in all {len(table):,} rows."], "rows")


def checks(engine: Engine, folder: Path) -> Iterator[Check]:
    yield "pyarrow against DuckDB", partial(check_writers_agree, engine, folder)

"""Holds the verdicts, the size trial and the figures of one file against what really happens."""

import json
import subprocess
import sys
from pathlib import Path

import duckdb
import measure
import pyarrow as pa
import pyarrow.parquet as pq
from driver import Engine, Row, expect
from footers import check_chunks, duckdb_chunks

READERS = {
    "pyarrow": measure.read_pyarrow,
    "duckdb": measure.read_duckdb,
    "polars": measure.read_polars,
    "fastparquet": measure.read_fastparquet_apart,
}
HARM = ["reads", "changes type", "changes values", "refuses"]
MAYBE = {"may change type": "changes type", "may change values": "changes values", "may refuse": "refuses"}


def real_verdicts(path: Path, written: pa.Table) -> dict[str, tuple[str, str]]:
    return {name: measure.judge("mixed", written, read, path) for name, read in READERS.items()}


def content(path: Path, written: pa.Table) -> pa.Table:
    """A writer may change a type on the way, so the file itself is asked where pyarrow can read it."""
    try:
        return pq.ParquetFile(path).read()
    except (OSError, pa.ArrowException):
        return written


def check_verdicts(engine: Engine, path: Path, real: dict[str, tuple[str, str]]) -> None:
    [view] = engine.ask(path, "Readers")
    rows = {row["Reader"].split()[0].lower(): row for row in view.table("Readers")}
    wrong = []
    for name, (verdict, detail) in real.items():
        said = rows[name]
        allowed = {said["Verdict"], *(MAYBE.get(caveat) for caveat in (said["Depending on values"] or "").split(", "))}
        if verdict not in allowed and "unknown" not in allowed:
            wrong.append(f"{name} really {verdict} ({detail}), but is said: {list(said.values())[1:]}")
    expect(wrong, [], "verdicts")


def check_scripts(engine: Engine, path: Path, table: pa.Table, real: dict[str, tuple[str, str]]) -> None:
    [view] = engine.ask(path, "SizeTrial")
    code, facts = dict(view.all("Code")), dict(fact for facts in view.all("Facts") for fact in facts)
    plans = [plan for plan in (("pyarrow", "Estimated size"), ("pyarrow, smallest", "Smallest estimated size")) if plan[0] in code]
    expect(bool(plans), not any("No script is offered" in text for text in view.all("Text")), "a script or a reason")
    for title, fact in plans:
        script, target = path.with_name("rewrite.py"), path.with_suffix(".smaller")
        script.write_text(code[title])
        target.unlink(missing_ok=True)
        done = subprocess.run([sys.executable, script, path, target], capture_output=True, check=False)
        expect((done.returncode, done.stderr[-250:]), (0, b""), f"the script {title!r}")
        estimate, size = int(facts[fact].split()[0].replace(",", "")), target.stat().st_size
        expect(abs(size - estimate) <= max(estimate / 10, 4096), True, f"{title}: {size} bytes, estimated as {estimate}")
        broken = view.table("Readers that it would break") if title != "pyarrow" else []
        if real["duckdb"][0] != "refuses" and not any(row["Reader"].startswith("DuckDB") for row in broken):
            check_equal(engine, path, target)
        if title == "pyarrow":
            for name, (verdict, detail) in real_verdicts(target, table).items():
                is_worse = HARM.index(verdict) > max(HARM.index(real[name][0]), HARM.index("changes type"))
                expect(is_worse and real[name][0] != "changes values", False, f"{name} {verdict} the output ({detail})")


def check_equal(engine: Engine, source: Path, target: Path) -> None:
    """By DuckDB, which the script does not use."""
    with duckdb.connect(config={"autoinstall_known_extensions": False, "threads": 1}) as db:
        for query in (
            "select key, value from parquet_kv_metadata(?) order by key",
            "select column_name, column_type from (describe from read_parquet(?))",
            "select count(*), sum(hash(whole)) from read_parquet(?, file_row_number = true) whole",
            "select row_group_id, column_id, row_group_num_rows from parquet_metadata(?) order by all",
            "select distinct column_id from parquet_metadata(?) where bloom_filter_offset > 0 order by all",
        ):
            before, after = (db.execute(query, [str(file)]).fetchall() for file in (source, target))
            expect(after, before, query)
    [before_view], [after_view] = (engine.ask(file, "Verify") for file in (source, target))
    # pyarrow leaves repeated values of DELTA_BYTE_ARRAY out of its size statistics.
    faults = [row for row in after_view.table("Faults") if "the unencoded size" not in row["Fault"]]
    expect(faults, [], "faults of the output")
    checksums = [view.table("Coverage")[1]["Count"] > 0 for view in (before_view, after_view)]
    expect(checksums[1], checksums[0], "checksums")
    before_order, after_order = (pq.read_metadata(file).row_group(0).sorting_columns for file in (source, target))
    expect(after_order, before_order, "sort columns")
    expect(categories(target), categories(source), "categories")


def categories(path: Path) -> list[tuple[bool, list[object]]]:
    names = [field.name for field in pq.read_schema(path) if pa.types.is_dictionary(field.type)]
    columns = pq.ParquetFile(path).read(names).columns
    return [(column.type.ordered, column.chunk(0).dictionary.to_pylist()) for column in columns]


def check_figures(engine: Engine, path: Path, is_refused_by_duckdb: bool) -> None:
    check_chunks(json.loads(engine.run("report", path).stdout), duckdb_chunks(path) or [])
    if is_refused_by_duckdb:
        return
    [view] = engine.ask(path, "Columns")
    with duckdb.connect(config={"autoinstall_known_extensions": False, "threads": 1}) as db:
        # DuckDB drops the nanoseconds of INT96.
        flat: list[Row] = [row for row in view.table("Columns") if "." not in row["Column"] and row["Type"] != "INT96"]
        for row in flat:
            name = row["Column"]
            query = f'select count(distinct "{name}"), count("{name}"), count(*) from read_parquet(?)'
            [(distinct, present, rows)] = db.execute(query, [str(path)]).fetchall()
            expect(row["Nulls"] in (None, rows - present), True, f"nulls of {name}: {row['Nulls']}")
            is_right = row["Cardinality"] is None or abs(row["Cardinality"] - 100 * distinct / present) <= 0.1
            expect(is_right, True, f"cardinality of {name}: {row['Cardinality']}% for {distinct} of {present}")

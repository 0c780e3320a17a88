"""Checks on files made here: reader verdicts, the size trial's settings, and compare."""

# mypy: disable-error-code="import-untyped,import-not-found"

import subprocess
import sys
from collections.abc import Callable, Iterator
from datetime import UTC, date, datetime, time
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
from driver import Check, Engine, expect

sys.path.append(str(Path(__file__).parent.parent / "readers"))
import measure

ROWS = 3000
MAYBE = {"may change type": "changes type", "may change values": "changes values", "may refuse": "refuses"}
Case = tuple[pa.Table, dict[str, Any]]  # Values, and writer options.


def column(make: Callable[[int], Any], kind: pa.DataType | None = None) -> pa.Array:
    return pa.array([None if row % 11 == 5 else make(row) for row in range(ROWS)], kind)


def ordinary() -> pa.Table:
    return pa.table({
        "id": pa.array(range(ROWS)),
        "name": column(lambda n: f"customer {n * 7 % 1000}"),
        "long": column(lambda n: "é" * 300 + str(n)),
        "price": column(lambda n: Decimal(n * 37 % 9000 - 50).scaleb(-2), pa.decimal128(9, 2)),
        "ratio": column(lambda n: n / 7),
        "flag": column(lambda n: n % 3 == 0),
        "day": column(lambda n: date.fromordinal(738_000 + n)),
        "at": column(lambda n: datetime.fromtimestamp(1.7e9 + n, UTC), pa.timestamp("us", "UTC")),
        "small": column(lambda n: n % 200, pa.uint8()),
        "tags": column(lambda n: [n, None, n + 1][: n % 4]),
        "point": column(lambda n: {"x": n, "y": str(n)}),
    })  # fmt: skip


def mixed_files() -> dict[str, Case]:
    numbers = pa.table({"a": column(lambda n: n * 3), "b": column(lambda n: n / 4), "c": column(str)})
    encodings = {"a": "DELTA_BINARY_PACKED", "b": "BYTE_STREAM_SPLIT", "c": "DELTA_BYTE_ARRAY"}
    fixed = numbers.append_column("d", column(lambda n: b"%05d" % n, pa.binary(5)))
    wide = column(lambda n: Decimal(f"{n + 1}{'1234567891' * 4}.01"), pa.decimal256(50, 2))
    clock = column(lambda n: time(1, 2, 3, 1000 * (n % 1000)), pa.time32("ms"))
    moments = column(lambda n: 1_700_000_000_123_456_789 + n, pa.timestamp("ns", "UTC"))
    return {
        "ordinary": (ordinary(), {"compression": "zstd", "write_page_index": True}),
        "encodings": (fixed, {"use_dictionary": False, "column_encoding": encodings | {"d": "BYTE_STREAM_SPLIT"},
                              "data_page_version": "2.0", "compression": "brotli"}),
        "types": (numbers.append_column("wide", wide).append_column("clock", clock).append_column("at", moments),
                  {"compression": "gzip"}),
        "names": (numbers.rename_columns(["id", "ID", "a b"]), {"compression": "lz4", "version": "1.0"}),
        "duplicates": (numbers.rename_columns(["x", "x", "y"]).append_column("half", numbers["b"].cast("float16")), {}),
    }  # fmt: skip


def check_verdicts(engine: Engine, path: Path, table: pa.Table, options: dict[str, Any]) -> None:
    pq.write_table(table, path, store_schema=False, **options)
    [view] = engine.ask(path, "Readers")
    rows = {row["Reader"].split()[0].lower(): row for row in view.table("Readers")}
    readers = {"pyarrow": measure.read_pyarrow, "duckdb": measure.read_duckdb, "polars": measure.read_polars}
    for name, read in readers.items():
        real, detail = measure.judge("mixed", table, read, path)
        allowed = {rows[name]["Verdict"], MAYBE.get(rows[name]["Depending on values"])}
        expect(real in allowed, True, f"{name} really {real} ({detail}), but the verdict is {rows[name]}")


def rewritten_files() -> dict[str, Case]:
    names = ["a.b", 'say "x"', "back\\", "new\nline", "größe 🙂", "@PLAN@", "", "#", "a b", "list", "'''"]
    ids = pa.array(range(ROWS))
    decimals = pa.table({
        f"d{digits}": column(lambda n: Decimal(n * 37).scaleb(-2), pa.decimal128(digits, 2)) for digits in (9, 18, 30)
    })  # fmt: skip
    nested = pa.table({
        "lists": column(lambda n: [[n, None], [], None][: n % 4]),
        "items": column(lambda n: [{"sku": f"s{n}", "n": n}] * (n % 3)),
        "map": column(lambda n: [(f"k{n}", n / 3)], pa.map_(pa.string(), pa.float64())),
        "nothing": pa.nulls(ROWS),
    })  # fmt: skip
    shared = pa.table([ids, column(str), column(float), column(lambda n: {"b": n})], ["x", "x", "a.b", "a"])
    hinted = pa.table({
        "kind": column("kind {}".format).dictionary_encode(), "wait": ids.cast("duration[s]"),
        "half": column(lambda n: n / 4).cast("float16"), "at": ids.cast("timestamp[s]"),
    })  # fmt: skip
    int96 = {"use_deprecated_int96_timestamps": True, "store_schema": False}
    return {
        "ordinary": (ordinary(), {"row_group_size": 1000, "write_page_index": True}),
        "awkward_names": (ordinary().rename_columns(names), {}),
        "shared_paths": (shared, {}),
        "nested": (nested, {}),
        "old_list_names": (nested, {"use_compliant_nested_type": False}),
        "decimals": (decimals, {}),
        "integer_decimals": (decimals, {"store_decimal_as_integer": True}),
        "int96_nanos": (pa.table({"at": column(lambda n: 10**18 + n, pa.timestamp("ns"))}), int96),
        "int96_far": (pa.table({"at": column(lambda n: 25 * 10**16 + n, pa.timestamp("us"))}), int96),
        "arrow_types": (hinted, {}),
    }  # fmt: skip


def check_settings(engine: Engine, path: Path, table: pa.Table, options: dict[str, Any]) -> None:
    pq.write_table(table, path, **options)
    [view] = engine.ask(path, "SizeTrial")
    script, target = path.with_suffix(".py"), path.with_suffix(".smaller")
    script.write_text(view.code("pyarrow"))
    done = subprocess.run([sys.executable, script, path, target], capture_output=True, check=False)
    expect((done.returncode, done.stderr[-280:]), (0, b""), "the script")
    unit = "us" if "far" in path.name else "ns"
    before, after = (pq.ParquetFile(file, coerce_int96_timestamp_unit=unit).read() for file in (path, target))
    expect(after.equals(before), True, "the values are kept")
    [chunks] = engine.ask(target, {"Chunks": 0})
    planned = sorted((row["Codec"], row["Encoding"]) for row in view.table("Estimated sizes"))
    expect(sorted(row["Codec"] for row in chunks.table("Column chunks")), [codec for codec, _ in planned], "codecs")


def check_writers_agree(engine: Engine, folder: Path) -> None:
    table, ours, theirs = ordinary(), folder / "pyarrow.parquet", folder / "duckdb.parquet"
    table = table.append_column("zero", column(lambda n: float(n % 2)))
    table = table.append_column("map", column(lambda n: [(f"k{n}", n)], pa.map_(pa.string(), pa.int32())))
    pq.write_table(table, ours, row_group_size=700)
    duckdb.connect(config={"autoinstall_known_extensions": False}).read_parquet(str(ours)).write_parquet(str(theirs))
    footers, rows = engine.ask(ours, "--compare", theirs)
    expect(footers.table("Meaning"), [], "differences of meaning")
    expect(bool(footers.table("Writer noise")), True, "writer noise")
    expect(list(rows.all("Verdict")), ["In rows 0 to 99 of 13 shared columns, no cell differs."], "rows")


def checks(engine: Engine, folder: Path) -> Iterator[Check]:
    for name, case in mixed_files().items():
        yield f"verdicts on {name}", partial(check_verdicts, engine, folder / f"mixed_{name}.parquet", *case)
    for name, case in rewritten_files().items():
        yield f"settings for {name}", partial(check_settings, engine, folder / f"rewrite_{name}.parquet", *case)
    yield "pyarrow against DuckDB", partial(check_writers_agree, engine, folder)

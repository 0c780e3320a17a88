"""Files that chance would seldom make: awkward names and types, and what a rewrite could lose."""

import json
from collections.abc import Callable
from datetime import UTC, date, datetime, time
from decimal import Decimal
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from feature_files import by_duckdb_v2, by_pandas, by_pyarrow

ROWS = 3000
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
        "indexed": (ordinary(), {"compression": "zstd", "write_page_index": True}),
        "encodings": (fixed, {"use_dictionary": False, "column_encoding": encodings | {"d": "BYTE_STREAM_SPLIT"},
                              "data_page_version": "2.0", "compression": "brotli"}),
        "types": (numbers.append_column("wide", wide).append_column("clock", clock).append_column("at", moments),
                  {"compression": "gzip"}),
        "names": (numbers.rename_columns(["id", "ID", "a b"]), {"compression": "lz4", "version": "1.0"}),
        "duplicates": (numbers.rename_columns(["x", "x", "y"]).append_column("half", numbers["b"].cast("float16")), {}),
    }  # fmt: skip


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
        "kind": column("kind {}".format).dictionary_encode(), "wait": ids.cast("duration[ms]"),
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


def with_entries(table: pa.Table, path: Path, entries: dict[str, str], **options: Any) -> None:
    with pq.ParquetWriter(path, table.schema, store_schema=False, **options) as writer:
        writer.write_table(table)
        writer.add_key_value_metadata(entries)


def fragile_files() -> dict[str, Case]:
    random, ids = np.random.default_rng(0), pa.table({"id": range(ROWS)})
    late = pa.array([None] * 9000 + [random.bytes(900).hex() for _ in range(18_000)])
    ranks = pa.DictionaryArray.from_arrays(pa.array([2, 0] * ROWS, pa.int8()), ["S", "M", "L", "XL"], ordered=True)
    rising = pa.array([Decimal(int(cents)).scaleb(-2) for cents in random.integers(0, 3, ROWS).cumsum()], pa.decimal128(18, 2))
    moment = pa.array([1_700_000_000_000_000], pa.timestamp("us", "UTC"))
    entries = {"made by": "a test", "geo": json.dumps({"version": "1.1.0", "primary_column": "p", "columns": {}})}
    spark = {"org.apache.spark.version": "3.5.1", "org.apache.spark.legacyINT96": ""}
    int96 = {"use_deprecated_int96_timestamps": True}
    return {
        "late_texts": (pa.table({"text": late}), {}),
        "footer_entries": (ids, {"by": with_entries, "entries": entries}),
        "ordered_categories": (pa.table({"size": ranks}), {"by": by_pandas}),
        "utc_time": (pa.table({"t": column(lambda n: n, pa.time64("us"))}), {"write_time_adjusted_to_utc": True}),
        "checksums_and_order": (ids, {"write_page_checksum": True, "sorting_columns": [pq.SortingColumn(0)]}),
        "legacy_int96": (pa.table({"at": [datetime.fromisoformat("1200-03-04")]}), {"by": with_entries, "entries": spark} | int96),
        "int96_beside_nan": (pa.table({"s": [{"at": moment[0].as_py(), "x": np.nan}]}), {"by": by_pyarrow} | int96),
        "rising_decimals": (pa.table({"price": rising}), {}),
        "pandas_nulls": (pa.table({"none": [None], "at": moment}), {"by": by_pandas}),
        "pandas_offset": (pa.table({"at": moment.cast(pa.timestamp("us", "+09:30"))}), {"by": by_pandas}),
        "wide_deltas": (pa.table({"n": pa.array([2**31 - 1, -(2**31), 2**31 - 2, 0], pa.int32())}), {"by": by_duckdb_v2}),
    }  # fmt: skip


def all_cases() -> dict[str, Case]:
    bare = {name: (table, options | {"store_schema": False}) for name, (table, options) in mixed_files().items()}
    return bare | rewritten_files() | fragile_files()


def write(name: str, folder: Path) -> tuple[Path, pa.Table, str]:
    """As `writers.write`."""
    (table, options), path = all_cases()[name], folder / f"{name}.parquet"
    writer = options.pop("by", pq.write_table)
    writer(table, path, **options)
    return path, table, "a fixed case"

"""Writes a Parquet file again with other encodings and codecs: python rewrite.py SOURCE TARGET

It needs pyarrow 27. It never overwrites a file, and removes its output unless that equals the source.
"""

import json
import os
import sys
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

# Each stored column in schema order: encoding, codec, whether it has statistics, and its bloom filter's capacity.
PLAN: list[tuple[str, str, bool, int]] = []
OPTIONS: dict[str, Any] = {}
ZSTD_LEVEL = 0


def read(path: str, int96_unit: str) -> pq.ParquetFile:
    return pq.ParquetFile(path, page_checksum_verification=True, coerce_int96_timestamp_unit=int96_unit)


def writer_options(source: pq.ParquetFile) -> dict[str, Any]:
    # The stored Arrow schema is copied with the other footer entries, and lists keep the names of their items.
    options = dict(OPTIONS, store_schema=False, use_compliant_nested_type=False, data_page_version="1.0")
    probe = pa.BufferOutputStream()
    pq.write_table(source.schema_arrow.empty_table(), probe, **options)
    paths = [column.path for column in pq.ParquetFile(pa.BufferReader(probe.getvalue())).schema]
    plan = dict(zip(paths, PLAN, strict=True))
    return options | {
        "use_dictionary": [path for path, column in plan.items() if column[0] == "RLE_DICTIONARY"],
        "column_encoding": {path: column[0] for path, column in plan.items() if column[0] != "RLE_DICTIONARY"},
        "compression": {path: column[1] for path, column in plan.items()},
        "compression_level": {path: ZSTD_LEVEL for path, column in plan.items() if column[1] == "ZSTD"},
        "write_statistics": [path for path, column in plan.items() if column[2]],
        "bloom_filter_options": {path: {"ndv": column[3], "fpp": 0.01} for path, column in plan.items() if column[3]},
        "sorting_columns": source.metadata.row_group(0).sorting_columns or None,
    }


def write(source: pq.ParquetFile, target: str) -> None:
    with pq.ParquetWriter(target, source.schema_arrow, **writer_options(source)) as writer:
        for index in range(source.num_row_groups):
            group = source.read_row_group(index)
            writer.write_table(group, row_group_size=max(group.num_rows, 1))
        writer.add_key_value_metadata(source.metadata.metadata or {})


def meaning(column: pq.ColumnSchema) -> object:
    """Without what differs between two spellings of one type."""
    logical = json.loads(column.logical_type.to_json())
    kept = {key: value for key, value in logical.items() if "converted_type" not in key}
    if kept.get("isSigned") and f"INT{kept['bitWidth']}" == column.physical_type:
        kept = {"Type": "None"}
    physical = None if kept["Type"] in ("Decimal", "Null") else column.physical_type
    return kept, physical, column.max_definition_level, column.max_repetition_level


def footer(file: pq.ParquetFile) -> dict[str, object]:
    groups = [file.metadata.row_group(index) for index in range(file.num_row_groups)]
    return {
        "schema": file.schema_arrow,
        "column types": [meaning(column) for column in file.schema],
        "footer entries": file.metadata.metadata or {},
        "row groups": [(group.num_rows, group.sorting_columns) for group in groups],
    }


def values(file: pq.ParquetFile, group: int) -> pa.Buffer:
    """As bytes, in which NaN equals NaN and categories have an order."""
    written = pa.BufferOutputStream()
    categories = [field.name for field in file.schema_arrow if pa.types.is_dictionary(field.type)]
    pq.write_table(file.read_row_group(group), written, use_dictionary=categories, write_statistics=False,
                   store_schema=False, compression="lz4")  # fmt: skip
    return written.getvalue()


def difference(source: str, target: str, int96_unit: str) -> str | None:
    before, after = read(source, int96_unit), read(target, int96_unit)
    for (part, old), new in zip(footer(before).items(), footer(after).values(), strict=True):
        if old != new:
            return f"the {part}"
    for group in range(before.num_row_groups):
        if not values(before, group).equals(values(after, group)):
            return f"the values of row group {group}"
    return None


def main(source: str, target: str) -> None:
    # pyarrow holds INT96 in 64 bits: as microseconds for any year, or as nanoseconds for 1678 to 2261.
    units = ["us", "ns"] if OPTIONS["use_deprecated_int96_timestamps"] else ["ns"]
    with open(target, "xb"):
        pass
    try:
        for unit in units:
            write(read(source, unit), target)
            changed = next(filter(None, (difference(source, target, view) for view in units)), None)
            if not changed:
                return
        sys.exit(f"pyarrow changed {changed}, so {target} was removed.")
    except BaseException:
        os.remove(target)
        raise


if __name__ == "__main__":
    main(*(sys.argv[1:3] or ["input.parquet", "smaller.parquet"]))

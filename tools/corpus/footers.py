"""Holds a report's chunks and statistics against DuckDB's `parquet_metadata`."""

import re
import struct
from decimal import Decimal
from pathlib import Path
from typing import Any

import duckdb
from driver import Row, expect

FIGURES = [
    "row_group_num_rows", "path_in_schema", "type", "compression", "num_values", "index_page_offset",
    "dictionary_page_offset", "data_page_offset", "total_compressed_size", "total_uncompressed_size",
    "bloom_filter_offset", "bloom_filter_length",
]  # fmt: skip
NOT_FINITE = ("[NaN]", "[+Infinity]", "[-Infinity]")
FLOAT_FORMATS = {"FLOAT16": "e", "FLOAT": "f", "DOUBLE": "d"}


def duckdb_chunks(path: Path) -> list[Row] | None:
    """None where DuckDB does not open the file."""
    with duckdb.connect(config={"autoinstall_known_extensions": False, "threads": 1}) as db:
        try:
            cursor = db.execute("from parquet_metadata(?)", [str(path)])
            names = [column[0] for column in cursor.description]
            return [dict(zip(names, row, strict=True)) for row in cursor.fetchall()]
        except duckdb.Error:
            return None


def unescape(text: str) -> bytes:
    return re.sub(rb"\\x([0-9A-F]{2})", lambda found: bytes.fromhex(found[1].decode()), text.encode())


def canonical(value: Any, kind: str) -> object:
    """A bound without either tool's formatting."""
    text = str(value)
    if value is None:
        return None
    if kind in FLOAT_FORMATS:
        number = float(text.strip("[]"))
        return "NaN" if "nan" in text.lower() else struct.pack(FLOAT_FORMATS[kind], number)
    if kind == "INT96":
        text = re.sub(r"(\.\d{6})\d+", r"\1", text)  # DuckDB keeps microseconds.
    if kind.startswith(("TIME", "DATE", "INT96")):
        text = re.sub(r"(Z|\+00)$", "", text.replace("T", " ")).lstrip("+0")
        return re.sub(r"\.0+$|(\.\d*[1-9])0+$", r"\1", text)
    if (precision := re.match(r"DECIMAL\((\d+)", kind)) and int(precision[1]) > 38:
        return f"{float(text):.14e}"  # DuckDB rounds such decimals to doubles.
    if kind.startswith(("INT", "UINT", "DECIMAL")):
        return Decimal(text)
    return text.lower() if kind == "BOOLEAN" else unescape(text)


def check_chunks(report: dict[str, Any], theirs: list[Row]) -> None:
    def records(kind: str) -> list[Row]:
        return [record["attributes"] for record in report["content"] if record["type"] == kind]

    chunks, columns = records("column_chunk"), records("column")
    statistics = {(found["row_group_id"], found["column_id"]): found for found in records("statistics")}
    expect(len(chunks), len(theirs), "chunks")
    for ours, other in zip(chunks, theirs, strict=True):
        key = (other["row_group_id"], other["column_id"])
        expect((ours["row_group_id"], ours["column_id"]), key, "order")
        for name in FIGURES:
            expect(ours[name], other[name], f"{name} of {key}")
        # The format requires this field of every chunk. DuckDB hides it where the row group lacks its own.
        expect(other["file_offset"] in (None, ours["file_offset"]), True, f"file_offset of {key}")
        expect(ours["encodings"], other["encodings"], f"encodings of {key}")
        found, kind = statistics.get(key, {}), columns[key[1]]["type"]
        for name in ("null_count", "distinct_count"):
            expect(found.get(name), other[f"stats_{name}"], f"{name} of {key}")
        for end in ("min", "max"):
            bound = other[f"stats_{end}" if found.get("is_deprecated") else f"stats_{end}_value"]
            if bound is None and found.get(end) in NOT_FINITE and kind in FLOAT_FORMATS:
                continue  # These are stored like any other bound, but DuckDB does not show them.
            expect(canonical(found.get(end), kind), canonical(bound, kind), f"{end} of {key}, a {kind}")
            expect(found.get(f"{end}_is_exact"), other[f"{end}_is_exact"], f"{end}_is_exact of {key}")

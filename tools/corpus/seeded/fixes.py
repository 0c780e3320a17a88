"""Applies each finding's fix with pyarrow, keeping the other settings, and looks at the findings again."""

import re
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
from driver import Engine, Row, expect

CODECS = {"UNCOMPRESSED": "none", "LZ4_RAW": "lz4"}
OPPOSITES = [
    {"uncompressed", "codec_gains_nothing", "weak_codec"},
    {"tiny_row_groups", "giant_row_group"},
    {"dictionary_all_distinct", "dictionary_abandoned"},
]


def findings(engine: Engine, path: Path) -> list[Row]:
    [view] = engine.ask(path, "Findings")
    return view.table("Findings")


def columns_of(finding: Row) -> set[str]:
    return set(finding["Columns"].split(", "))


def present_settings(file: pq.ParquetFile) -> dict[str, Any]:
    group = file.metadata.row_group(0)
    chunks = {chunk.path_in_schema: chunk for chunk in map(group.column, range(group.num_columns))}
    return {
        "compression": {path: CODECS.get(chunk.compression, chunk.compression) for path, chunk in chunks.items()},
        "use_dictionary": [path for path, chunk in chunks.items() if "DICTIONARY" in "".join(chunk.encodings)],
        "write_statistics": [path for path, chunk in chunks.items() if chunk.is_stats_set],
        "write_page_index": any(chunk.has_offset_index for chunk in chunks.values()),
        "use_deprecated_int96_timestamps": any(chunk.physical_type == "INT96" for chunk in chunks.values()),
        "row_group_size": group.num_rows,
    }


def apply(finding: Row, source: Path, target: Path) -> None:
    """Goes by the words of the fix, so that a fix which says something else fails."""
    file, fix, columns = pq.ParquetFile(source), finding["Fix"], columns_of(finding)
    settings = present_settings(file)
    if "such as DuckDB" in fix:
        duckdb.connect(config={"autoinstall_known_extensions": False}).read_parquet(str(source)).write_parquet(str(target))
        return
    if rows := re.search(r"row_group_size=(\d+)", fix):
        settings["row_group_size"] = int(rows[1])
    elif "Turn the dictionary off" in fix:
        settings["use_dictionary"] = list(set(settings["use_dictionary"]) - columns)
    elif "Store these columns uncompressed" in fix:
        settings["compression"] |= dict.fromkeys(columns, "none")
    elif "with Zstandard" in fix:
        settings["compression"] |= dict.fromkeys(columns, "zstd")
    elif "Write statistics" in fix:
        settings["write_statistics"] = True
    elif "write_page_index=True" in fix:
        settings["write_page_index"] = True
    elif "Write INT64 timestamps" in fix:
        settings["use_deprecated_int96_timestamps"] = False
    else:
        expect("again with pyarrow" in fix, True, f"no way is known to apply {fix!r}")
    pq.write_table(file.read(), target, use_compliant_nested_type=False, **settings)


def check_fixes(engine: Engine, path: Path) -> None:
    try:
        pq.ParquetFile(path).read()
    except (OSError, pa.ArrowException):
        return
    before, target = findings(engine, path), path.with_suffix(".fixed")
    for finding in before:
        apply(finding, path, target)
        code = finding["Code"]
        related = next((codes for codes in OPPOSITES if code in codes), {code})
        for later in findings(engine, target):
            is_same_place = bool(columns_of(later) & columns_of(finding))
            expect(later["Code"] in related and is_same_place, False, f"after the fix for {code}: {later}")

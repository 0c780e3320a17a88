"""Checks that every corpus file gets: its report, its views, its pages and Verify."""

# mypy: disable-error-code="import-untyped,import-not-found"

import json
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from driver import Check, Engine, expect
from footers import check_chunks, duckdb_chunks
from jsonschema import Draft202012Validator

SCHEMA = json.loads((Path(__file__).parents[2] / "docs/report.schema.json").read_text())
VALIDATOR = Draft202012Validator(SCHEMA)
COUNT_NAMES = {"column": "leaf_column", "row": "row_record"}
WHOLE_FILE = ["Findings", "Schema", "RowGroups", "Metadata", "Distribution", "Columns", "LayoutTotals", "Footer"]
# Files that Verify must fault, with words from the fault.
FAULTY = {
    "bad_flipped_bit.parquet": "checksum",
    "datapage_v1-corrupt-checksum.parquet": "checksum",
    "rle-dict-uncompressed-corrupt-checksum.parquet": "checksum",
    "repeated_no_annotation.parquet": "counts 0 rows",
    "text_invalid_utf8.parquet": "UTF-8",
    # Their column indexes mark the pages of required columns as holding only nulls.
    "datapage_v1-snappy-compressed-checksum.parquet": "count of present values is 0",
    "datapage_v1-uncompressed-checksum.parquet": "count of present values is 0",
}
# Files with pages that are encrypted or over the budget.
UNCHECKABLE = {
    "encrypt_columns_plaintext_footer.parquet.encrypted",
    "large_string_map.brotli.parquet",
    "page_over_budget.parquet",
}


def check_report(report: dict[str, Any]) -> None:
    VALIDATOR.validate(report)
    document, records = report["document"], report["content"]
    counts = Counter(record["type"] for record in records)
    for kind in SCHEMA["$defs"]["record_type"]["enum"]:
        expect(document[f"{COUNT_NAMES.get(kind, kind)}_count"], counts[kind], f"count of {kind}")
    expect([record["order"] for record in records], list(range(1, document["record_count"] + 1)), "order")
    expect(document["is_partial"], document["completeness"] != "full", "is_partial")
    depths: dict[str | None, int] = {None: -1}
    for record in records:
        expect(record["id"] in depths, False, f"{record['id']} is repeated")
        expect(record["depth"], depths[record["parent_id"]] + 1, f"depth of {record['id']}")
        depths[record["id"]] = record["depth"]


def check_views(engine: Engine, path: Path, document: dict[str, Any]) -> None:
    leaves, groups = range(document["leaf_column_count"]), range(document["row_group_count"])
    questions: list[object] = [*WHOLE_FILE, "Readers", "SizeTrial", {"Chunks": None}, {"Cell": [0, 0]}]
    questions += [{"Entry": entry} for entry in range(document["key_value_metadata_count"])]
    for leaf in leaves:
        questions += [{"Column": leaf}, {"Probe": [leaf, "1"]}]
        questions += [{kind: [group, leaf]} for kind in ("Chunk", "Dictionary") for group in groups[:3]]
        for operator, values in (("IsNull", []), ("Equal", ["1"])):
            questions.append({"Skipping": [{"leaf": leaf, "operator": operator, "values": values}]})
    is_sound = path.name not in FAULTY and path.name not in UNCHECKABLE
    for question, view in zip(questions, engine.ask(path, *questions), strict=True):
        for kind, sentence in view.all("Failure"):
            is_expected = kind == "invalid" or not is_sound or "ARROW:schema" in sentence
            expect(is_expected, True, f"{question} gives {kind}: {sentence}")
        if question == "LayoutTotals":
            expect(sum(row["Bytes"] for row in view.table("Layout totals")), path.stat().st_size, "layout")


def check_verify(engine: Engine, path: Path) -> None:
    """Verify walks every page header, and holds its place, size and rows against the offset index."""
    [view] = engine.ask(path, "Verify")
    faults = [row["Fault"] for row in view.table("Faults")]
    if words := FAULTY.get(path.name):
        expect(any(words in fault for fault in faults), True, f"{words!r} in {faults}")
    else:
        expect(faults, [], "faults")
        expect(bool(view.table("Not checked")), path.name in UNCHECKABLE, f"unchecked: {view.table('Not checked')}")
    expect([fault for fault in faults if "offset index" in fault], [], "pages against the offset index")


def check_file(engine: Engine, path: Path) -> None:
    first, second = (engine.run("report", path, "--rows", 0, 3) for _ in range(2))
    theirs = duckdb_chunks(path)
    if first.returncode != 0:
        expect(first.returncode, 1, f"exit code, with {first.stderr!r}")
        expect(theirs is None, True, f"DuckDB opens it, but the engine says {first.stderr!r}")
        return
    expect(first.stdout, second.stdout, "second report")
    report = json.loads(first.stdout)
    check_report(report)
    if theirs is not None:
        check_chunks(report, theirs)
    check_views(engine, path, report["document"])
    check_verify(engine, path)


def checks(engine: Engine, corpus: Path) -> Iterator[Check]:
    for path in sorted(corpus.glob("*/*")):
        if path.suffix not in (".json", ".pyc"):
            yield str(path.relative_to(corpus)), partial(check_file, engine, path)

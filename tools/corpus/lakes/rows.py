"""Random rows for tables, and holding ours against another reader's."""

import json
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from driver import Engine, Row, expect

# These need escapes in a path or a URI.
LABELS = ["a", "b c", "é/ü", "50%", "x=y", "1+1", None]
SCHEMA = pa.schema(
    {
        "id": pa.int64(),
        "label": pa.string(),
        "day": pa.date32(),
        "small": pa.int32(),
        "ratio": pa.float32(),
        "price": pa.decimal128(9, 2),
        "at": pa.timestamp("us", "UTC"),
        "flag": pa.bool_(),
        "tags": pa.list_(pa.string()),
        "place": pa.struct({"x": pa.int32(), "stops": pa.list_(pa.struct({"n": pa.int64()}))}),
        "notes": pa.map_(pa.string(), pa.int64()),
    }
)
PARTITIONS = [[], ["label"], ["day", "small"], ["flag"], ["price"], ["at"]]


def random_value(random: np.random.Generator, kind: pa.DataType) -> Any:
    number = int(random.integers(4))
    if random.random() < 0.15:
        return None
    if pa.types.is_struct(kind):
        return {field.name: random_value(random, field.type) for field in kind}
    if pa.types.is_map(kind):
        return [(f"k{key}", random_value(random, kind.item_type)) for key in range(number)]
    if pa.types.is_list(kind) or pa.types.is_large_list(kind):
        return [random_value(random, kind.value_type) for _ in range(number)]
    values = [
        (pa.types.is_integer, number - 1),
        (pa.types.is_floating, number / 4),
        (pa.types.is_boolean, number > 1),
        (pa.types.is_decimal, Decimal(number * 125 + 5).scaleb(-2)),
        (pa.types.is_date, date(2027, 1, 1) + timedelta(number)),
        (pa.types.is_timestamp, datetime(2027, 1, 1, tzinfo=UTC) + timedelta(hours=7 * number, milliseconds=number)),
    ]
    return next((value for fits, value in values if fits(kind)), LABELS[random.integers(len(LABELS))])


def random_rows(random: np.random.Generator, schema: pa.Schema, ids: range) -> pa.Table:
    """The first column is the id."""
    rows = [{field.name: random_value(random, field.type) for field in schema} | {schema[0].name: id} for id in ids]
    return pa.Table.from_pylist(rows, schema)


def spelled(value: Any, kind: pa.DataType) -> Any:
    """As `rows` prints it."""
    if value is None:
        return None
    if pa.types.is_struct(kind):
        return {field.name: spelled(value[field.name], field.type) for field in kind}
    if pa.types.is_map(kind):
        return [{"key": key, "value": spelled(item, kind.item_type)} for key, item in value]
    if isinstance(value, list):
        return [spelled(item, kind.value_type) for item in value]
    if pa.types.is_timestamp(kind):
        digits = {"ms": "milliseconds", "us": "microseconds"}[kind.unit]
        return value.astimezone(UTC).replace(tzinfo=None).isoformat(timespec=digits) + "Z"
    return str(value) if pa.types.is_int64(kind) or isinstance(value, Decimal | date) else value


def spelled_rows(table: pa.Table) -> list[Row]:
    return [spelled(row, pa.struct(table.schema)) for row in table.to_pylist()]


def our_rows(engine: Engine, folder: Path, *options: object) -> list[Row]:
    done = engine.run("rows", folder, 0, 1000, *options)
    expect((done.returncode, done.stderr), (0, b""), f"rows {options}")
    return list(json.loads(done.stdout))


def expect_rows(got: list[Row], wanted: list[Row], what: str) -> None:
    """In any order."""
    ours, theirs = (sorted(map(json.dumps, rows)) for rows in [got, wanted])
    expect(sorted(set(ours) - set(theirs))[:1], sorted(set(theirs) - set(ours))[:1], what)
    expect(ours, theirs, what)


def check_rows(engine: Engine, folder: Path, table: pa.Table, *options: object) -> None:
    """All rows, those that each kind of column lets through, and an order."""
    wanted = spelled_rows(table)
    expect_rows(our_rows(engine, folder, *options), wanted, f"all rows {options}")
    flat = [field.name for field in table.schema if not pa.types.is_nested(field.type)]
    for index, name in enumerate(flat if wanted else []):
        value = wanted[index % len(wanted)][name]
        condition = ["is null"] if value is None else ["=", value]
        found = our_rows(engine, folder, "--where", name, *condition, *options)
        expect_rows(found, [row for row in wanted if row[name] == value], f"{name} {condition} {options}")
    ids = [row[flat[0]] for row in our_rows(engine, folder, "--sort", flat[0], "--descending", *options)]
    expect(ids, sorted((row[flat[0]] for row in wanted), key=int, reverse=True), "the order")

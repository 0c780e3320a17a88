"""Holds filters, orders and profiles against DuckDB, on each top-level column that is not nested."""

# mypy: disable-error-code="import-untyped,import-not-found"

import json
import math
import random
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import duckdb
import pyarrow.parquet as pq
from driver import Check, Engine, Row, expect

COLUMNS_PER_FILE = 6
ROWS_COMPARED = 4
OPERATORS = ["=", "!=", "<", "<=", ">", ">="]
# The format gives the first three no order, and DuckDB cuts an instant in nanoseconds to microseconds.
OTHER_MEANING = ("INTERVAL", "GEOMETRY", "VARIANT", "TIMESTAMP WITH TIME ZONE")


@dataclass
class Subject:
    engine: Engine
    path: Path
    database: Any

    def rows(self, *arguments: object) -> list[Row]:
        done = self.engine.run("rows", self.path, *arguments)
        expect((done.returncode, done.stderr), (0, b""), f"rows {arguments}")
        return list(json.loads(done.stdout))

    def one(self, query: str) -> Any:
        return self.database.execute(query).fetchone()

    def expect_listing(self, options: list[str], where: str, order: str, dice: random.Random) -> None:
        """The same rows at some window, and none beyond the last."""
        query = f"select file_row_number from t where {where} order by {order} file_row_number"
        positions = [position for (position,) in self.database.execute(query).fetchall()]
        start = dice.choice([dice.randint(0, len(positions)), max(0, len(positions) - 2)])
        wanted = [self.rows(position, 1)[0] for position in positions[start : start + ROWS_COMPARED]]
        expect(self.rows(start, ROWS_COMPARED, *options), wanted, f"from {start} of {options}")

    def check_listings(self, name: str, kind: str, dice: random.Random) -> None:
        column = sql_name(name)
        self.expect_listing(["--sort", name], "true", f"{column} nulls last,", dice)
        present = self.database.execute(f"select file_row_number from t where {column} is not null").fetchall()
        if not present:
            return
        [row] = dice.choice(present)
        value = self.rows(row, 1)[0][name]
        typed = value if isinstance(value, str) else json.dumps(value)
        if "\0" in typed or len(typed) > 10_000:
            return
        operator = dice.choice(OPERATORS)
        where = f"{column} {operator} (select {column} from t where file_row_number = {row})"
        options = ["--where", name, operator, typed, "--sort", name, "--descending"]
        self.expect_listing(options, where, f"{column} desc nulls last,", dice)
        if kind == "VARCHAR":
            part = typed[1:3]
            where = f"contains({column}, '{part.replace(chr(39), chr(39) * 2)}')"
            self.expect_listing(["--where", name, "contains", part], where, "", dice)

    def check_profile(self, name: str, profile: Row) -> None:
        column = sql_name(name)
        nulls, distinct = self.one(f"select count(*) - count({column}), count(distinct {column}) from t")
        expect(profile["nulls"], nulls, f"nulls of {name}")
        tolerance = 0 if profile["distinct_is_exact"] else 0.02
        expect(math.isclose(profile["distinct"], distinct, rel_tol=tolerance), True, f"{distinct} distinct of {name}")
        groups = f"select count(*) n, min(file_row_number) from t where {column} is not null group by {column}"
        commonest = self.database.execute(f"{groups} order by n desc, {column} limit {len(profile['top'])}").fetchall()
        expect([top["count"] for top in profile["top"]], [count for count, _ in commonest], f"counts of {name}")
        for top, (_, row) in zip(profile["top"][:2], commonest, strict=False):
            expect(top["value"], self.rows(row, 1)[0][name], f"a common value of {name}")
        if profile["mean"] is not None:
            number = f"{column}::double"
            mean, largest = self.one(f"select favg({number}), max(abs({number})) from t where not isnan({number})")
            expect(math.isclose(profile["mean"], mean, abs_tol=largest * 1e-12), True, f"the mean {mean} of {name}")


def sql_name(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def load(engine: Engine, path: Path) -> Subject | None:
    """`None` for a file that DuckDB or pyarrow refuses, or that has a column which the engine refuses."""
    database = duckdb.connect(config={"autoinstall_known_extensions": False, "threads": 1})
    try:
        pq.ParquetFile(path)
        database.execute("create table t as from read_parquet(?, file_row_number = true)", [str(path)])
    except (duckdb.Error, OSError, ValueError):
        return None
    return Subject(engine, path, database) if engine.run("rows", path, 0, 1000).returncode == 0 else None


def check_file(subject: Subject) -> None:
    done = subject.engine.run("profile", subject.path)
    expect((done.returncode, done.stderr), (0, b""), "profile")
    profiles = {profile["path"]: profile for profile in json.loads(done.stdout)}
    stored = pq.ParquetFile(subject.path).schema
    flat = [column for column in stored if column.max_repetition_level == 0 and column.path == column.name]
    # DuckDB holds an INT96 in microseconds, and orders a type that the format does not know.
    names = {
        column.name for column in flat if column.physical_type != "INT96" and column.logical_type.type != "UNDEFINED"
    }
    kinds = {name: kind for name, kind, *_ in subject.database.execute("describe t").fetchall() if name in names}
    columns = [(name, kind) for name, kind in kinds.items() if not kind.startswith(OTHER_MEANING)]
    dice = random.Random(subject.path.name)
    for name, kind in dice.sample(columns, min(len(columns), COLUMNS_PER_FILE)):
        subject.check_profile(name, profiles[name])
        subject.check_listings(name, kind, dice)


def checks(engine: Engine, corpus: Path) -> Iterator[Check]:
    for path in sorted(corpus.glob("*/*.parquet")):
        if subject := load(engine, path):
            yield f"questions about {path.name}", partial(check_file, subject)

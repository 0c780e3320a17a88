"""Random edits to random files, against DuckDB."""

import json
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from driver import Engine, expect
from seeded.tables import random_table


def edited(random: np.random.Generator, table: pa.Table) -> pa.Table:
    """With some rows removed, some values taken from other rows, some rows added, and in another order."""
    rows = len(table)
    share = random.choice([0, 0.001, 0.05, 0.9])
    columns = [table["id"]]
    for column in table.columns[1:]:
        columns.append(column.take(np.where(random.random(rows) < share, random.integers(rows, size=rows), np.arange(rows))))
    changed = pa.table(columns, table.schema).filter(random.random(rows) >= share / 3)
    added = table.filter(random.random(rows) < share / 3)
    added = added.set_column(0, "id", pa.array(np.arange(len(added)) + rows))
    both = pa.concat_tables([changed, added])
    return both.take(random.permutation(len(both))) if random.random() < 0.7 else both


def check(engine: Engine, random: np.random.Generator, folder: Path) -> None:
    table = random_table(random, {"nothing", "duration"})
    table = table.add_column(0, "id", pa.array(random.permutation(len(table))))
    paths = [folder / "old.parquet", folder / "new.parquet"]
    pq.write_table(table, paths[0])
    pq.write_table(edited(random, table), paths[1], compression="zstd", use_dictionary=False, row_group_size=7000)
    database = duckdb.connect()
    for name, path in zip(["old", "new"], paths, strict=True):
        database.read_parquet(str(path)).create_view(name)

    def count(query: str) -> int:
        return len(database.sql(query))

    def ours(*options: str) -> dict:
        done = engine.run("diff", *paths, *options)
        expect((done.returncode, done.stderr), (0, b""), "diff")
        return json.loads(done.stdout)

    names = ["added", "removed", "changed", "same"]
    by_content = [count("from new except all from old"), count("from old except all from new"), 0, count("from old intersect all from new")]
    expect([ours()[name] for name in names], by_content, "without a key")

    differs = {name: f"old.{name} is distinct from new.{name}" for name in table.column_names}
    pairs = "from old join new using (id) where"
    changed = " or ".join(differs.values())
    by_key = [count("from new anti join old using (id)"), count("from old anti join new using (id)")]
    by_key += [count(f"{pairs} {changed}"), count(f"{pairs} not ({changed})")]
    found = ours("--key", "id")
    expect([found[name] for name in names], by_key, "by key")
    expect(dict(found["changes"]), {name: count(f"{pairs} {test}") for name, test in differs.items()}, "changes by column")

    listed = [row for row in ours("--key", "id", "--rows") if row["difference"] == "changed"]
    numbered = "from read_parquet($1, file_row_number=true) old join read_parquet($2, file_row_number=true) new using (id)"
    query = f"select id::text, old.file_row_number::text, new.file_row_number::text {numbered} where {changed} order by old.file_row_number"
    wanted = database.execute(query, list(map(str, paths))).fetchall()
    expect([(row["id"], row["row (old)"], row["row (new)"]) for row in listed], wanted, "the changed rows")
    for row in listed[:3]:
        for path, side in zip(paths, ["old", "new"], strict=True):
            [stored] = json.loads(engine.run("rows", path, row[f"row ({side})"], 1).stdout)
            expect({name: row.get(f"{name} ({side})", row.get(name)) for name in stored}, stored, f"the {side} values")

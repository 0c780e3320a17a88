"""Builds seeded tables and differences, and checks our rows against other readers: `check_tables.py EXAMPLES_DIR FIRST END`.

EXAMPLES_DIR has the built `rows` and `diff` examples. The seeds run from FIRST to before END.
"""

import sys
import tempfile
import warnings
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from crosscheck import failure
from driver import Engine
from lakes import delta, differences, folders, iceberg, iceberg_deletes

CHECKS = {
    "Delta": delta.check,
    "Iceberg": iceberg.check,
    "Iceberg deletes": iceberg_deletes.check,
    "folder": folders.check,
    "differences": differences.check,
}


def check_seed(engine: Engine, case: tuple[str, int]) -> str | None:
    warnings.simplefilter("ignore")
    name, seed = case
    with tempfile.TemporaryDirectory() as folder:
        return failure((f"{name} of seed {seed}", partial(CHECKS[name], engine, np.random.default_rng(seed), Path(folder))))


def main(examples: Path, seeds: range) -> int:
    cases = [(name, seed) for seed in seeds for name in CHECKS]
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        failures = [text for text in pool.map(partial(check_seed, Engine(examples.resolve())), cases) if text]
    print(*failures, f"tables: {len(cases) - len(failures)} passed, {len(failures)} failed", sep="\n")
    return 1 if failures else 0


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    sys.exit(main(Path(sys.argv[1]), range(int(sys.argv[2]), int(sys.argv[3]))))

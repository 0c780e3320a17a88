"""Runs checks on a range of seeds, each in a folder of its own."""

import sys
import tempfile
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from crosscheck import failure
from driver import Engine

SeededCheck = Callable[[Engine, np.random.Generator, Path], None]


def check_seed(engine: Engine, case: tuple[str, SeededCheck, int]) -> str | None:
    warnings.simplefilter("ignore")
    name, check, seed = case
    with tempfile.TemporaryDirectory() as folder:
        return failure((f"{name} of seed {seed}", partial(check, engine, np.random.default_rng(seed), Path(folder))))


def run_seeds(title: str, checks: dict[str, SeededCheck], arguments: list[str], usage: str | None) -> None:
    """The arguments are the folder of the built examples, the first seed, and the one after the last."""
    if len(arguments) != 3:
        sys.exit(usage)
    engine = Engine(Path(arguments[0]).resolve())
    cases = [(name, check, seed) for seed in range(*map(int, arguments[1:])) for name, check in checks.items()]
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        failures = [text for text in pool.map(partial(check_seed, engine), cases) if text]
    print(*failures, f"{title}: {len(cases) - len(failures)} passed, {len(failures)} failed", sep="\n")
    sys.exit(1 if failures else 0)

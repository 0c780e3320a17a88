"""Writes seeded files with real writers, and checks every answer about each: `check_seeded.py EXAMPLES_DIR FIRST END`.

EXAMPLES_DIR has the built `ask` and `report` examples. The seeds run from FIRST to before END,
and the fixed cases come before seed 0.
"""

import os
import sys
import tempfile
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

sys.path.append(str(Path(__file__).parent.parent / "readers"))
from crosscheck import failure
from driver import Engine
from seeded import answers, cases, fixes, writers


def check_seed(engine: Engine, seed: int | str) -> list[str]:
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as folder:
        path, written, description = cases.write(seed, Path(folder)) if isinstance(seed, str) else writers.write(seed, Path(folder))
        table = answers.content(path, written)
        real = answers.real_verdicts(path, table)
        checks = {
            "verdicts": partial(answers.check_verdicts, engine, path, real),
            "scripts": partial(answers.check_scripts, engine, path, table, real),
        }
        # The fixed cases have names and types that DuckDB changes, and findings that pyarrow cannot mend.
        if isinstance(seed, int):
            checks["fixes"] = partial(fixes.check_fixes, engine, path)
            checks["figures"] = partial(answers.check_figures, engine, path, real["duckdb"][0] == "refuses")
        failures = (failure((f"{name} of seed {seed}, {description}", check)) for name, check in checks.items())
        return [text for text in failures if text]


def main(examples: Path, numbers: range) -> int:
    seeds = [*(cases.all_cases() if numbers.start == 0 else ()), *numbers]
    os.environ["TZ"] = "UTC"
    time.tzset()
    failed = 0
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        for failures in pool.map(partial(check_seed, Engine(examples.resolve())), seeds):
            failed += bool(failures)
            for text in failures:
                print(text, flush=True)
    print(f"seeded: {len(seeds) - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    sys.exit(main(Path(sys.argv[1]), range(int(sys.argv[2]), int(sys.argv[3]))))

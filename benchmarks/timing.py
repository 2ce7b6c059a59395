"""What the benchmarks share: a fair clock, and tables."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence


def on_one_thread(module: str, **settings: str) -> None:
    """Libraries read their settings when imported, so a process that lacks them starts again."""
    settings["OMP_NUM_THREADS"] = "1"
    if not settings.items() <= os.environ.items():
        command = [sys.executable, "-m", module, *sys.argv[1:]]
        sys.exit(subprocess.call(command, env=os.environ | settings))


def best_seconds(*contenders: Callable[[], object], rounds: int = 7) -> list[float]:
    """Each one's best time. They take turns, after a warm-up, so that they share any noise."""
    best = [float("inf")] * len(contenders)
    for round_ in range(rounds + 1):
        for i, contender in enumerate(contenders):
            start = time.perf_counter()
            contender()
            if round_:
                best[i] = min(best[i], time.perf_counter() - start)
    return best


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = (header, ["---"] * len(header), *rows)
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(markdown_table(header, rows), flush=True)

"""Spreading kernels, which release the GIL, over the cores. Threads last only as long as a call."""

import multiprocessing
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice
from typing import TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")
# Below this, starting threads costs more than it saves.
PARALLEL_TOKENS = 20_000
# Building Docs holds the GIL, and cannot feed more threads than this.
MOST_THREADS = 8


def thread_count() -> int:
    """OMP_NUM_THREADS, or else the usable cores, or one in a worker of `n_process`."""
    wanted = os.environ.get("OMP_NUM_THREADS", "")
    if wanted.isdecimal():
        return max(1, int(wanted))
    if multiprocessing.parent_process():
        return 1
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, MOST_THREADS)


def run_each(work: Callable[[Job], Result], jobs: Sequence[Job], n_tokens: int) -> list[Result]:
    return list(in_order(work, jobs) if n_tokens >= PARALLEL_TOKENS else map(work, jobs))


def in_order(work: Callable[[Job], Result], jobs: Iterable[Job]) -> Iterator[Result]:
    """Like `map`, on threads. `jobs` is read on the calling thread, only a few ahead."""
    n_threads, jobs = thread_count(), iter(jobs)
    head = list(islice(jobs, 2 if n_threads > 1 else 0))
    if len(head) < 2:
        yield from map(work, chain(head, jobs))
        return
    with ThreadPoolExecutor(n_threads) as pool:
        running: deque[Future[Result]] = deque(pool.submit(work, job) for job in head)
        head.clear()
        for job in jobs:
            running.append(pool.submit(work, job))
            if len(running) > n_threads + 1:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


def result_or_error(work: Callable[[], Result]) -> Result | Exception:
    try:
        return work()
    except Exception as error:  # The caller decides what becomes of the job.
        return error

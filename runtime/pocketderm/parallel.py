"""Work on a stream of photos, on every core, with the answers in order and memory flat."""

import collections
import itertools
import os
from collections.abc import Callable, Generator, Iterable
from typing import TypeVar

Item = TypeVar("Item")
Answer = TypeVar("Answer")

_MAX_WORKERS = 8  # each may hold a decoded original
_AHEAD = 4  # items under way for each worker, so that one slow photo doesn't idle the others


def default_workers() -> int:
    """The cores that this process may use, where the system says."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MAX_WORKERS)


def in_order(
    work: Callable[[Item], Answer], items: Iterable[Item], workers: int | None = None
) -> Generator[Answer, None, None]:
    """As `map`, on threads. Unlike `Executor.map`, it takes only a few items ahead."""
    from concurrent.futures import ThreadPoolExecutor  # it would slow every `import pocketderm`

    workers = default_workers() if workers is None else workers
    pool = ThreadPoolExecutor(workers)
    try:
        submitted = (pool.submit(work, item) for item in items)
        pending = collections.deque(itertools.islice(submitted, _AHEAD * workers))
        while pending:
            yield pending.popleft().result()
            pending.extend(itertools.islice(submitted, 1))
    finally:
        pool.shutdown(cancel_futures=True)

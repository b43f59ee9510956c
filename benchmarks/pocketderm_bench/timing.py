"""Timing several things so that a noisy machine treats them alike."""

import random
import time
from collections.abc import Callable, Mapping

import numpy as np


def interleaved(
    calls: Mapping[str, Callable[[], object]], runs: int, warm_up: int = 2
) -> dict[str, dict[str, float]]:
    """Median and 95th percentile, in ms. Each round makes every call once, in a new order."""
    times: dict[str, list[float]] = {name: [] for name in calls}
    shuffler = random.Random(0)
    for _ in range(warm_up + runs):
        for name in shuffler.sample(list(calls), len(calls)):
            start = time.perf_counter()
            calls[name]()
            times[name].append((time.perf_counter() - start) * 1e3)
    return {
        name: {
            "median": float(np.median(ms[warm_up:])),
            "p95": float(np.percentile(ms[warm_up:], 95)),
        }
        for name, ms in times.items()
    }

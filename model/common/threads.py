"""Worker threads that never garbage-collect the main thread's Qt objects, which crashes QGIS."""

from __future__ import annotations

import gc
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import copy_context
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
_CORE_COUNT = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
# More threads would contend for the GIL, and each adds to peak memory.
WORKER_COUNT = min(_CORE_COUNT or 1, 4)


def is_main_thread() -> bool:
    return threading.get_ident() == threading.main_thread().ident


def _freeze_before_worker_gc(phase: str, info: dict[str, int]) -> None:
    """Freeze all objects before a worker thread's collection; unfreeze for the main thread's."""
    if phase != "start":
        return
    if is_main_thread():
        gc.unfreeze()
    else:
        gc.freeze()


@contextmanager
def suspend_worker_gc() -> Iterator[None]:
    """Prevent garbage collection from destroying Qt objects in worker threads."""
    gc.callbacks.append(_freeze_before_worker_gc)  # one entry per active context
    try:
        yield
    finally:
        if not is_main_thread():
            gc.freeze()  # unfreezing moves objects to the oldest generation, deferring collection
        gc.callbacks.remove(_freeze_before_worker_gc)
        gc.unfreeze()


def map_in_threads(function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """Apply `function`, which should release the GIL, to `items` in a thread pool.

    The first exception propagates after all threads have been joined.
    """
    if len(items) < 2:
        return list(map(function, items))
    context = copy_context()  # propagates the caller's parameter labels
    with suspend_worker_gc(), ThreadPoolExecutor(WORKER_COUNT) as pool:
        return list(pool.map(lambda item: context.copy().run(function, item), items))

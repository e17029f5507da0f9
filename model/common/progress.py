"""Host-independent progress reporting and cancellation."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from typing import Any, TypeVar, cast

from numpy.typing import NDArray

Result = TypeVar("Result")
_Items = TypeVar("_Items", bound=Sequence[Any] | NDArray[Any])
PROGRESS_BATCH_SIZE = 4096  # rows processed between two progress reports


class CancelledError(Exception):
    """The user cancelled the operation."""


@dataclass(frozen=True)
class Progress:
    """The host's callbacks for progress, cancellation and logging."""

    on_progress: Callable[[float], None] = lambda fraction: None
    is_cancelled: Callable[[], bool] = lambda: False
    log_info: Callable[[str], None] = lambda message: None

    def check_cancelled(self) -> None:
        """Raise CancelledError if the user has cancelled."""
        if self.is_cancelled():
            raise CancelledError

    def report_fraction(self, fraction: float) -> None:
        """Report the completed `fraction`, 0 to 1, and check for cancellation."""
        self.on_progress(fraction)
        self.check_cancelled()

    def iter_batches(self, items: _Items, size: int = PROGRESS_BATCH_SIZE) -> Iterator[_Items]:
        """Yield consecutive slices of `size` of `items`, and report the progress after each."""
        self.check_cancelled()
        for start in range(0, len(items), size):
            yield cast(_Items, items[start : start + size])
            self.report_fraction(min(start + size, len(items)) / len(items))

    def run_cancellable(
        self, function: Callable[[], Result], abort: Callable[[], object] | None = None
    ) -> Result:
        """Run the blocking `function` in a thread, polling for cancellation.

        On cancellation, call `abort`. Without `abort`, raise and let the thread finish by
        itself.
        """
        pool = ThreadPoolExecutor(1)
        future = pool.submit(function)
        pool.shutdown(wait=False)
        while not wait([future], 0.1).done:
            if not abort:
                self.check_cancelled()
            elif self.is_cancelled():
                abort()
        pool.shutdown()  # joins the thread, which holds the resources that `function` opened
        return future.result()

    def create_subrange(self, start: float, end: float) -> Progress:
        """Return a Progress that maps 0 to 1 onto the fractions `start` to `end` of this one."""
        return replace(
            self, on_progress=lambda fraction: self.on_progress(start + fraction * (end - start))
        )

    def disable_reporting(self) -> Progress:
        """Return a copy that can be cancelled, but reports no progress."""
        return replace(self, on_progress=lambda fraction: None)


SILENT = Progress()

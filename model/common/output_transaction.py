"""Atomic commit of several outputs."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar

from .progress import SILENT, Progress


class StagedOutput(ABC):
    """An output that is written to a staging location, and then replaces its target."""

    def prepare(self, progress: Progress) -> None:  # noqa: B027
        """Do the slow part of `commit` without changing the existing output."""

    @abstractmethod
    def commit(self) -> None:
        """Back up the existing output, and move the staged one to the target."""

    @abstractmethod
    def rollback(self) -> None:
        """Undo a complete or partial `commit`."""

    @abstractmethod
    def cleanup(self) -> None:
        """Delete the backup or the uncommitted output. Never raise."""


_pending_outputs: ContextVar[list[StagedOutput] | None] = ContextVar(
    "pending_outputs", default=None
)


def _discard_output(output: StagedOutput) -> None:
    output.rollback()  # if this raises, the backup is retained
    output.cleanup()


@contextmanager
def open_transaction(
    parent: list[StagedOutput] | None = None, progress: Progress = SILENT
) -> Iterator[list[StagedOutput]]:
    """Collect the outputs staged in the block, and commit them all if it succeeds.

    With the outputs of a `parent` transaction, append to them instead of committing.
    """
    outputs: list[StagedOutput] = []
    token = _pending_outputs.set(outputs)
    try:
        yield outputs
        if parent is not None:
            parent += outputs
            return
        # All slow work comes first, so that a killed process is unlikely to split the outputs.
        for output in outputs:
            output.prepare(progress)
        for output in outputs:
            output.commit()
    except BaseException:
        with ExitStack() as stack:  # in reverse order, even if one of them raises
            for output in outputs:
                stack.callback(_discard_output, output)
        raise
    finally:
        _pending_outputs.reset(token)
    for output in outputs:
        output.cleanup()


@contextmanager
def stage_output(output: StagedOutput, commit_immediately: bool = False) -> Iterator[None]:
    """Commit `output` after the block has written it.

    Inside a transaction the commit is deferred, unless `commit_immediately` is set.
    """
    try:
        yield
    except BaseException:
        output.cleanup()
        raise
    pending_outputs = _pending_outputs.get()
    if pending_outputs is None or commit_immediately:
        with open_transaction(), stage_output(output):
            return
    pending_outputs.append(output)

"""Runs algorithms as QGIS tasks, one at a time."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

from qgis.core import (
    QgsApplication,
    QgsExpressionContextUtils,
    QgsProcessingAlgorithm,
    QgsProcessingAlgRunnerTask,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProject,
)
from qgis.PyQt.QtCore import QCoreApplication, QEventLoop, QThread, QTimer

from ...model.common.messages import translatable
from ...model.common.progress import Progress
from ..algorithms.base import Algorithm
from ..framework.algorithm_run import AlgorithmRun

_POLL_INTERVAL_MS = 10


def create_detached_context() -> QgsProcessingContext:
    """Create a context without the project, whose layers may be deleted while a task reads them."""
    context = QgsProcessingContext()
    context.setTransformContext(QgsProject.instance().transformContext())
    return context


def get_algorithm(key: str) -> QgsProcessingAlgorithm:
    return QgsApplication.processingRegistry().algorithmById(f"bridgerisk:{key}")


class ReadTask(Algorithm):
    """Calls `read`, whose value is the result VALUE. It is not registered in the toolbox."""

    key = "read"
    group_id = "classify"
    title = translatable("Read the bridges")
    help_paragraphs = (title,)

    def __init__(self, read: Callable[[Progress], object]) -> None:
        super().__init__()
        self._read = read

    def createInstance(self) -> ReadTask:
        return ReadTask(self._read)

    def define_parameters(self) -> Iterable[Any]:
        return ()

    def run_algorithm(self, run: AlgorithmRun) -> dict[str, Any]:
        return {"VALUE": self._read(run.progress)}


class RunLog(QgsProcessingFeedback):
    """Collects the errors and warnings of a run."""

    def __init__(self) -> None:
        super().__init__(False)
        self.errors: list[str] = []
        self.warnings: list[str] = []

    def reportError(self, error: str, fatalError: bool = False) -> None:
        self.errors.append(error.strip())

    def pushWarning(self, warning: str) -> None:
        self.warnings.append(warning)


class BackgroundRun(RunLog):
    """An algorithm run in QGIS's task manager. `on_finished` is not called once it is cancelled."""

    # Runs are serialised: the task manager can lose a task that is queued as another ends. See
    # https://github.com/qgis/QGIS/pull/67040.
    _queue: list[BackgroundRun] = []

    def __init__(
        self,
        algorithm: QgsProcessingAlgorithm,
        parameters: dict[str, Any],
        on_finished: Callable[[BackgroundRun], None],
        project: QgsProject | None = None,
    ) -> None:
        super().__init__()
        self.results: dict[str, Any] = {}
        self.context = create_detached_context()
        self._project = project  # the context does not own it
        if project is not None:
            self.context.setProject(project)
        algorithm.setProvider(QgsApplication.processingRegistry().providerById("bridgerisk"))
        self._on_finished = on_finished
        self._algorithm = algorithm
        self._parameters = parameters
        self._queue.append(self)
        if len(self._queue) == 1:
            self._start_task()

    @classmethod
    def cancel_all(cls) -> None:
        """Cancel every run and wait for the active one, whose code and context must outlive it."""
        for run in cls._queue:
            run.cancel()
        while cls._queue:
            QCoreApplication.processEvents(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
            QThread.msleep(_POLL_INTERVAL_MS)

    def _start_task(self) -> None:
        # The project caches this scope without a lock, and QGIS 3.22 can build it in a worker too.
        QgsExpressionContextUtils.projectScope(QgsProject.instance())
        self._task = QgsProcessingAlgRunnerTask(
            self._algorithm, self._parameters, self.context, self
        )
        self._task.executed.connect(self._on_executed)
        QgsApplication.taskManager().addTask(self._task)

    def _on_executed(self, succeeded: bool, results: dict[str, Any]) -> None:
        self.results = results if succeeded else {}
        try:
            if not self.isCanceled():
                self._on_finished(self)
        finally:
            QTimer.singleShot(0, self._start_next)

    @classmethod
    def _start_next(cls) -> None:
        cls._queue[:] = [run for run in cls._queue[1:] if not run.isCanceled()]
        if cls._queue:
            cls._queue[0]._start_task()

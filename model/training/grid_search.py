"""Hyperparameter search for the published MLP, by mean weighted F1 over five folds."""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from heapq import nlargest
from math import ceil
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..common.messages import tr
from ..common.optional_packages import import_modules
from ..common.progress import SILENT, CancelledError, Progress
from ..common.threads import suspend_worker_gc
from .dataset import Dataset
from .examples import Examples, split_folds, split_train_test
from .options import FitResult, MlpSettings, TrainingOptions, check_choice, check_value
from .published import build_published_fit, encode_published, expand_to_five_outputs
from .search_space import STRATEGIES, CandidateScore, SearchGrid, SearchResult, get_family
from .stacked_training import EncodedFold, count_batches, score_checkpoints, train_single_network
from .study import Study, Trial

# Successive halving: (fold count, fraction of iterations, fraction of networks retained).
_RUNGS = ((1, 0.2, 0.25), (3, 0.4, 0.25))
_FAMILIES_PER_BRACKET = 4
_MIN_HALVING_CANDIDATES = 12
_PROBE_COUNT = 8
_WEIGHTS_PER_STACK = 250_000
# Bridges times neurons. Below it, L-BFGS threads only contend for the GIL.
_MIN_THREADED_WIDTH = 40_000
_GRACE_PERIOD_SECONDS = 0.3  # after cancellation, to finish fitting a new best network


@dataclass
class _CancellationCheck:
    """A callable that raises CancelledError in a worker. Pickling retains only the deadline."""

    is_cancelled: Callable[[], bool] = bool
    deadline: float = np.inf

    def __call__(self) -> None:
        if self.is_cancelled() or time.time() > self.deadline:
            raise CancelledError

    def __reduce__(self) -> tuple[Any, ...]:
        return _CancellationCheck, (bool, self.deadline)


def _score_stack(
    members: Sequence[MlpSettings],
    folds: Sequence[EncodedFold],
    seed: int,
    checkpoints: Sequence[int],
    check_cancelled: _CancellationCheck,
) -> NDArray[np.float64] | None:
    """Return the result of `score_checkpoints`, or None if cancelled."""
    try:
        return score_checkpoints(members, folds, seed, checkpoints, check_cancelled)
    except CancelledError:
        return None


def _count_weights(family: MlpSettings) -> int:
    return family.neurons * (33 + family.neurons * (family.layers - 1))


class GridSearch:
    """A search of `grid` on encoded folds.

    `on_new_best` is called for each new best network, so that a fitted model exists on
    cancellation.
    """

    def __init__(
        self,
        folds: Sequence[EncodedFold],
        grid: SearchGrid,
        seed: int,
        progress: Progress,
        on_new_best: Callable[[MlpSettings], None] = lambda best: None,
    ) -> None:
        from joblib import effective_n_jobs

        self._on_new_best = on_new_best
        self._worker_count = effective_n_jobs(-1)
        self.folds = folds
        self.grid = grid
        self.seed = seed
        self.progress = progress
        self._check_cancelled = _CancellationCheck(progress.is_cancelled)

    def _iter_stacks(
        self, candidates: Sequence[MlpSettings], fold_count: int
    ) -> Iterator[tuple[list[MlpSettings], list[int]]]:
        """Yield the (members, fold indices) that train as one stack.

        Wide stacks spend less time holding the GIL.
        """
        by_family = defaultdict(list)
        for candidate in candidates:
            by_family[get_family(candidate)].append(candidate)
        for family, members in by_family.items():
            by_batches = defaultdict(list)
            for index, fold in enumerate(self.folds[:fold_count]):
                by_batches[count_batches(fold, family)].append(index)
            for fold_indices in by_batches.values():
                count = len(members)
                if family.solver != "lbfgs":
                    weight_count = count * len(fold_indices) * _count_weights(family)
                    # Split into a multiple of the worker count, so that no worker is idle.
                    workers = ceil(self._worker_count / len(by_family))
                    count = min(ceil(weight_count / _WEIGHTS_PER_STACK / workers) * workers, count)
                yield from ((members[first::count], fold_indices) for first in range(count))

    def _is_threaded(self, settings: MlpSettings) -> bool:
        width = settings.neurons * len(self.folds[0].labels)
        return settings.solver != "lbfgs" or width >= _MIN_THREADED_WIDTH

    def _score_candidates(
        self, candidates: Sequence[MlpSettings], fold_count: int, checkpoints: Sequence[int]
    ) -> dict[MlpSettings, NDArray[np.float64]]:
        """Return F1 of shape (folds, checkpoints) for each candidate that was not cancelled."""
        from joblib import Parallel, delayed

        shape = (min(fold_count, len(self.folds)), len(checkpoints))
        scores = {candidate: np.empty(shape) for candidate in candidates}
        for is_threaded in (True, False):
            selected = [item for item in candidates if self._is_threaded(item) == is_threaded]
            stacks = list(self._iter_stacks(selected, fold_count))
            arguments = self.seed, checkpoints, self._check_cancelled
            tasks = [
                delayed(_score_stack)(members, [self.folds[i] for i in fold_indices], *arguments)
                for members, fold_indices in stacks
            ]
            # A backend selected by the caller runs both groups. Processes are never the default:
            # inside QGIS, each would start another QGIS.
            parallel = Parallel(-1 if is_threaded else None, prefer="threads", batch_size=1)
            with suspend_worker_gc():
                stack_scores = parallel(tasks)
            for (members, fold_indices), stack_score in zip(stacks, stack_scores):
                for position, member in enumerate(members):
                    if stack_score is None:
                        scores.pop(member, None)
                    elif member in scores:
                        scores[member][fold_indices] = stack_score[:, position]
        return scores

    def _score_finalists(self, candidates: Sequence[MlpSettings]) -> None:
        """Score `candidates` on all folds and checkpoints, and add them to the result."""
        scored = self._score_candidates(candidates, len(self.folds), self.grid.iterations)
        curves = {}
        for settings, scores in scored.items():
            curve = scores.mean(axis=0)
            index = int(curve.argmax())
            best = settings._replace(iterations=self.grid.iterations[index])
            curves[CandidateScore(best, float(curve[index]), float(scores[:, index].std()))] = curve
        winner = max(curves, key=lambda score: score.mean_f1, default=None)
        if winner and winner.mean_f1 > self._result.curve.max(initial=-1):
            self._on_new_best(winner.settings)
            self._result.curve = curves[winner]
        self._result.results += curves
        if len(scored) < len(candidates):
            raise CancelledError

    def _list_members(self, families: Sequence[MlpSettings]) -> list[MlpSettings]:
        return [member for family in families for member in self.grid.list_members(family)]

    def _estimate_cost(self, family: MlpSettings) -> float:
        """Estimate the relative time of one iteration of `family`."""
        weights, bridge_count = _count_weights(family), len(self.folds[0].labels)
        if family.solver == "lbfgs":
            return 11 * (100 + 30 * family.layers + weights * (0.03 + bridge_count / 4000))
        batch_count = ceil(bridge_count / family.batch_size)
        return batch_count * (60 + 40 * family.layers + weights * (0.1 + family.batch_size / 200))

    def estimate_seconds(self) -> float:
        """Estimate the duration of an exhaustive search by timing a sample of families."""
        families = sorted(self.grid.list_families(), key=self._estimate_cost)
        step = len(families) // _PROBE_COUNT
        probes = families[step // 2 :: max(step, 1)]
        iterations = min(2, self.grid.iterations[-1])
        # A warm-up excludes the import and start-up time from the estimate.
        self._score_candidates(self._list_members(families[:1])[:1], 1, [1])
        seconds = 0.0
        for family in probes:
            members = self.grid.list_members(family)
            # Unthreaded L-BFGS networks train sequentially, so timing one is sufficient.
            timed_members = members if self._is_threaded(family) else members[:1]
            started = time.perf_counter()
            self._score_candidates(timed_members, len(self.folds), range(1, iterations + 1))
            seconds += (time.perf_counter() - started) * len(members) / len(timed_members)
        scale = sum(map(self._estimate_cost, families)) / sum(map(self._estimate_cost, probes))
        return seconds * scale * self.grid.iterations[-1] / iterations

    def _search_exhaustive(self) -> None:
        duration = format_duration(self.estimate_seconds())
        message = tr("Estimated time, if no network stops early: {time}.", time=duration)
        self.progress.log_info(message)
        families = sorted(self.grid.list_families(), key=self._estimate_cost)
        costs = np.cumsum(list(map(self._estimate_cost, families)))
        chunk_size = 2 * self._worker_count
        for first in range(0, len(families), chunk_size):
            self.progress.report_fraction(costs[first] / costs[-1] if first else 0)
            self._score_finalists(self._list_members(families[first : first + chunk_size]))

    def _search_halving(self, time_limit: float) -> None:
        """Run successive halving on brackets of families until `time_limit` seconds elapse.

        The order of the families is seeded, and favours those with a low cost.
        """
        started = time.time()
        families = self.grid.list_families()
        optimum = get_family(MlpSettings())
        random_keys = np.random.RandomState(self.seed).exponential(size=len(families))
        costs = [self._estimate_cost(family) * (family != optimum) for family in families]
        families = [families[index] for index in np.argsort(costs * random_keys)]
        # Score one network before setting the deadline, so that there is always a result.
        initial = MlpSettings()
        if initial not in self.grid.list_members(families[0]):
            initial = self.grid.list_members(min(families, key=self._estimate_cost))[0]
        self._score_finalists([initial])
        self._result.candidate_count = 1
        self._check_cancelled.deadline = started + time_limit
        for first in range(0, len(families), _FAMILIES_PER_BRACKET):
            members = self._list_members(families[first : first + _FAMILIES_PER_BRACKET])
            candidates = [member for member in members if member != initial]
            for rung, (fold_count, iteration_fraction, retained_fraction) in enumerate(_RUNGS):
                if len(candidates) <= _MIN_HALVING_CANDIDATES:
                    break
                last = max(round(self.grid.iterations[-1] * iteration_fraction), 1)
                checkpoints = range(ceil(last / 2), last + 1)
                scores = self._score_candidates(candidates, fold_count, checkpoints)
                self._result.candidate_count += len(scores) * (rung == 0)
                self._check_cancelled()
                elapsed_fraction = (time.time() - started) / time_limit
                self.progress.report_fraction(max(elapsed_fraction, first / len(families)))
                count = max(round(len(scores) * retained_fraction), _MIN_HALVING_CANDIDATES // 2)
                means = {member: f1.mean() for member, f1 in scores.items()}
                candidates = nlargest(count, means, key=means.__getitem__)
            self._score_finalists(candidates)
        self._result.candidate_count = self.grid.network_count

    def run(self, strategy: str, time_limit: float) -> SearchResult:
        """Search with `strategy`. If cancelled, return the partial result, or raise if empty."""
        self._result = result = SearchResult(self.grid, strategy)
        started = time.perf_counter()
        try:
            if strategy == "halving":
                self._search_halving(time_limit)
            else:
                self._search_exhaustive()
        except CancelledError:
            if not result.results:
                raise
            result.is_truncated = True
        result.results.sort(key=lambda score: -score.mean_f1)
        result.candidate_count = max(result.candidate_count, len(result.results))
        result.seconds = time.perf_counter() - started
        return result


def format_duration(seconds: float) -> str:
    """Format `seconds` in s, min or h."""
    if seconds < 120:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:.0f} h"


def encode_folds(examples: Examples, options: TrainingOptions) -> list[EncodedFold]:
    """Split `examples` into folds with the published encoding."""
    inputs = encode_published(examples, options)[1]
    levels, labels = np.unique(examples.labels, return_inverse=True)
    return [
        EncodedFold(
            inputs.take(train, 1), labels[train], inputs.take(test, 1), labels[test], len(levels)
        )
        for train, test in split_folds(examples, options.seed)
    ]


def _fit_best(examples: Examples, options: TrainingOptions, progress: Progress) -> FitResult:
    """Fit `options.settings` with the search's optimizers, which do not need scikit-learn."""
    encoder, inputs = encode_published(examples, options)
    levels, labels = np.unique(examples.labels, return_inverse=True)
    fold = EncodedFold(inputs, labels, inputs, labels, len(levels))
    network, losses = train_single_network(
        options.settings, fold, options.seed, progress.check_cancelled
    )
    model = encoder.build_model(expand_to_five_outputs(network, levels))
    return build_published_fit(model, options, losses)


def _delay_cancellation(progress: Progress) -> Progress:
    """Return `progress` with cancellation delayed by `_GRACE_PERIOD_SECONDS`."""
    cancelled_at = np.inf

    def is_cancelled() -> bool:
        nonlocal cancelled_at
        if progress.is_cancelled():
            cancelled_at = min(cancelled_at, time.monotonic())
        return time.monotonic() > cancelled_at + _GRACE_PERIOD_SECONDS

    return replace(progress, is_cancelled=is_cancelled)


def run_search_study(
    dataset: Dataset,
    grid: SearchGrid,
    options: TrainingOptions,
    strategy: str,
    time_limit: float,
    progress: Progress = SILENT,
) -> Study:
    """Search `grid` on a training split of `dataset`, and score the best network on the rest.

    The test split is mandatory, because the scores used for selection are optimistically biased.
    """
    check_choice("strategy", strategy, STRATEGIES)
    check_value("time_limit", time_limit, time_limit > 0)
    check_value("test_share", options.test_share, options.test_share > 0)
    if "lbfgs" in grid.solver:
        import_modules("scipy.optimize")
    split = split_train_test(dataset.examples, options.test_share, options.seed)
    examples = dataset.examples.take(split[0])
    fits: dict[MlpSettings, FitResult] = {}

    def fit_new_best(settings: MlpSettings) -> None:
        best_options = replace(options, settings=settings)
        fits[settings] = _fit_best(examples, best_options, _delay_cancellation(progress))

    folds = encode_folds(examples, options)
    search = GridSearch(folds, grid, options.seed, progress.create_subrange(0, 0.9), fit_new_best)
    search_result = search.run(strategy, time_limit)
    best = search_result.results[0].settings
    tested = final = fits[best]
    # A best network exists, so cancellation only skips the refit.
    if options.refit:
        with suppress(CancelledError):
            final = _fit_best(dataset.examples, replace(options, settings=best), progress)
    return Study(dataset, [[Trial(tested, *split)]], final, options.seed, search_result)

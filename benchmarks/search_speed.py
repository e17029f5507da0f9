"""Time the search against GridSearchCV, on all cores and the same folds of 417 bridges.

Usage: search_speed.py [iterations; 20 by default]
"""

from __future__ import annotations

import os
import sys
import tempfile
import time
import warnings
from contextlib import nullcontext
from pathlib import Path

import joblib
import numpy as np
from joblib.externals.loky import get_reusable_executor
from sklearn.model_selection import GridSearchCV
from sklearn.neural_network import MLPClassifier
from training_data import sample_test_bridges

# isort: split
import harness

from bridge_risk.model import encode
from bridge_risk.model.api import read_labelled_dataset
from bridge_risk.model.common.progress import SILENT
from bridge_risk.model.training.examples import split_folds
from bridge_risk.model.training.grid_search import GridSearch, encode_folds, format_duration
from bridge_risk.model.training.options import TrainingOptions
from bridge_risk.model.training.search_space import SearchGrid

COLUMNS = sample_test_bridges("cer", 417, 0)
# Distinct positions prevent deduplication, so that examples align with the input rows.
EXAMPLES = read_labelled_dataset({**COLUMNS, "x": np.arange(1, 418)}, "cer").examples


def time_plugin_search(grid: SearchGrid) -> tuple[float, float]:
    started = time.perf_counter()
    search_result = GridSearch(encode_folds(EXAMPLES, TrainingOptions()), grid, 0, SILENT).run(
        "exhaustive", np.inf
    )
    return time.perf_counter() - started, search_result.results[0].mean_f1


def time_sklearn_search(grid: SearchGrid) -> tuple[float, float]:
    parameter_grid = {
        "hidden_layer_sizes": [
            (neurons,) * layers for layers in grid.layers for neurons in grid.neurons
        ],
        "activation": grid.activation,
        "solver": grid.solver,
        "batch_size": grid.batch_size,
        "learning_rate_init": grid.learning_rate,
        "alpha": grid.penalty,
        "max_iter": grid.iterations,
    }
    splits = split_folds(EXAMPLES, 0)
    inputs = encode(COLUMNS)
    search = GridSearchCV(
        MLPClassifier(random_state=0),
        parameter_grid,
        scoring="f1_weighted",
        cv=splits,
        n_jobs=-1,
        refit=False,
    )
    started = time.perf_counter()
    search.fit(inputs, EXAMPLES.labels)
    return time.perf_counter() - started, search.best_score_


def compare_searches(name: str, grid: SearchGrid) -> float:
    plugin_seconds, plugin_f1 = time_plugin_search(grid)
    sklearn_seconds, sklearn_f1 = time_sklearn_search(grid)
    ratio = sklearn_seconds / plugin_seconds
    print(
        f"| {name} | {plugin_seconds:.2f} s | {sklearn_seconds:.1f} s | {ratio:.1f} "
        f"| {plugin_f1:.3f} | {sklearn_f1:.3f} |",
        flush=True,
    )
    return ratio


def compare_lbfgs(shape: dict[str, list]) -> None:
    """Compare L-BFGS with the default backends, with threads (as in QGIS) and with processes."""

    def build_grid(layers: int, iterations: int) -> SearchGrid:
        single_checkpoint = {
            "batch_size": [32],
            "learning_rate": [0.001],
            "iterations": [iterations],
        }
        return SearchGrid([layers], solver=["lbfgs"], **single_checkpoint, **shape)

    with tempfile.TemporaryDirectory() as directory:
        # For the worker processes to import.
        Path(directory, "bridge_risk").symlink_to(harness.ROOT)
        sys.path.append(directory)
        get_reusable_executor().shutdown()
        for backend in (None, "threading", "loky"):
            with joblib.parallel_backend(backend) if backend else nullcontext():
                time_plugin_search(build_grid(1, 1))
                time_sklearn_search(build_grid(1, 1))
                for layers in (1, 3, 6):
                    compare_searches(
                        f"L-BFGS, {layers}, {backend or 'default'}", build_grid(layers, 69)
                    )


def main(iterations: int) -> None:
    warnings.simplefilter("ignore")
    os.environ["PYTHONWARNINGS"] = "ignore"  # for scikit-learn's workers
    shape = {"neurons": [27], "activation": ["tanh"]}
    warm_up = SearchGrid([1], solver=["adam"], batch_size=[64], iterations=[1], **shape)
    (
        time_plugin_search(warm_up),
        time_sklearn_search(warm_up),
    )  # excludes worker start-up
    print("| sub-grid | ours | GridSearchCV | ratio | our best F1 | theirs |")
    ratios = [
        compare_searches(
            f"{solver}, {layers}, {batch}",
            SearchGrid(
                [layers], solver=[solver], batch_size=[batch], iterations=[iterations], **shape
            ),
        )
        for solver in ("adam", "sgd")
        for layers in (1, 3, 6)
        for batch in (4, 32)
    ]
    print(f"geometric mean at {iterations} iterations: {np.exp(np.mean(np.log(ratios))):.1f}")
    compare_lbfgs(shape)
    compare_searches(
        "one network, all 200 stops",
        SearchGrid(
            [1], solver=["adam"], batch_size=[32], learning_rate=[0.01], penalty=[0.4], **shape
        ),
    )
    full_search = GridSearch(encode_folds(EXAMPLES, TrainingOptions()), SearchGrid(), 0, SILENT)
    duration = format_duration(full_search.estimate_seconds())
    print(f"the whole grid, if no network stops early: {duration}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 20)

"""Quality and CPU time of the works programme on real bridges, beside three other methods.

Usage: works_programme.py [BRIDGE_COUNT YEAR_COUNT]... Each year has 1% of the bridges' value.
"""

import csv
import math
import os
import resource
import sys
import time
import warnings
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "scripts"))

import harness
import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.sparse import csr_matrix

harness.load_package()
from bridge_risk.model import plan_works
from bridge_risk.model.planning.works_solver import select_plans

UNIT_COST = 2500
MIN_SPEEDUP = 20
MILP_TIME_FACTOR = 25  # milp's time limit, in times the solver's


def read_bridges(bridge_count):
    """Return a seeded sample of the benchmark's bridges, with a width from their lanes."""
    tables = []
    for name in ("us_bridges.csv", "us_structural.csv"):
        with (harness.get_data_directory() / "benchmark" / name).open(newline="") as file:
            tables.append({row["id"]: row for row in csv.DictReader(file)})
    codes = np.random.default_rng(0).choice(list(tables[0]), bridge_count, replace=False)
    rows = [tables[0][code] | tables[1].get(code, {}) for code in codes]
    ignored = {"state", "cer", "cer_alt", "csr", "split"}
    columns = {name: [row.get(name) for row in rows] for name in rows[0] if name not in ignored}
    columns["deck_width"] = [3.5 * max(float(lanes or 2), 1) + 2 for lanes in columns["lanes"]]
    return columns


def select_incrementally(problem, space):
    """Return the benefit of funding, year by year, the best incremental benefit over cost."""
    plans = np.zeros(len(problem.costs), dtype=int)
    rows = np.arange(len(plans))
    for year, remaining in enumerate(problem.budgets):
        extensions = np.zeros((len(space.actions), problem.costs.shape[1]), dtype=int)
        for plan in np.flatnonzero(space.actions[:, 0] == 0):
            steps = [(space.actions[plan, 1], space.years[plan, 1])] if plan else []
            for action in range(1, extensions.shape[1]):
                extensions[plan, action] = space.find_plan([*steps, (action, year)]) or 0
        options = extensions[plans]
        options[:, 0] = plans
        benefits = problem.benefits[rows[:, None], options].astype(float)
        selected = np.zeros(len(plans), dtype=int)
        while True:
            gains = benefits - benefits[rows, selected, None]
            costs = problem.costs - problem.costs[rows, selected, None]
            ratios = np.where((costs > 0) & (costs <= remaining), gains / costs.clip(1), 0)
            row, action = np.unravel_index(ratios.argmax(), ratios.shape)
            if ratios[row, action] <= 0:
                break
            selected[row] = action
            remaining -= costs[row, action]
        plans = options[rows, selected]
    return problem.sum_benefits(plans)


def time_milp(problem, space, gap, time_limit):
    """Return the CPU time of `milp`, and whether it reached `gap`.

    It gets only the plans of one action: a far smaller problem, so the speedup is understated.
    """
    rows, plans = np.nonzero((problem.benefits > 0) & (space.actions[:, 0] == 0))
    count = len(rows)
    spending = csr_matrix(problem.compute_spending(rows, plans).T / problem.budgets[:, None])
    one_action_constraint = csr_matrix((np.ones(count), (rows, np.arange(count))))
    # milp's own limit is by the wall clock, and it overruns it. A child process has a CPU limit.
    if not (pid := os.fork()):
        resource.setrlimit(resource.RLIMIT_CPU, (math.ceil(time_limit),) * 2)
        result = milp(
            -problem.benefits[rows, plans].astype(float),
            constraints=[
                LinearConstraint(one_action_constraint, 0, 1),
                LinearConstraint(spending, 0, 1),
            ],
            integrality=np.ones(count),
            bounds=Bounds(0, 1),
            options={"mip_rel_gap": gap},
        )
        os._exit(result.status)
    _, status, usage = os.wait4(pid, 0)
    return usage.ru_utime + usage.ru_stime, status == 0


def measure_programme(bridge_count, year_count):
    data = read_bridges(bridge_count)
    areas = np.array(data["total_length"], dtype=float) * data["deck_width"]
    budget = round(0.01 * UNIT_COST * areas.sum())
    start = time.process_time()
    result = plan_works(data, budget, year_count, unit_cost=UNIT_COST, as_of="2026-01-01")
    seconds = time.process_time() - start
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    planner = result.programme.planner
    start = time.process_time()
    select_plans(planner.problem)
    solver_seconds = time.process_time() - start
    incremental = select_incrementally(planner.problem, planner.space)
    print(
        f"{bridge_count} bridges, {year_count} years: {seconds:.1f} s, {peak_mb:.0f} MB; solver "
        f"{solver_seconds:.2f} s, gap {result.gap:.4f}; benefit "
        f"{result.benefit / result.baseline_benefit:.2f} x worst first, "
        f"{result.benefit / incremental:.3f} x incremental benefit over cost",
        flush=True,
    )
    failures = [result.gap > 0.01]
    if result.benefit < 1.5 * result.baseline_benefit:
        best_ratio = result.benefit / (1 - result.gap) / result.baseline_benefit
        print(f"Misses 1.5 x worst first. No programme exceeds {best_ratio:.2f} x.", flush=True)
        failures.append(best_ratio >= 1.5)
    if (bridge_count, year_count) == (10_000, 10) and "--no-milp" not in sys.argv:
        time_limit = MILP_TIME_FACTOR * solver_seconds
        milp_seconds, is_solved = time_milp(planner.problem, planner.space, result.gap, time_limit)
        speedup = milp_seconds / solver_seconds
        print(f"milp: {milp_seconds:.0f} s, {'' if is_solved else 'at least '}{speedup:.0f} x")
        failures += [seconds > 10, peak_mb > 1000, is_solved and speedup < MIN_SPEEDUP]
    return any(failures)


if __name__ == "__main__":
    warnings.simplefilter("ignore", UserWarning)
    numbers = [int(text) for text in sys.argv[1:] if text.isdigit()] or [1000, 5, 10_000, 10]
    sys.exit(sum(map(measure_programme, numbers[::2], numbers[1::2])))

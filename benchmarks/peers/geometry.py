"""Baselines for `benchmarks/run Separation` and `Theory`, on data of the same shapes: peers/run geometry [JOB ...]

No baseline produces a certificate. A job with many similar problems solves a subset and extrapolates the time.
"""

import sys
import time

import numpy as np
from scipy.optimize import linprog
from scipy.spatial import cKDTree
from sklearn.metrics import pairwise_distances_argmin_min
from sklearn.svm import SVC

RANDOM = np.random.default_rng(1)
TIMEOUT_SECONDS = 20


def generate_gaussian_classes(row_count, column_count, class_count, shift):
    means = RANDOM.standard_normal((class_count, column_count))
    means *= shift / np.linalg.norm(means, axis=1, keepdims=True)
    y = np.arange(row_count) % class_count
    return means[y] + RANDOM.standard_normal((row_count, column_count)), y


def fit_hard_margin(x, y):
    """Fits a hard margin with LIBSVM, from the Gram matrix if columns outnumber rows."""
    is_wide = x.shape[1] > len(x)
    SVC(kernel="precomputed" if is_wide else "linear", C=1e10, tol=1e-6, cache_size=2000).fit(x @ x.T if is_wide else x, y)


def is_separable(x, y):
    """Tests separability with HiGHS, because LIBSVM does not terminate on overlapping classes."""
    signed = np.where(y, -1, 1)[:, None] * np.c_[x, np.ones(len(x))]
    result = linprog(
        np.zeros(signed.shape[1]), signed, -np.ones(len(x)), bounds=(None, None), options={"time_limit": TIMEOUT_SECONDS}
    )
    return result.status == 0


def create_one_vs_rest(solve, problem_count):
    return lambda x, y: [solve(x, y == k) for k in range(problem_count)]


def find_delta_with_kd_tree(x, y):
    cKDTree(x[y == 0]).query(x[y == 1], workers=-1)[0].min()


def find_delta_by_brute_force(x, y):
    pairwise_distances_argmin_min(x[y == 0], x[y == 1])[1].min()


def find_min_width(x, y):
    features = np.maximum(0, x / np.sqrt(10) @ RANDOM.standard_normal((10, len(x))) + RANDOM.uniform(-1, 1, len(x)))
    failing_width, width = 0, len(x)
    while width - failing_width > 1:
        middle = (failing_width + width) // 2
        failing_width, width = (failing_width, middle) if is_separable(features[:, :middle], y) else (middle, width)


def factorise_parities(bit_count=10):
    """Computes the spectrum, the losses of four draws at every width, and the ridge paths of two draws."""
    points = 1.0 - 2 * (np.arange(2**bit_count)[:, None] >> np.arange(bit_count) & 1)
    values = (-1.0) ** ((points < 0).astype(float) @ (points < 0).T)
    np.linalg.eigvalsh(values @ values.T)
    for draw in range(4):
        biases = RANDOM.uniform(-1, 1, 2 * len(points)) * np.sqrt(bit_count) / 2
        features = np.maximum(0, points @ RANDOM.standard_normal((bit_count, len(biases))) + biases)
        np.cumsum((values @ np.linalg.qr(features[:, : len(points)])[0]) ** 2, axis=1)
        if draw < 2:
            values @ np.linalg.eigh(features @ features.T)[1]


# Each job has a data shape, a function to time, and a factor that extrapolates the time to the full job.
JOBS = {
    "wide": ((100, 20_000, 2, 0), fit_hard_margin, 1),
    "wider": ((2_000, 20_000, 2, 0), fit_hard_margin, 1),
    "tall-apart": ((1_000_000, 2, 2, 16), fit_hard_margin, 1),
    "capacity": ((2_000, 1_000, 2, 0), is_separable, 1),
    "classes-mixed": ((20_000, 50, 200, 3), create_one_vs_rest(is_separable, 1), 200),
    "classes-apart": ((20_000, 512, 200, 12), create_one_vs_rest(fit_hard_margin, 4), 50),
    "delta-tall": ((1_000_000, 2, 2, 1), find_delta_with_kd_tree, 1),
    "delta-table": ((200_000, 20, 2, 1), find_delta_by_brute_force, 1),
    "search-200": ((200, 10, 2, 0), find_min_width, 40),
    "parity:10": (None, factorise_parities, 1),
}

if __name__ == "__main__":
    for name in sys.argv[1:] or JOBS:
        shape, run_job, scale_factor = JOBS[name]
        data = generate_gaussian_classes(*shape) if shape else ()
        start = time.perf_counter()
        run_job(*data)
        print(f"{name:16}{scale_factor * (time.perf_counter() - start):9.2f} s", flush=True)

"""Generates text-like LIBSVM files and times scikit-learn on them. The file name is ROWS-WORDS-CLASSES."""

import time

import numpy as np


def write_documents(prefix, *_):
    """Words follow Zipf's law, and one in eight is replaced by a class-specific word. Values are tf-idf."""
    from scipy.sparse import csr_matrix
    from sklearn.datasets import dump_svmlight_file
    from sklearn.feature_extraction.text import TfidfTransformer

    row_count, word_count, class_count = map(int, prefix.name.split("-"))
    rng = np.random.default_rng(1)
    y = rng.integers(class_count, size=row_count + 5000)
    row_indices = np.repeat(np.arange(len(y), dtype="i4"), rng.integers(60, 140, len(y)))
    vocabulary_size = min(word_count, 50_000)  # Any further columns stay empty, as under feature hashing.
    zipf = 1 / np.arange(10, vocabulary_size + 10)
    word_indices = rng.choice(vocabulary_size, len(row_indices), p=zipf / zipf.sum())
    class_word_indices = rng.integers(50, vocabulary_size, (class_count, vocabulary_size))[y[row_indices], word_indices]
    permutation = rng.permutation(word_count).astype("i4")
    column_indices = permutation[np.where(rng.random(len(row_indices)) < 1 / 8, class_word_indices, word_indices)]
    counts = csr_matrix((np.ones(len(row_indices)), (row_indices, column_indices)), (len(y), word_count))
    x = TfidfTransformer().fit_transform(counts)
    x.data = x.data.round(6)
    x.sort_indices()
    dump_svmlight_file(x[:row_count], y[:row_count], f"{prefix}.train", zero_based=False)
    dump_svmlight_file(x[row_count:], y[row_count:], f"{prefix}.test", zero_based=False)
    return []


def read_documents(prefix):
    from sklearn.datasets import load_svmlight_files

    x, y, x_test, y_test = load_svmlight_files([f"{prefix}.train", f"{prefix}.test"], dtype="f4")
    x.indices, x.indptr = x.indices.astype("i4"), x.indptr.astype("i4")
    return x, y, x_test, y_test


def fit_linear_svc(prefix, _):
    """Fits LinearSVC, selecting C from three values on a 20% validation split."""
    from sklearn.model_selection import GridSearchCV, ShuffleSplit
    from sklearn.svm import LinearSVC

    x, y, x_test, y_test = read_documents(prefix)
    start = time.perf_counter()
    search = GridSearchCV(LinearSVC(), {"C": [0.1, 1, 10]}, cv=ShuffleSplit(1, test_size=0.2, random_state=0)).fit(x, y)
    seconds = time.perf_counter() - start
    yield {"fit_s": seconds, "last_fit_s": search.refit_time_, "accuracy": search.score(x_test, y_test)}


def fit_relu_ridge(prefix, args):
    """Fits ridge regression on this library's layer, computed as a sparse product with the centring in its bias."""
    from sklearn.linear_model import RidgeClassifier

    x, y, x_test, y_test = read_documents(prefix)
    start = time.perf_counter()
    rng = np.random.default_rng(0)
    mean = np.asarray(x.mean(0)).ravel()
    scale = np.float32(np.sqrt(2 / args.width))
    weights = rng.standard_normal((x.shape[1], args.width), dtype="f4")
    weights *= scale / np.float32(np.sqrt(x.data @ x.data / len(y) - mean @ mean))
    bias = rng.uniform(-1, 1, args.width).astype("f4") * scale - mean @ weights

    def compute_features(inputs):
        z = inputs @ weights
        z += bias
        return np.maximum(z, 0, out=z)

    model = RidgeClassifier(alpha=1 / (2 * args.cost), copy_X=False).fit(compute_features(x), y)
    yield {"fit_s": time.perf_counter() - start, "accuracy": model.score(compute_features(x_test), y_test)}


JOBS = {"documents": write_documents, "sparse-linear": fit_linear_svc, "sparse-relu": fit_relu_ridge}

"""Times reading and serving with pandas, Pillow and scikit-learn; benchmarks/reading calls it.

    peers/run reading read FILE_OR_DIRECTORY...  the minimum of three reads into a float32 array, in seconds
    peers/run reading fit MODEL DATA.csv         saves a pipeline with 2,048 ReLU neurons; only its size matters
    peers/run reading predict|evaluate MODEL DATA.csv
    peers/run reading products ROWS INPUTS       the bare matrix products of 2,048 neurons, in seconds
"""

import sys
import timeit
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd


def read_images(directory):
    from PIL import Image

    def read_pixels(file):
        with Image.open(file) as image:
            image.thumbnail((64, 64), Image.BOX)
            return np.asarray(image)

    files = sorted(directory.glob("*/*"))
    if files[0].suffix == ".png":  # Small images are slower on threads, which contend for the GIL.
        return np.array([read_pixels(file) for file in files], "f4")
    with ThreadPoolExecutor() as pool:
        return np.array(list(pool.map(read_pixels, files)), "f4")


def read_table(file):
    """Reads a table whose column types are specified, whereas this library infers them."""
    table = pd.read_csv(file, header=None).iloc[:, :-1]
    if file.stem == "mixed":
        table[4] = pd.to_datetime(table[4]).astype("i8")
        table = pd.get_dummies(table)
    elif file.stem == "log":
        table = pd.DataFrame({1: pd.to_datetime(table[1]).astype("i8"), 2: table[2].str.replace("[$,]", "", regex=True)})
    return table.to_numpy("f4")


def fit_pipeline(model_path, data_path):
    import joblib
    from sklearn.compose import make_column_selector, make_column_transformer
    from sklearn.neural_network import MLPClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler

    table = pd.read_csv(data_path)
    encoder = OneHotEncoder(sparse_output=False, handle_unknown="ignore")
    categorical = encoder, make_column_selector(dtype_exclude="number")
    columns = make_column_transformer(categorical, remainder=StandardScaler())
    to_float32 = FunctionTransformer(np.asarray, kw_args={"dtype": "f4"})
    pipeline = make_pipeline(columns, to_float32, MLPClassifier([2048], max_iter=1))
    joblib.dump(pipeline.fit(table.iloc[:, :-1], table.iloc[:, -1]), model_path)


def run_pipeline(job, model_path, data_path):
    import joblib

    pipeline, correct_count = joblib.load(model_path), 0
    for rows in pd.read_csv(data_path, chunksize=16_384):
        probabilities = pipeline.predict_proba(rows.iloc[:, :-1])
        predictions = pd.Index(pipeline.classes_[probabilities.argmax(1)])
        if job == "predict":
            pd.DataFrame(probabilities, predictions).to_csv(sys.stdout, header=False)
        else:
            correct_count += (predictions == rows.iloc[:, -1].to_numpy()).sum()
    print(correct_count)


def main(job, *paths):
    if job == "read":
        for path in map(Path, paths):
            read = read_images if path.is_dir() else read_table
            print(f"{path.stem:7} {min(timeit.repeat(lambda: read(path), number=1, repeat=3)):8.3f}", flush=True)
    elif job == "products":
        row_count, input_count = map(int, paths)
        x, weights, out = (np.ones(shape, "f4") for shape in [(1000, input_count), (input_count, 2048), (1000, 2048)])
        print(f"{timeit.timeit(lambda: np.matmul(x, weights, out=out), number=row_count // 1000):.3f}")
    elif job == "fit":
        fit_pipeline(*paths)
    else:
        run_pipeline(job, *paths)


if __name__ == "__main__":
    main(*sys.argv[1:])

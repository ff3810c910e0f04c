"""Generated tables of many shapes. Each generator returns row_count rows with their classes or regression targets."""

import numpy as np


def generate_curved(random, row_count):
    x = random.standard_normal((row_count, 10))
    return x, x[:, 0] * x[:, 1] + np.sin(2 * x[:, 2]) + x[:, 3] / 2 + 0.3 * random.standard_normal(row_count) > 0


def generate_wide(random, row_count):
    y = random.integers(2, size=row_count)
    return random.standard_normal((row_count, 20_000)) + np.outer(y, np.arange(20_000) < 400) / 2, y


def generate_chequerboard(random, row_count):
    x = random.uniform(0, 6, (row_count, 2))
    return x, x.astype(int).sum(1) % 2


def generate_clusters(random, row_count):
    y = random.integers(200, size=row_count)
    return random.standard_normal((200, 30))[y] + random.standard_normal((row_count, 30)), y


def generate_rare(random, row_count):
    y = random.choice(4, row_count, p=[0.98795, 0.01, 0.002, 0.00005])
    return 3.5 * np.eye(4, 15, -1)[y] + random.standard_normal((row_count, 15)), y


def generate_teacher(random, row_count):
    """Five classes from a small tanh network."""
    x = random.standard_normal((row_count, 50))
    scores = np.tanh(x @ random.standard_normal((50, 12)) / 4) @ random.standard_normal((12, 5))
    return x, (scores + 0.3 * random.gumbel(size=(row_count, 5))).argmax(1)


def generate_friedman(random, row_count):
    """The first problem of Friedman (1991)."""
    x = random.uniform(size=(row_count, 10))
    signal = 10 * np.sin(np.pi * x[:, 0] * x[:, 1]) + 20 * (x[:, 2] - 0.5) ** 2 + 10 * x[:, 3] + 5 * x[:, 4]
    return x, signal + random.standard_normal(row_count)


ROW_COUNTS = {
    generate_curved: [100, 100_000, 1_000_000],
    generate_wide: [100, 1_000],
    generate_chequerboard: [20_000],
    generate_clusters: [20_000],
    generate_rare: [100_000],
    generate_teacher: [100_000],
    generate_friedman: [100_000, 1_000_000],
}


def write_tables(directory):
    directory.mkdir(parents=True, exist_ok=True)
    for generate, row_counts in ROW_COUNTS.items():
        for row_count in row_counts:
            x, y = generate(np.random.default_rng(row_count), row_count + (500 if generate is generate_wide else 50_000))
            header = ",".join([*(f"x{j}" for j in range(x.shape[1])), "target" if y.dtype == float else "class"])
            for split, values in zip(("train", "test"), np.split(np.column_stack([x, y]), [row_count])):
                name = f"{generate.__name__.removeprefix('generate_')}{row_count}-{split}.csv"
                np.savetxt(directory / name, values, "%.5g", ",", header=header, comments="")

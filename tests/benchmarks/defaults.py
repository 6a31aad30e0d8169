"""Four default runs, tuning included, each beside its peer. Arguments choose among trees, ratings, sequences and grid.

The ratings and the histograms are generated. The peer of the parser and of the histograms is release 0.1.0.
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from harness import BARY, data_folder, print_table, released_bary, run
from ratings import rank_loss
from surprise import SVD, Dataset, Reader

USERS, ITEMS, RATINGS = 6000, 3700, 1_000_000
LONG_SEQUENCES, LONG_TOKENS = 5, 5000
SIDE, BLOBS, FEW_BLOBS, TEST_BLOBS = 64, 300, 40, 50


def measure(program, train, test, *options):
    """The training, the prediction, and the report of `eval`."""
    model = train.with_name("model")
    fit = run(program, "train", train, *options, "-m", model, "--quiet")
    predicted = run(program, "predict", test, "-m", model, "--quiet")
    return fit, predicted, run(program, "eval", test, "-m", model, "--json", "--quiet").json()


def row(work, fit, predicted, figure):
    return [work, f"{fit.seconds:.1f} s", f"{fit.processor:.1f} s", f"{predicted.seconds:.2f} s", figure]


def programs():
    return {"bary": BARY, "0.1.0": released_bary()}.items()


def trees(folder):
    (folder / "train.ptb").write_bytes((data_folder() / "trees/train.ptb").read_bytes())
    for name, program in programs():
        *runs, report = measure(program, folder / "train.ptb", data_folder() / "trees/test.ptb", "--space", "tree")
        yield row(f"trees, {name}", *runs, f"bracket F1 {100 * report['metrics']['bracket_f1']:.2f}")


def draw_ratings(count):
    """Rows of user, item and stars, from biases, 20 factors and noise. Users tend to rate what they like."""
    random = np.random.default_rng(0)
    scales = np.arange(1, 21) ** -0.6
    tastes = random.normal(size=(USERS, len(scales))) @ (random.normal(size=(ITEMS, len(scales))) * scales).T
    tastes *= 0.5 / tastes.std()
    popularity = np.minimum(random.normal(0, 1.6, ITEMS), 3)
    quality = 0.12 * (popularity - 2) + random.normal(0, 0.4, ITEMS)
    activity = random.lognormal(0, 1.05, USERS)
    counts = np.minimum(20 + activity * (count - 20 * USERS) / activity.sum(), 0.7 * ITEMS).round().astype(int)
    rows = []
    for user, own in enumerate(counts):
        chosen = np.argsort(-popularity - tastes[user] - random.gumbel(size=ITEMS))[:own]
        stars = 3.5 + random.normal(0, 0.4) + quality[chosen] + tastes[user, chosen] + random.normal(0, 0.8, own)
        rows.append(np.c_[np.full(own, user), chosen, np.clip(stars.round(), 1, 5)])
    return np.concatenate(rows)


def write_ratings(folder):
    """A quarter more is drawn, and held out."""
    table = draw_ratings(RATINGS * 5 // 4)
    held = np.random.default_rng(1).random(len(table)) < 0.2
    for name, own in {"train.csv": ~held, "test.csv": held}.items():
        np.savetxt(folder / name, table[own], fmt="%d", delimiter=",", header="user,item,rating", comments="")
    return table[held]


def ratings(folder):
    test = write_ratings(folder)
    *runs, report = measure(BARY, folder / "train.csv", folder / "test.csv", "--space", "ranking")
    yield row("10⁶ ratings, bary", *runs, f"rank loss {report['loss']:.4f}")

    began, used = time.perf_counter(), time.process_time()
    data = Dataset.load_from_file(str(folder / "train.csv"), Reader(sep=",", skip_lines=1))
    svd = SVD(random_state=0).fit(data.build_full_trainset())
    fitted, used = time.perf_counter(), time.process_time() - used
    scores = np.array([svd.predict(f"{user:.0f}", f"{item:.0f}", clip=False).est for user, item, _ in test])
    times = f"{fitted - began:.1f} s", f"{used:.1f} s", f"{time.perf_counter() - fitted:.2f} s"
    yield ["10⁶ ratings, Surprise's SVD", *times, f"rank loss {rank_loss(test, scores):.4f}"]


def write_sequences(folder):
    """The first sentences of the chunking data, as they are and joined into a few long sequences."""
    for name in ("train", "test"):
        groups = [[]]
        for sentence in (data_folder() / f"chunking/{name}.txt").read_text().strip().split("\n\n"):
            if sum(text.count("\n") + 1 for text in groups[-1]) >= LONG_TOKENS:
                groups.append([])
            groups[-1].append(sentence)
        for length, gap in {"short": "\n\n", "long": "\n"}.items():
            text = "\n\n".join(gap.join(group) for group in groups[:LONG_SEQUENCES])
            (folder / f"{length}-{name}.txt").write_text(text + "\n")


def sequences(folder):
    write_sequences(folder)
    for learner in ("ssvm", "perceptron", "logistic"):
        for length in ("long", "short"):
            files = folder / f"{length}-train.txt", folder / f"{length}-test.txt"
            *runs, report = measure(BARY, *files, "--space", "sequence", "--learner", learner)
            yield row(f"{length} sequences, {learner}", *runs, f"chunk F1 {100 * report['metrics']['chunk_f1']:.2f}")


def write_blobs(path, count, seed):
    """Two blobs in each picture, whose places and widths depend on six inputs, and on noise."""
    random = np.random.default_rng(seed)
    inputs = random.uniform(-1, 1, (count, 6))
    hidden = (np.sin(1.5 * inputs) + random.normal(0, 0.05, inputs.shape)).reshape(count, 2, 3, 1, 1)
    rows, columns = np.meshgrid(*[np.linspace(-1, 1, SIDE)] * 2, indexing="ij")
    squares = (rows - 0.6 * hidden[:, :, 0]) ** 2 + (columns - 0.6 * hidden[:, :, 1]) ** 2
    pictures = (255 * np.exp(-squares / (2 * (0.2 + 0.07 * hidden[:, :, 2]) ** 2))).sum(axis=1).round()
    names = [f"x{j}" for j in range(6)] + [f"bin{j}" for j in range(SIDE**2)]
    np.savetxt(path, np.c_[inputs, pictures.reshape(count, -1)], "%.5g", ",", header=",".join(names), comments="")


def grid(folder):
    """Release 0.1.0 takes a second for each exact map, and hours to tune. So it gets few rows, and the settings."""
    files = folder / "train.csv", folder / "test.csv"
    options = "--target", f"bin0..bin{SIDE**2 - 1}", "--space", "histogram"
    options += "--set", "loss=wasserstein", "--set", f"grid={SIDE}x{SIDE}"
    write_blobs(files[0], BLOBS, seed=0)
    write_blobs(files[1], TEST_BLOBS, seed=1)
    *runs, report = measure(BARY, *files, *options)
    yield row(f"wasserstein, {BLOBS} rows, bary", *runs, f"transport cost {report['loss']:.3f}")

    write_blobs(files[0], FEW_BLOBS, seed=0)
    options += "--kernel", "gaussian", "--gamma", 0.1, "--lambda", 0.0001, "--scale", "none"
    for name, program in programs():
        *runs, report = measure(program, *files, *options)
        yield row(
            f"wasserstein, {FEW_BLOBS} rows, given settings, {name}", *runs, f"transport cost {report['loss']:.3f}"
        )


def rows(folder):
    comparisons = {compare.__name__: compare for compare in (trees, ratings, sequences, grid)}
    for name in sys.argv[1:] or comparisons:
        yield from comparisons[name](folder)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print_table(["work", "train", "its processor time", "predict", "on the test file"], rows(Path(scratch)))

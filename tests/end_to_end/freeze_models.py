"""Writes the model fixtures of a new format version: `python3 freeze_models.py tests/frozen/vN/models`.

Each folder has the examples `data.*`, models trained on others like them, and what each model then said.
"""

import os
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
from conftest import Bary
from test_frozen_models import answers
from test_learner_table import DATA, TABLE, lines, text

FAMILIES = ["ridge", "boosting", "knn", "low-rank", "factors", "logistic", "ssvm", "one-vs-all"]
SMALL = {"boosting": "--learner-set depth=2 --learner-set rounds=12 --learner-set rate=0.3"}
OPTION_FILES = {
    "costs.csv": ",a,b,c\na,0,1,2\nb,1,0,1\nc,4,1,0\n",
    "tree.txt": "all ab\nall c\nab a\nab b\n",
    "attributes.csv": "a,1,0\nb,0,1\nc,1,1\n",
}


def sparse(count, seed):
    points = np.random.default_rng(seed).random((count, 2)).round(3)
    return lines(f"{int(u > v)} 1:{u} {2 + k % 3}:{v}" for k, (u, v) in enumerate(points))


def mixed(count, seed):
    sizes = np.random.default_rng(seed).integers(1, 9, count)
    rows = (
        f"{k},{['red', 'blue'][k % 2]},{size if k % 7 else ''},{size + 5 * (k % 2)}" for k, size in enumerate(sizes)
    )
    return lines(["id,colour,size,price", *rows])


def series(count, seed):
    """A sorted column, a wild cell, and weights."""
    gusts = np.random.default_rng(seed).normal(size=4 * count).round(3)
    rows = (f"{k / 2},{-9999 if k == 9 else gust},{1 + k % 3},{k / 9 + gust**2:.3f}" for k, gust in enumerate(gusts))
    return lines(["hour,gust,w,level", *rows])


def skewed(count, seed):
    sizes, slopes = np.random.default_rng(seed).normal(size=(2, count))
    rows = (
        f"{np.exp(u):.3f},{v:.3f},{'abc'[k % 3]},{1 + k % 2},{u * v + k % 3:.3f}"
        for k, (u, v) in enumerate(zip(sizes, slopes, strict=True))
    )
    return lines(["size,slope,kind,w,level", *rows])


def noisy(count, seed):
    """With rows enough for trees to learn where the errors are large."""
    u, v, noise = np.random.default_rng(seed).random((3, 3000 if count > 10 else count)).round(3)
    return lines(["u,v,level", *(f"{a},{b},{a + b * c:.3f}" for a, b, c in zip(u, v, noise, strict=True))])


def untidy(count, seed):
    """Decimal commas, and categories and labels that are spelled in several ways."""
    random = np.random.default_rng(seed)
    towns, codes = ["Oslo", "oslo", "NA", "none", "", "Zu\u0308rich"], ["02134", "2134", "1.10", "1.1", "7.0"]
    labels = ["345.10", "345.1", "250.00", "NA", "6.0"]
    prices = [f"{x:,.{k % 2}f}".translate({44: ".", 46: ","}) for k, x in enumerate(random.uniform(1, 5e3, count))]
    rows = (f"{towns[k % 6]};{codes[k % 5]};{price};{random.choice(labels)}" for k, price in enumerate(prices))
    return lines(["town;code;price;label", *rows])


def encoded(count, seed):
    """A text, a date, a bag, and numbers with gaps."""
    random = np.random.default_rng(seed)
    rows = []
    for k in range(count // 2):
        words = " ".join(random.choice(["my", "Café", "東京", "lost", "🙂"], 3))
        when = f"{13 + k % 15}/{1 + k % 12}/{20 + k % 3} {random.integers(24)}:30+01:00"
        peaks = f"p{k % 3}:{random.random():.2f} q:{k}"
        rows.append(f"{words},{when},{peaks},{k if k % 5 else ''},{words.count('lost') + k % 12 / 6:.2f}")
    return lines(["note,when,peaks,size,cost", *rows])


def ratings(name, _):
    """No two users or items are alike, since the processor's rounding would decide a tie between them."""
    random = np.random.default_rng(0)
    stars = np.clip(3 + random.normal(size=(20, 2)) @ random.normal(size=(2, 15)), 1, 5).round(1)
    rows = (f"{u},{i},{stars[u, i]}" for u, i in np.ndindex(stars.shape) if ((u + i) % 5 == 0) == (name == "test"))
    Path(f"{name}.csv").write_text(lines(["user,item,rating", *rows]))
    return f"{name}.csv", ""


def cases():
    """The folder, what writes its data, and for each model the words that train it."""
    data = DATA | {"ranking form=ratings": ratings}
    covered = set()
    for row, cells in TABLE.items():
        space, *options = row.split()
        words = " ".join(["--space", space, *(f"--set {option}" for option in options if "=" in option)])
        kind = row if "form=" in row else space
        learners = [name for name in (cells if row == "classes" else FAMILIES) if cells[name] != "–"]
        new = [name for name in learners if name == "ridge" or (kind, name) not in covered]
        covered |= {(kind, name) for name in new}
        folder = "-".join([space, *(option.split("=")[-1] for option in options)])
        models = {name: f"{words} --learner {name} {SMALL.get(name, '')}" for name in new}
        yield folder, data.get(row) or data[space], models
    further = {
        "nystrom": "--centers 10 --precision single --keep-rows",
        "linear": "--kernel linear",
        "calibrated": "--calibrate 0.3 --kernel matern",
        "costs": "--set costs=costs.csv",
        "taxonomy": "--set taxonomy=tree.txt",
        "attributes": "--set features=attributes.csv",
    }
    yield "classes-options", DATA["classes"], {name: f"--space classes {words}" for name, words in further.items()}
    yield "classes-sparse", text(".libsvm", sparse), {"ridge": "--space classes"}
    yield "vector-columns", text(".csv", mixed), {"ridge": "--space vector"}
    shares = " ".join(
        f"--learner-set {name}" for name in ["kernel_share=2", "linear_share=1", "trees_share=1", "rounds=9"]
    )
    blend = f"--space vector --weight w --learner auto --scale ranks --metric full {shares}"
    yield "vector-blend", text(".csv", skewed), {"auto": blend}
    yield "vector-absolute-blend", text(".csv", skewed), {"auto": f"{blend} --set loss=absolute"}
    yield "vector-trend", text(".csv", series), {"ridge": "--space vector --weight w"}
    given = "--kernel gaussian --gamma 0.3 --lambda 1e-3 --scale standard"
    gridded = {
        "circle": "--set loss=arc --set grid=12",
        "sphere": "--set loss=arc --set grid=12",
        "vector": "--set loss=absolute --set grid=12",
        "product": "--set circle.grid=12",
    }
    for space, words in gridded.items():
        yield f"{space}-grid", DATA[space], {"ridge": f"--space {space} {words} {given}"}
    for space, loss in [("multilabel", "cosine"), ("multilabel", "jaccard"), ("vector", "cosine")]:
        yield f"{space}-{loss}", DATA[space], {"ridge": f"--space {space} --set loss={loss} {given}"}
    yield "sequence-bonus", DATA["sequence"], {"ssvm": "--space sequence --set bonus=0.5"}
    yield "classes-answers", DATA["classes"], {"probabilities": f"--space classes --calibrate 0.3 {given}"}
    quantiles = f"--space vector --set loss=quantile --set grid=12 --calibrate 0.2 --centers 20 --split random {given}"
    yield "vector-answers", text(".csv", noisy), {"intervals": quantiles}
    yield "classes-untidy", text(".csv", untidy), {"ridge": f"--space classes --categorical code --missing , {given}"}
    weights = "--block-weight note.text=2 --block-weight when.hour=0.5"
    yield "vector-encoders", text(".csv", encoded), {"ridge": f"--space vector {given} {weights}"}


def freeze(bary, folder, write, models):
    random = np.random.default_rng(0)
    (train, words), (test, _) = write("train", random), write("test", random)
    folder.mkdir(parents=True)
    if Path("test").is_dir():
        shutil.copy("test/0.npy", folder / "data.npy")
        shutil.copy("test-out/0.npy", folder / "truth.npy")
        words += " --parts 40"
    else:
        shutil.copy(test, folder / f"data{Path(test).suffix}")
    for name, contents in OPTION_FILES.items():
        Path(name).write_text(contents)
    for name, own in models.items():
        model = folder / f"{name}.bary"
        bary("train", train, words, own, "--threads 1 -m", model)
        if bary.json("info -m", model)["rows_held"] == 0:  # which its reasons need
            bary("train", train, words, own, "--keep-rows --threads 1 -m", model)
        model.with_suffix(".txt").write_text(answers(bary, model))


if __name__ == "__main__":
    root = Path(sys.argv[1]).resolve()
    for name, write, models in cases():
        with tempfile.TemporaryDirectory() as scratch:
            os.chdir(scratch)
            freeze(Bary(), root / name, write, models)

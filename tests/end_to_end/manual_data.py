"""Small files with the names and columns that the manual's commands use.

A file is written when a command first names it. A new page gets those of FILES. If it means something else by one of
their names, or needs a file of its own, it has an entry in OF_PAGE.
"""

import gzip
import re
import shutil
from pathlib import Path

import numpy as np
import test_dependencies
import test_sequences
import test_trees
from conftest import ROOT, shell
from PIL import Image
from test_learner_table import queries
from test_text import tickets
from test_time import day
from test_trees import lines


def text(contents):
    def write(path):
        path.write_bytes(gzip.compress(contents.encode()) if path.suffix == ".gz" else contents.encode())

    return write


POINTS = np.random.default_rng(0).uniform(-1, 1, (60, 2)).round(3)


def rows(targets_of, separator=","):
    """Two features, from which the targets follow."""
    return lines(separator.join(map(str, [u, v, *targets_of(u, v)])) for u, v in POINTS)


def table(header, targets_of):
    return text(f"u,v,{header}".rstrip(",") + "\n" + rows(targets_of))


def names(stem, numbers):
    return ",".join(f"{stem}{k}" for k in numbers)


def labels(*choices):
    return table("label", lambda u, v: [choices[int((u + 1) / 2.001 * len(choices))]])


def bump(u, bins):
    return np.exp(-((np.linspace(-1, 1, bins) - u) ** 2) * 9).round(4)


def pictures(change):
    def write(path):
        path.mkdir()
        down, right = np.mgrid[:20, :20]
        for k in range(2):
            picture = 128 + 100 * np.sin(right * np.cos(k + 0.5) + down * np.sin(k + 0.5))
            Image.fromarray(change(picture, k).astype("u1")).save(path / f"{k}.png")

    return write


def classes_of_pictures(path):
    path.mkdir()
    SMALL(path / "light")
    pictures(lambda picture, k: picture / 4)(path / "dark")


def poses(path):
    SMALL(Path("poses"))
    path.write_text(lines(["file,angle", *(f"poses/{k % 2}.png,{40 + 90 * (k % 2)}" for k in range(8))]))


def shards(path):
    for k in range(4):
        DIGITS(path.with_name(f"{k}.csv"))


def model(data, words):
    def write(path):
        FILES[data](Path(data))
        shell("bary", "train", data, *words.split(), "-m", path)

    return write


def installation():
    return Path(shutil.which("bary")).parents[1]


def last_step_of_the_tutorial(path):
    shutil.copy(ROOT / f"apps/examples/spaces/{Path.cwd().name}.cpp", ".")
    shell("cmake", "-B", path, "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={installation()}")


WIND = table("direction", lambda u, v: [(90 * u + 40 * v) % 360])
FEATURES = table("", lambda u, v: [])
DIGITS = table("digit", lambda u, v: [int(u > 0) + int(v > 0)])
ORDERS = table("order", lambda u, v: [">".join("abc"[j] for j in np.argsort([u, v, 0]))])
HALVES = table(names("low", range(128)), lambda u, v: np.outer(bump(u, 8), bump(v, 16)).ravel())
PLACES = table("latitude,longitude", lambda u, v: [40 * u, 90 * v])
MOLECULES = table(
    "key,fingerprint", lambda u, v: [f"k{int(5 * v)}", "|".join(np.compress(bump(u, 4) > 0.05, list("abcd")))]
)
SMALL = pictures(lambda picture, k: picture)
LARGE = pictures(lambda picture, k: np.kron(picture, np.ones((3, 3))))
ANGLES = pictures(lambda picture, k: np.full(picture.shape, np.degrees(k + 0.5)))
SENTENCES = list(test_sequences.sentences(30))
CHUNKS = text(test_sequences.columns(SENTENCES))
TREES = text(lines(test_trees.trees(30)))
TREEBANK = text(test_dependencies.treebank(test_dependencies.parses(30)))
QUERIES = text(queries(15, 0))
RATINGS = [f"{user},{item},{1 + 4 * ((user + item) % 2)}" for user in range(20) for item in range(15)]
ARFF = lines(["@relation songs", "@attribute u numeric", "@attribute v numeric"])
ARFF += lines([*(f"@attribute mood{k} {{0,1}}" for k in range(6)), "@data"])
COSTS = re.search(r"```csv\n(.*?)```", (ROOT / "docs/spaces/classes.md").read_text(), re.DOTALL)[1]

HOURS = [f"{day(k // 24)} {k % 24:02}:00:00,1,{k % 7 / 9:.2f},0.5,0.1" for k in range(150)]
RENTALS = text(
    lines(["time,weathersit,temp,hum,windspeed,cnt", *(f"{row},{k % 24 * 9 + k % 5}" for k, row in enumerate(HOURS))])
)
INTENTS = dict.fromkeys(
    ["tickets.csv", "later-tickets.csv"], text(lines(["text,category", *map(",".join, tickets(90, 0))]))
)
NAMES = text(test_sequences.columns([token[::2] for token in row] for row in SENTENCES))

FILES = {
    **dict.fromkeys(["wind.csv", "test.csv", "huge.csv", "data.csv"], WIND),
    **dict.fromkeys(["new.csv", "live.csv"], FEATURES),
    "vowel.csv": ORDERS,
    "halves.csv": HALVES,
    "music.csv": PLACES,
    **dict.fromkeys(["low", "photos", "prints", "test/prints"], SMALL),
    "high": LARGE,
    **dict.fromkeys(["angles", "test/angles"], ANGLES),
    **dict.fromkeys(["chunks.txt", "new.txt"], CHUNKS),
    **dict.fromkeys(["treebank.ptb", "test.ptb"], TREES),
    "digits.csv": DIGITS,
    "tickets.csv": text(lines(["body,topic", *map(",".join, tickets(60, 0))])),
    "shards/*.csv": shards,
    "images.npy": lambda path: np.save(path, POINTS),
    "labels.npy": lambda path: np.save(path, (POINTS > 0).sum(axis=1)),
    "reviews.csv": labels("low", "mid", "high"),
    "patients.csv": labels("well", "ill"),
    "costs.csv": text(COSTS),
    "ridges.csv": table("angle", lambda u, v: [60 * u % 180]),
    "normals.csv": table("nx,ny,nz", lambda u, v: [u, v, 1]),
    "faces.csv": table(names("emotion", range(6)), lambda u, v: bump(u, 6)),
    "emotions.arff": text(ARFF + rows(lambda u, v: (bump(u, 6) > 0.2).astype(int))),
    "films.csv": table("genres", lambda u, v: ["|".join(np.compress(bump(u, 4) > 0.05, list("abcd")))]),
    "news.svm": text(lines(f"{int(u > 0)},{2 + int(v > 0)} 1:{u} 2:{v}" for u, v in POINTS)),
    "trips.csv": table("heading,hour,east,north", lambda u, v: [90 * u % 360, 12 + 11 * v, u + v, u - v]),
    "survey.csv": table("tea,rum,gin", lambda u, v: 1 + np.argsort(np.argsort([u, v, 0]))),
    "markets.csv": table(names("c", range(9)), lambda u, v: (np.eye(3) + np.outer([u, v, 1], [u, v, 1])).ravel()),
    "tensors.csv": table("xx,xy,xz,yy,yz,zz", lambda u, v: [2 + u, v / 2, 0, 2, u / 2, 2 - v]),
    "robot.csv": table(names("torque", range(1, 8)), lambda u, v: v + bump(u, 7)),
    "prices.csv": table("price", lambda u, v: [5000 + 2000 * u]),
    "sales.csv": text(
        lines(["day,last_week,sales", *(f"{day(k)},{u},{u + v / 4:.3f}" for k, (u, v) in enumerate(POINTS))])
    ),
    "sizes.csv": table("p10,p50,p90", lambda u, v: [u, u + 1, u + v + 2]),
    "poses.csv": table("w,x,y,z", lambda u, v: [1, u, v, u * v]),
    "clicks.csv": text(
        "query,u,v,grade\n" + lines(f"{i // 4},{u},{v},{int(u > 0)}" for i, (u, v) in enumerate(POINTS))
    ),
    "letters.csv": text("word,u,v,letter\n" + lines(f"{i // 4},{u},{v},{u > 0}" for i, (u, v) in enumerate(POINTS))),
    "ratings.csv": text(lines(["user,item,rating", *(row for i, row in enumerate(RATINGS) if i % 7)])),
    "purchases.csv": text(lines(["user,item,rating", *(row for row in RATINGS[::3] if row.endswith(",1"))])),
    "pairs.csv": text("user,item\n0,0\n0,7\n"),
    "users.csv": text("user\n0\n1\n"),
    "ann.csv": text("user,item,rating\nann,0,5\nann,1,1\n"),
    "english.conllu": text(test_sequences.conllu(SENTENCES)),
    "text.txt": text("the dog sees a cat\n"),
    "tagger.bary": model("chunks.txt", "--space sequence --target 2 --ignore 3"),
    "parser.bary": model("treebank.ptb", "--space tree"),
}

OF_PAGE = {
    "docs/candidates.md": {f"molecules/{part}.csv.gz": MOLECULES for part in ["train", "test", "candidates"]},
    "README.md": {
        "wind.csv": text("east,north,hour,direction\n" + rows(lambda u, v: [6, (90 * u + 40 * v) % 360])),
        "now.csv": text("east,north,hour\n0.5,0.5,6\n"),
    },
    "docs/guides/routing.md": INTENTS,
    "docs/guides/serving.md": INTENTS,
    "docs/guides/forecast.md": dict.fromkeys(["rentals.csv", "tomorrow.csv", "last-month.csv"], RENTALS),
    "docs/guides/entities.md": dict.fromkeys(["names.conll", "later-names.conll"], NAMES),
    "docs/entities.md": {"entities.conll": NAMES},
    "docs/records.md": {"treebank.conllu": TREEBANK},
    "docs/encoders.md": {"photos": classes_of_pictures, "poses.csv": poses},
    "docs/plugins.md": {
        "PREFIX/include": lambda path: path.symlink_to(installation() / "include"),
        "median.cpp": lambda path: shutil.copy(ROOT / "tests/end_to_end/plugins/wrapped.cpp", path),
    },
    "docs/spaces/dependency.md": dict.fromkeys(["treebank.conllu", "test.conllu"], TREEBANK),
    "docs/spaces/product.md": {"wind.csv": table("direction,speed", lambda u, v: [90 * u % 360, 5 + v])},
    "docs/spaces/queries.md": {"train.txt": QUERIES, "new.txt": QUERIES},
    "docs/spaces/ratings.md": {"test.csv": text(lines(["user,item,rating", *RATINGS[::7]]))},
    "docs/tutorial.md": {"build": last_step_of_the_tutorial},
}

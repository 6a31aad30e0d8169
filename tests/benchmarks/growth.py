"""Each space on its data set, and on ten copies of it. Arguments choose rows by their start.

Tuning is cut short and passes are fixed, so that the method's own cost shows.
"""

import gzip
import re
import sys
import tempfile
from pathlib import Path

from harness import bary, print_table
from spaces import TASKS, locate

COPIES = 10
FIXED_PASSES = "--learner-set passes=2"
FURTHER = {"`sequence`, chunking": FIXED_PASSES, "`tree`, GUM": FIXED_PASSES}


def enlarge(path, folder):
    """The users and the queries of each copy are new ones."""
    large = folder / path.name.removesuffix(".gz")
    if path.is_dir():
        large.mkdir()
        for file in path.iterdir():
            for k in range(COPIES):
                (large / f"{k}-{file.name}").symlink_to(file)
        return large
    text = (gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()).decode()
    head = re.match({".csv": r".*\n", ".arff": r"(?is).*@data\s*"}.get(large.suffix, ""), text)[0]
    key = r"(?m)^(?=.)" if path.parent.name == "ratings" else r"(?<=qid:)"
    large.write_text(head + "".join(re.sub(key, f"{k + 10}", text[len(head) :]) for k in range(COPIES)))
    return large


def both_sizes(folder, *paths):
    folder.mkdir()
    return [paths, [enlarge(path, folder) for path in paths]]


def growth(runs):
    small, large = runs
    return [f"{small.seconds:.2f} → {large.seconds:.1f} s", f"{small.megabytes:,.0f} → {large.megabytes:,.0f} MiB"]


def measure(name):
    pattern, options = TASKS[name]
    data = locate(pattern, "train")
    outputs = [data.with_name("angles")] if data.is_dir() else []
    words = [*options.split(), *FURTHER.get(name, "").split(), "--time-limit", "0"]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        models = [folder / "small.bary", folder / "large.bary"]
        trained = [
            bary("train", inputs, *(f"--outputs={path}" for path in targets), *words, "-m", model)
            for (inputs, *targets), model in zip(both_sizes(folder / "train", data, *outputs), models, strict=True)
        ]
        predicted = [
            bary("predict", inputs, "-m", models[0], "-o", folder / "predictions")
            for (inputs,) in both_sizes(folder / "test", locate(pattern, "test"))
        ]
        small, large = (bary("info", "-m", model, "--json").json() for model in models)
    method = " → ".join(
        dict.fromkeys(info["solver"] if info["learner"] == "ridge" else info["learner"] for info in [small, large])
    )
    return [name, f"{small['examples']:,}", method, *growth(trained), *growth(predicted)]


if __name__ == "__main__":
    starts = tuple(f"`{word}" for word in sys.argv[1:]) or ("",)
    header = ["Space and data", "Examples", "Method", "`train`", "Its peak", "`predict`", "Its peak"]
    print_table(header, (measure(name) for name in TASKS if name.startswith(starts)))

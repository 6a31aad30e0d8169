"""The dependency parser beside UDPipe 1, trained on the same file and given the same columns, with gold tags.

UDPipe has its default settings, and keeps the pass that is best on the dev file. Its models stay in build/benchmarks,
since they take minutes to train. Both parsers are scored by conll18.py, which must agree with `bary eval`. Each is
timed as a whole program on one thread, from its model and a file to the parsed text. Arguments go to `bary train`.
"""

import gzip
import math
import sys
import tempfile
from pathlib import Path

from conll18 import attachment_scores
from harness import ROOT, bary, data_folder, print_table, run

COLUMNS = ["id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc"]
# The defaults of bary, and those of UDPipe.
INPUTS = [("form", "upos"), ("form", "upos", "feats")]
COPIES = 10  # of the test file, to time
UDPIPE = [sys.executable, Path(__file__).with_name("udpipe.py")]


def with_only(columns, part):
    """The text of a file of the treebank, with its other columns unused."""
    lines = []
    with gzip.open(data_folder() / f"dependencies/{part}.conllu.gz", "rt") as file:
        for line in file.read().splitlines():
            cells = line.split("\t")
            if len(cells) == len(COLUMNS):
                cells = [cell if name in ("id", *columns) else "_" for name, cell in zip(COLUMNS, cells, strict=True)]
            lines.append("\t".join(cells) + "\n")
    return "".join(lines)


def trained_udpipe(inputs, folder):
    """Its model, and the seconds of processor time that it took."""
    model = ROOT / f"build/benchmarks/{'-'.join(inputs)}.udpipe"
    seconds = model.with_suffix(".seconds")
    if not seconds.exists():
        model.parent.mkdir(parents=True, exist_ok=True)
        seconds.write_text(str(run(*UDPIPE, "train", model, folder / "train", folder / "dev").processor))
    return model, float(seconds.read_text())


def row(name, inputs, training, parse, folder):
    uas, las = attachment_scores(parse(folder / "bare").output, (folder / "test").read_text())
    timed = min((parse(folder / "copies") for _ in range(3)), key=lambda done: done.seconds)
    speed = timed.output.count("\n\n") / timed.seconds
    return [name, ", ".join(inputs), f"{100 * uas:.2f}", f"{100 * las:.2f}", f"{training:.0f} s", f"{speed:.0f}"]


def rows(inputs, folder):
    for part in ("train", "dev", "test"):
        (folder / part).write_text(with_only((*inputs, "head", "deprel"), part))
    (folder / "bare").write_text(with_only(inputs, "test"))
    (folder / "copies").write_text(COPIES * with_only(inputs, "test"))

    model = folder / "model"
    options = ["--space", "dependency", "--inputs", ",".join(inputs), *sys.argv[1:]]
    fit = bary("train", folder / "train", *options, "-m", model)

    def parse(file):
        return bary("predict", file, "-m", model, "--threads", 1)

    scores = attachment_scores(parse(folder / "bare").output, (folder / "test").read_text())
    reported = bary("eval", folder / "test", "-m", model, "--json").json()["metrics"]
    for name, score in zip(("uas", "las"), scores, strict=True):
        if not math.isclose(score, reported[name], rel_tol=1e-5):
            raise SystemExit(f"bary reports {name} {reported[name]}, and its trees have {score}")
    yield row(f"bary, in {fit.megabytes:.0f} MB", inputs, fit.processor, parse, folder)

    peer, seconds = trained_udpipe(inputs, folder)
    yield row("UDPipe 1", inputs, seconds, lambda file: run(*UDPIPE, "parse", peer, file), folder)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        header = ["parser", "inputs", "UAS", "LAS", "training, in processor time", "sentences a second"]
        print_table(header, (line for inputs in INPUTS for line in rows(inputs, Path(scratch))))

"""What the choice of a loss, a learner or a metric does on public data. Arguments name the tables to print."""

import gzip
import os
import sys
import tempfile
from pathlib import Path

from harness import bary, data_folder, print_table

PLAIN_RIDGE = "--learner ridge --metric none"


class Trials:
    """Commands are run in the folder of data sets, and give the space's own figures."""

    def __init__(self, folder):
        self.folder, self.model = folder, folder / "model.bary"

    def cross(self, words):
        return bary("cv", *words.split(), "--json").json()["metrics"]

    def test(self, training, test):
        """With the `seconds` of training."""
        seconds = bary("train", *training.split(), "-m", self.model).seconds
        return bary("eval", *test.split(), "-m", self.model, "--json").json()["metrics"] | {"seconds": seconds}


def rankings(trials):
    def taus(names, options):
        figures = [trials.cross(f"rankings/{name}.csv --space ranking {options}")["kendall_tau"] for name in names]
        return [f"{tau:.3f}" for tau in [*figures, sum(figures) / len(figures)]]

    names = ["authorship", "glass", "iris", "vehicle", "vowel", "wine"]
    options = ["", "--split random"]
    for loss in ["hamming", "footrule", "spearman", "lehmer"]:
        options.append(f"--split random {PLAIN_RIDGE} --set loss={loss}")
    print_table(["Options", *names, "Mean"], ([f"`{own}`", *taus(names, own)] for own in options))


def label_sets(trials):
    def cell(name, options):
        words = f"multilabel/{name}-train.arff --target last:6 --space multilabel {options}"
        figures = trials.test(words, f"multilabel/{name}-test.arff")
        return f"{figures['example_f1']:.3f}, {figures['hamming_loss']:.3f}"

    options = ["--set loss=f1", "--set loss=f1 --learner ssvm", "--set loss=hamming"]
    print_table(
        ["Options", "emotions", "scene"], ([f"`{own}`", cell("emotions", own), cell("scene", own)] for own in options)
    )


def pictures(trials):
    def files(part):
        return f"superres/{part}/low --outputs superres/{part}/high"

    def prints(part):
        return f"fingerprints/{part}/prints --outputs fingerprints/{part}/angles"

    def row(metric):
        options = f"--space patches --metric {metric}"
        large = trials.test(f"{files('train')} {options}", files("test"))
        ridges = trials.test(f"{prints('train')} {options} --set pixel=circle --set pixel.period=180", prints("test"))
        enlarged = [f"{large['psnr']:.2f} dB", f"{large['ssim']:.3f}", f"{large['seconds']:.0f} s"]
        return [f"`{metric}`", *enlarged, f"{large['bicubic_psnr']:.2f} dB", f"{ridges['angular_error']:.1f}°"]

    print_table(["`--metric`", "PSNR", "SSIM", "`train`", "Bicubic", "Ridge directions"], map(row, ["auto", "full"]))


def handwriting(trials):
    def wrong(train, test, options):
        words = f"handwriting/{train}.csv.gz --space sequence --group word {options}"
        return f"{1 - trials.test(words, f'handwriting/{test}.csv.gz')['accuracy']:.1%}"

    options = ["--kernel linear", "--kernel gaussian --metric none", "--kernel gaussian --metric full"]
    rows = ([f"`{own}`", wrong("small", "large", own), wrong("large", "small", own)] for own in options)
    print_table(["Options", "Trained on small", "Trained on large"], rows)


def dependencies(trials):
    def cell(scores):
        words = f"dependencies/train.conllu.gz --space dependency --time-limit 0 --set scores={scores}"
        figures = trials.test(words, "dependencies/dev.conllu.gz")
        return f"{100 * figures['uas']:.1f}, {100 * figures['las']:.1f}"

    names = ["arcs", "siblings", "grandparents"]
    print_table(["`--set scores=`", *names], [["UAS and LAS", *map(cell, names)]])


def histograms(trials):
    first = trials.folder / "first.csv"
    with gzip.open("usps/halves-test.csv.gz", "rt") as file:
        first.write_text("".join(file.readlines()[:301]))
    names = ["transport_cost", "hellinger", "kl", "total_variation"]

    def row(loss):
        options = f"--target low0..low127 --space histogram --set grid=8x16 --set loss={loss} {PLAIN_RIDGE}"
        figures = trials.test(f"usps/halves-train.csv.gz {options}", str(first))
        return [f"`{loss}`", *(f"{figures[name]:.3f}" for name in names), f"{figures['seconds']:.0f} s"]

    losses = ["hellinger", "wasserstein", "sinkhorn", "entropic", "fisher", "kde"]
    print_table(["`loss`", *names, "`train`"], map(row, losses))


def places(trials):
    def cell(loss):
        words = f"music/train.csv --target latitude,longitude --space sphere --set coordinates=latlon --set loss={loss}"
        return f"{trials.test(words, 'music/test.csv')['error_km']:,.0f} km"

    losses = ["arc", "chordal", "geodesic"]
    print_table(["`loss`", *losses], [["Mean error", *map(cell, losses)]])


TABLES = [rankings, label_sets, pictures, handwriting, dependencies, histograms, places]

if __name__ == "__main__":
    os.chdir(data_folder())
    with tempfile.TemporaryDirectory() as scratch:
        for table in TABLES:
            if table.__name__ in sys.argv[1:] or not sys.argv[1:]:
                print(f"\n{table.__name__}\n")
                table(Trials(Path(scratch)))

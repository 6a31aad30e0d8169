"""Default runs on text, alone and with MiniLM, beside scikit-learn on TF-IDF of words and characters."""

import csv
import gzip
import io
import tempfile
import time
from pathlib import Path

import numpy as np
from harness import ROOT, bary, data_folder, print_table
from huggingface_hub import snapshot_download
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, roc_auc_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.svm import LinearSVC


def minilm():
    folder = ROOT / "build/models/minilm"
    files = ["onnx/model.onnx", "tokenizer.json", "config.json"]
    snapshot_download("Xenova/all-MiniLM-L6-v2", allow_patterns=files, local_dir=folder)
    return ["--encoder", folder]


def read(path):
    with gzip.open(path, "rt", newline="") as file:
        return map(list, zip(*list(csv.reader(file))[1:], strict=True))


def fit_peer(classifier, texts, targets):
    words = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True)
    characters = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True)
    began = time.perf_counter()
    pipeline = make_pipeline(make_union(words, characters), classifier).fit(texts, targets)
    return pipeline, time.perf_counter() - began


def measure(train, test, model, space, encoder):
    seconds = bary("train", train, "--space", *space, "-m", model, *encoder).seconds
    return bary("eval", test, "-m", model, "--json", *encoder).json()["metrics"], seconds


def out_of_scope(folder, model, encoder):
    """The area under the ROC curve of --risk, as a test for the queries of oos_test."""

    def risks(name):
        output = bary("predict", folder / f"{name}.csv.gz", "-m", model, "--risk", *encoder).output
        return [float(row["expected_loss"]) for row in csv.DictReader(io.StringIO(output))]

    known, unknown = risks("test"), risks("oos_test")
    return roc_auc_score([0] * len(known) + [1] * len(unknown), known + unknown)


def intents(model, encoders):
    for name in ["banking77", "clinc150"]:
        folder = data_folder() / "text" / name
        train, test = folder / "train.csv.gz", folder / "test.csv.gz"
        row = [f"{name}, accuracy"]
        areas = []
        for encoder in encoders:
            metrics, seconds = measure(train, test, model, ["classes"], encoder)
            row.append(f"{metrics['accuracy']:.1%}, {seconds:.0f} s")
            if (folder / "oos_test.csv.gz").exists():
                areas.append(f"{out_of_scope(folder, model, encoder):.3f}")
        peer, seconds = fit_peer(LinearSVC(), *read(train))
        yield [*row, f"{peer.score(*read(test)):.1%}, {seconds:.0f} s"]
        if areas:
            yield [f"{name}, ROC AUC of `--risk` for queries out of scope", *areas, ""]


def emotions(model, encoders):
    train, test = (data_folder() / f"text/goemotions/{name}.csv.gz" for name in ["train", "test"])
    row = ["goemotions, macro and example F1"]
    for encoder in encoders:
        metrics, seconds = measure(train, test, model, ["multilabel", "--set", "loss=f1"], encoder)
        row.append(f"{100 * metrics['macro_f1']:.1f}, {100 * metrics['example_f1']:.1f}, {seconds:.0f} s")
    (texts, sets), (new_texts, new_sets) = read(train), read(test)
    binary = MultiLabelBinarizer().fit(one.split("|") for one in sets)
    labels, truth = (binary.transform(one.split("|") for one in side) for side in [sets, new_sets])
    peer, seconds = fit_peer(OneVsRestClassifier(LogisticRegression(solver="liblinear")), texts, labels)
    # The threshold of the data's authors. A set that would be empty gets its likeliest label.
    chances = peer.predict_proba(new_texts)
    predicted = chances >= np.minimum(0.3, chances.max(axis=1, keepdims=True))
    macro, example = (100 * f1_score(truth, predicted, average=mean) for mean in ["macro", "samples"])
    return [*row, f"{macro:.1f}, {example:.1f}, {seconds:.0f} s"]


def entities(model, encoders):
    train, test = (data_folder() / f"entities/{name}.conll.gz" for name in ["train", "test"])
    results = (measure(train, test, model, ["sequence"], encoder) for encoder in encoders)
    return ["entities, F1", *(f"{100 * metrics['chunk_f1']:.1f}, {seconds:.0f} s" for metrics, seconds in results), ""]


def rows(model):
    encoders = [[], minilm()]
    yield from intents(model, encoders)
    yield emotions(model, encoders)
    yield entities(model, encoders)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print_table(["", "Alone", "With MiniLM", "scikit-learn"], rows(Path(scratch, "model.bary")))

"""The page that `eval --report` writes."""

import html
import re
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest
from test_confidence import column, rows_of
from test_learner_table import DATA, TABLE
from test_probabilities import probabilities, write_classes
from test_time import day, write


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.text = [], [], ""
        self.source = Path(path).read_text()
        self.feed(self.source)
        self.conclusion = html.unescape(re.search("<h1>(.*?)</h1>", self.source)[1])
        self.sections = re.findall("<h2>(.*?)</h2>", self.source)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name in ["href", "src"]]

    def handle_data(self, data):
        self.text += data + " "

    def section(self, title):
        return self.source.split(f"<h2>{title}</h2>")[1].split("</section>")[0]


@pytest.mark.parametrize("row", [row for row in TABLE if row in DATA])
def test_every_space_answers_and_reports(bary, row):
    space, *options = row.split()
    random = np.random.default_rng(0)
    (data, words), (test, _) = DATA[row]("train", random), DATA[row]("test", random)
    settings = " ".join(f"--set {option}" for option in options if "=" in option)
    bary(f"train {data} {words} --space {space} {settings} --time-limit 1e-9 --calibrate 0.4 --keep-rows -m model")
    folder = "-o predicted" if space == "patches" else ""
    rows = rows_of(bary("predict", test.split()[0], "-m model --risk --coverage 0.6 --top 2 --explain 2", folder))
    assert len(rows) == bary.json("eval", test, "-m model --report page.html")["examples"]
    assert all(own["top1"] and own["row2"] and (own.get("set") or own["radius"]) for own in rows)
    assert np.isfinite(column(rows, "expected_loss")).all()
    page = Page("page.html")
    assert page.tags.count("svg") >= 2
    assert re.fullmatch(r"(The|Predicting .*, the) model [^{}]*\d[^{}]*\.", page.conclusion)
    assert page.sections[0] == "Beside the baselines"
    assert "Settings" in page.sections[-2:]
    assert all(link.startswith("data:image/png") for link in page.links)
    assert "Typical predictions" in page.text
    assert not re.search(r"\b(nan|inf)\b", Path("page.html").read_text().split("base64")[0])


@pytest.mark.parametrize("space", ["classes", "sequence"])
def test_a_script_in_a_label_stays_text(bary, space):
    label, name = "<script>alert('x')</script>", "<img>&.txt"
    Path(name).write_text("".join(f"{i % 2}\t{label if i % 2 else '&amp'}\n\n" for i in range(20)))
    bary("train", name, "-m model --space", space)
    bary("eval", name, "-m model --report page.html")
    page = Page("page.html")
    assert not {"script", "img"} & set(page.tags)
    assert label in page.text
    assert name in page.text
    assert "would overwrite" in bary.error("eval", name, "-m model --report", name, status=2)


def test_a_classifier_is_set_beside_the_commonest_class_and_shows_its_surest_mistakes(bary):
    write_classes("train.csv", 400, 0)
    labels, _ = write_classes("test.csv", 400, 1)
    bary("train train.csv --space classes -m model")
    accuracy = bary.json("eval test.csv -m model --report page.html")["metrics"]["accuracy"]
    names, counts = np.unique(labels, return_counts=True)
    page = Page("page.html")
    assert page.conclusion.startswith(
        f"Predicting “animal”, the model is right on {accuracy:.1%} of the examples, against {counts.max() / 400:.1%} "
        f"for always answering “{names[counts.argmax()]}”: clearly better."
    )
    assert page.sections[1:5] == [
        "Which columns matter",
        "Confusion matrix",
        "Label by label",
        "Reliability of the probabilities",
    ]
    rows = rows_of(bary("predict test.csv -m model --probabilities --risk"))
    wrong = np.flatnonzero([row["animal"] for row in rows] != labels)
    surest = wrong[np.argsort(column(rows, "expected_loss")[wrong])[:3]]
    assert re.findall(r"test.csv:(\d+)", page.section("Worst predictions")) == [str(k + 2) for k in surest]
    assert f"{probabilities(rows, names)[surest[0]].max():.1%}" in page.section("Worst predictions")


def test_a_forecast_is_set_beside_its_column_and_drawn_over_time(bary):
    random = np.random.default_rng(0)
    x = random.normal(size=200).round(2)
    y = (10 * x + random.normal(size=200)).round(2)
    write("series.csv", "day,x,rival,y", map(day, range(200)), x, (y + 0.2).round(2), y)
    bary("train series.csv --ignore rival --space vector -m model")
    scores = bary.json("eval series.csv -m model --baseline rival --report page.html")
    page = Page("page.html")
    assert page.conclusion.startswith(
        f"Predicting “y”, the model misses by {scores['metrics']['mae']:.3g} on average, "
        "against 0.2 for the column “rival”"
    )
    assert page.conclusion.endswith("clearly worse.")
    assert "Predicted against true: y" in page.sections
    assert day(0) in page.section("Loss over time")
    assert day(199) in page.section("Loss over time")


def test_a_taggers_baseline_is_scored_on_the_same_file_and_only_mistakes_are_red(bary):
    Path("train.txt").write_text("a B-a-long-type\nb O\nc B-b\n\n" * 20)
    Path("test.txt").write_text("a O\nb O\nc B-b\n\n" * 9)
    bary("train train.txt --space sequence -m model")
    bary("eval test.txt -m model --report page.html")
    page = Page("page.html")
    assert re.findall(r"<td>([\d.]+)</td>", page.section("Beside the baselines")) == ["1", "1"]  # a wrong tag in each
    assert "for always answering “O”" in page.conclusion
    assert set(re.findall('fill="#d62728">(.*?)<', page.source)) == {"B-a-long-type"}


def test_the_conclusion_compares_like_with_like(bary):
    random = np.random.default_rng(0)
    x = random.normal(size=400).round(2)
    y = (10 * x + random.normal(size=400)).round(2)
    wild = (y + np.where(np.arange(400) % 10 == 0, 6, 0)).round(2)  # better in the mean, and worse in the square
    write("data.csv", "x,wild,rare,y", x, wild, ["" if k % 4 else value + 5 for k, value in enumerate(y)], y)
    bary("train data.csv --ignore wild,rare --space vector --kernel linear -m model")
    bary("eval data.csv -m model --baseline wild --report page.html")
    assert Page("page.html").conclusion.endswith("but by the loss that it was trained for, clearly better.")
    bary("eval data.csv -m model --baseline rare --report page.html")
    error = np.abs(bary.numbers("predict data.csv -m model") - y)[::4].mean()
    assert f"by {error:.3g} on average, against 5 for the column “rare” where" in Page("page.html").conclusion
    bary("eval - -m model --report page.html", stdin="x,y\n1,10\n2,0\n")
    assert Page("page.html").conclusion.endswith("too few examples to tell.")

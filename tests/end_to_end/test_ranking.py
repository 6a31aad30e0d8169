"""Queries and ratings through the command line."""

import csv
from pathlib import Path

import numpy as np
import pytest

LINEAR = "--kernel linear --lambda 0.001 --scale none"
SETTLED = f"--space ranking {LINEAR} --set centring=0.5 --set implicit=0.5 --set audience=0.5 --set prior=10"
RATINGS = f"--format ratings {SETTLED}"


def write(name, text):
    Path(name).write_text(text)


def write_rows(name, rows, header="user,item,rating\n", delimiter=","):
    write(name, header + "".join(delimiter.join(map(str, row)) + "\n" for row in rows))


def records(text):
    return list(csv.DictReader(text.splitlines()))


@pytest.fixture
def documents(bary):
    """Writes train.txt and test.txt, with the queries' rows interleaved. The first feature gives the grade."""
    random = np.random.default_rng(0)
    for name in ["train", "test"]:
        rows = [(int(3 * x), i % 30, x, y) for i, (x, y) in enumerate(random.random((240, 2)).round(4))]
        write(f"{name}.txt", "".join("{} qid:{} 1:{} 2:{}\n".format(*row) for row in rows))
        write_rows(f"{name}.csv", rows, "grade,query,x,y\n")
    return np.array(rows)


@pytest.mark.parametrize("loss", ["pairwise", "ndcg", "precision", "average-precision"])
@pytest.mark.parametrize(
    "how", ["--learner ridge --set embedding=calibrated", "--learner ssvm", "--learner perceptron"]
)
def test_every_loss_learns_to_rank_documents(bary, documents, loss, how):
    settings = "--kernel linear --scale none" if "perceptron" in how else LINEAR
    bary(f"train train.txt --space ranking --set loss={loss} --set k=4 {how} {settings} -m model")
    assert bary.json("eval test.txt -m model")["metrics"]["average_precision"] > 0.95


def test_predict_gives_each_row_its_rank_within_its_query(bary, documents):
    bary("train train.txt --space ranking -m model")
    assert bary("predict test.txt -m model").startswith("rank,score\n")
    ranks, scores = bary.numbers("predict test.txt -m model").T
    for query in range(30):
        own = documents[:, 1] == query
        assert list(ranks[own][np.argsort(-scores[own])]) == list(range(1, 9))
    assert bary.json("eval test.txt -m model")["metrics"]["ndcg@10"] > 0.98


def test_a_table_with_a_group_is_queries_too(bary, documents):
    bary(f"train train.txt --space ranking {LINEAR} -m sparse")
    bary(f"train train.csv --space ranking --group query --target grade {LINEAR} -m dense")
    assert bary.numbers("predict test.csv -m dense") == pytest.approx(bary.numbers("predict test.txt -m sparse"))
    assert bary.json(f"cv train.txt --space ranking --folds 3 {LINEAR}")["examples"] == 30


@pytest.mark.parametrize("grades", ["100", "001"])
def test_equal_documents_tie_in_either_order(bary, documents, grades):
    bary("train train.txt --space ranking --kernel gaussian --gamma 1 --lambda 0.01 -m model")
    write("tied.txt", "".join(f"{grade} qid:1 1:0.5\n" for grade in grades) + "0 qid:2 1:0.1\n")
    result = bary.json("eval tied.txt -m model")
    assert result["metrics"]["ndcg@10"] == pytest.approx(0.7103, abs=5e-5)
    assert (result["loss"], result["metrics"]["unscored"]) == (pytest.approx(1 - 0.7103, abs=5e-5), 1)


def test_a_query_may_continue_after_another(bary):
    Path("messy").write_bytes(b"2 qid:7 1:0.5 #doc=a 9:9\r\n1 qid:8 2:7\r\n0 qid:7 1:9")
    bary(f"train messy --space ranking {LINEAR} -m model")
    info = bary.json("info -m model")
    assert (info["examples"], info["features"]) == (2, 2)
    assert list(bary.numbers("predict messy -m model")[:, 0]) == [1, 1, 2]


@pytest.fixture
def tastes(bary):
    """Writes train.csv and test.csv. Even users like the even films, and odd users the odd ones."""
    random = np.random.default_rng(0)
    train, test = [], []
    for user in range(60):
        rows = [
            (f"u{user}", f"f{film}", 1 + 3 * ((user + film) % 2 == 0) + random.integers(2))
            for film in random.permutation(24)[:16]
        ]
        train += rows[:12]
        test += rows[12:]
    test = [test[i] for i in random.permutation(len(test))]
    write_rows("train.csv", train)
    write_rows("test.csv", test)
    return train, test


def rank_loss(rows, scores):
    losses = []
    for user in {row[0] for row in rows}:
        own = [(row[2], score) for row, score in zip(rows, scores, strict=True) if row[0] == user]
        pairs = [(r - q, (s < t) + (s == t) / 2) for r, s in own for q, t in own if r > q]
        if pairs:
            losses.append(sum(gap * wrong for gap, wrong in pairs) / sum(gap for gap, _ in pairs))
    return np.mean(losses)


@pytest.mark.parametrize("options", ["", f"--learner ssvm {LINEAR}"])
def test_ratings_are_ranked_by_taste(bary, tastes, options):
    _, test = tastes
    bary("train train.csv --format ratings --space ranking -m model", options)
    write_rows("pairs.csv", [row[:2] for row in test], header="")
    lines = records(bary("predict pairs.csv -m model"))
    assert list(lines[0]) == ["user", "item", "rank", "score"]
    assert [(line["user"], line["item"]) for line in lines] == [row[:2] for row in test]
    own = sorted((line for line in lines if line["user"] == "u0"), key=lambda line: -float(line["score"]))
    assert [line["rank"] for line in own] == ["1", "2", "3", "4"]
    result = bary.json("eval test.csv -m model")
    assert result["loss"] == pytest.approx(rank_loss(test, [float(line["score"]) for line in lines]))
    assert result["loss"] < 0.15 < 0.4 < result["metrics"]["item_bias_loss"]


def test_predict_never_reads_the_ratings(bary, tastes):
    bary("train train.csv -m model", RATINGS)
    write_rows("blind.csv", [(*row[:2], "secret") for row in tastes[1]])
    assert bary("predict blind.csv -m model") == bary("predict test.csv -m model")


def test_held_out_ratings_do_not_leak(bary):
    random = np.random.default_rng(1)
    write_rows("noise.csv", [(u, f, random.integers(1, 6)) for u in range(100) for f in random.permutation(90)[:30]])
    result = bary.json("cv noise.csv --folds 3", RATINGS)
    assert result["split"] == "folds within each user"
    assert [result["loss"], result["metrics"]["item_bias_loss"]] == pytest.approx([0.5, 0.5], abs=0.04)
    bary("train noise.csv --format ratings --space ranking --kernel linear -m model")
    assert bary.json("info -m model")["expected_loss"] == pytest.approx(0.5, abs=0.08)


def test_an_unseen_film_is_at_the_prior_and_equal_ratings_are_counted(bary, tastes):
    bary("train train.csv -m model", RATINGS)
    write_rows("new.csv", [("u0", "f1", 1), ("u0", "new", 3), ("u0", "f2", 5), ("u1", "f1", 4), ("u1", "f2", 4)])
    done = bary.run("predict new.csv -m model")
    assert [line["rank"] for line in records(done.stdout)[:3]] == ["3", "2", "1"]
    assert "at the prior" in done.stderr
    write_rows("new.csv", [("u0", "f1", 5), ("u0", "f2", 1), ("u1", "f1", 4), ("u1", "f2", 4)])
    result = bary.json("eval new.csv -m model")
    assert (result["examples"], result["loss"], result["metrics"]["unscored"]) == (2, 1, 1)


def test_recommendations_are_unseen_and_not_fooled_by_one_rating(bary, tastes):
    train, _ = tastes
    write_rows("train.csv", [*train, ("u2", "obscure", 5)])
    bary("train train.csv -m model", RATINGS)
    write("users.txt", "u0\nu1\nu0\n")
    lines = records(bary("predict users.txt -m model --recommend 2"))
    assert [(line["user"], line["rank"]) for line in lines] == [("u0", "1"), ("u0", "2"), ("u1", "1"), ("u1", "2")]
    for line in lines:
        assert (line["user"], line["item"]) not in {row[:2] for row in train}
        assert int(line["item"][1:]) % 2 == int(line["user"][1:])
    assert len(records(bary("predict users.txt -m model --recommend 1000"))) == 2 * (25 - 12)


def test_a_history_brings_a_new_user(bary, tastes):
    bary("train train.csv -m model", RATINGS)
    write("users.csv", "user\nann\n")
    assert "--history" in bary.run("predict users.csv -m model --recommend 5").stderr
    write_rows("ann.csv", [("ann", f"f{film}", 1 + 4 * (film % 2)) for film in range(8)])
    films = [
        int(line["item"][1:]) for line in records(bary("predict users.csv -m model --recommend 5 --history ann.csv"))
    ]
    assert len(films) == 5
    assert all(film >= 8 and film % 2 == 1 for film in films)
    assert "overwrite" in bary.error("predict users.csv -m model --history ann.csv -o ann.csv", status=2)


def test_side_features_serve_a_user_with_no_ratings(bary, tastes):
    write_rows("users.csv", [(f"u{user}", 20 + user % 7, "FM"[user % 2]) for user in range(60)], "user,age,sex\n")
    bary("train train.csv --users users.csv -m model", RATINGS)
    write_rows("new.csv", [("ann", "F", 23), ("bob", "M", 23)], "user,sex,age\n")
    lines = records(bary("predict new.csv --users new.csv --recommend 3 -m model"))
    assert [int(line["item"][1:]) % 2 for line in lines] == [0, 0, 0, 1, 1, 1]


def test_ratings_in_other_layouts(bary, tastes):
    train, _ = tastes
    bary("train train.csv -m model", RATINGS)
    expected = bary.json("eval test.csv -m model")
    write_rows("a.dat", [(*row, 978300760 + i) for i, row in enumerate(train)], header="", delimiter="::")
    write_rows("b.csv", [row[::-1] for row in train], "Rating,film,userId\n")
    write_rows("c.csv", [row[::-1] for row in train], "stars,item,who\n")
    write_rows("d.csv", [(*train[0][:2], 3), *train, ("u0", "f99", "NA")])
    for words in ["a.dat --format ratings", "b.csv", "c.csv --format ratings --group who --target stars", "d.csv"]:
        bary("train", words, SETTLED, "-m model")
        assert bary.json("eval test.csv -m model") == expected


@pytest.mark.parametrize(
    ("text", "options", "status", "message"),
    [
        ("user,item,rating\n1,2,3\n1,3,good\n", "", 1, "a:3: the rating 'good' is not a number"),
        ("user,item,rating\n1,2,3\n,3,4\n", "", 1, "a:3: the row has no user"),
        ("1,2\n1,3\n", "--format ratings", 1, "expected the columns user, item, rating"),
        ("1,2,3\n1,3,4\n", "", 1, "--format ratings"),
        ("1,2,3\n1,3,4\n", "--format ratings --set loss=ndcg", 2, "which takes pairwise"),
        ("1,2,3\n1,3,4\n", "--format ratings --set side=1", 1, "--users"),
        ("1,2,3\n1,3,4\n", "--format ratings --split-by 1", 2, "--split-by"),
        ("1 1:2\n0 1:3\n", "--set loss=ndcg", 1, "a:1: the row names no query"),
        ("1 qid:1 1:2\ngood qid:1 1:3\n", "", 1, "a:2: the grade 'good' is not a number"),
        ("1 qid:1 1:2\n0 qid:1 1:3\n", "--set loss=hamming", 2, "not for the form 'queries'"),
        ("x,y,z,order\n1,2,3,a>b\n2,1,4,b>a\n", "--set prior=3", 2, "prior is for the form 'ratings'"),
        ("1 qid:1 1:2\n0 qid:1 1:3\n", "--users a", 2, "--users is for ratings"),
    ],
)
def test_faults_are_named(bary, text, options, status, message):
    write("a", text)
    assert message in bary.error("train a --space ranking -m model", options, status=status)

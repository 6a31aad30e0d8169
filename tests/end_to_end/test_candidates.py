"""predict and eval with --candidates."""

import csv
import itertools
from pathlib import Path

import numpy as np
import pytest

FIXED = "--kernel gaussian --gamma 0.1 --lambda 1e-3 --scale none"


def rows_in(text):
    return list(csv.DictReader(text.splitlines()))


def spelled(bits):
    return "|".join(f"b{j}" for j in np.flatnonzero(bits))


@pytest.fixture
def molecules(bary):
    """Each of 12 queries has its own set and five others as candidates, but for the last, which has none."""
    random = np.random.default_rng(0)
    x = random.normal(size=(132, 4)).round(3)
    bits = x @ random.normal(size=(4, 12)) + random.normal(size=(132, 12)) > 0
    bits[:, 0] = True
    lines = [f"k{i},{','.join(map(str, x[i]))},{spelled(bits[i])}\n" for i in range(132)]
    Path("train.csv").write_text("key,a,b,c,d,bits\n" + "".join(lines[:120]))
    Path("test.csv").write_text("key,a,b,c,d,bits\n" + "".join(lines[120:]))
    listed = [(i, j) for i in range(120, 131) for j in [*random.choice(120, 5, replace=False), i]]
    Path("list.csv").write_text("name,bits,key\n" + "".join(f"m{j},{spelled(bits[j])},k{i}\n" for i, j in listed))
    return x, bits, listed


def ridge_weights(x, queries):
    """With an unpenalised intercept."""
    n = len(x)
    kernel = np.exp(-0.1 * ((np.r_[x, queries][:, None] - x) ** 2).sum(2))
    system = np.block([[kernel[:n] + n * 1e-3 * np.eye(n), np.ones((n, 1))], [np.ones((1, n)), np.zeros((1, 1))]])
    return np.linalg.solve(system, np.c_[kernel[n:], np.ones(len(queries))].T)[:n].T


LOSSES = {
    "cosine": lambda z, y: 1 - (z & y).sum(1) / np.sqrt(z.sum() * y.sum(1)),
    "jaccard": lambda z, y: 1 - (z & y).sum(1) / (z | y).sum(1),
    "hamming": lambda z, y: (z != y).mean(1),
}


@pytest.mark.parametrize("loss", LOSSES)
def test_candidates_get_the_objective_of_kernel_ridge_and_eval_ranks_the_truth_by_it(bary, molecules, loss):
    x, bits, listed = molecules
    bary(f"train train.csv --ignore key --space multilabel --set loss={loss} --learner ridge {FIXED} -m m.bary")
    done = bary.run("predict test.csv -m m.bary --candidates list.csv --match key --top 7")
    answers = rows_in(done.stdout)
    alpha = ridge_weights(x[:120], x[120:])
    reciprocal_ranks = []
    for i, answer in zip(range(120, 131), answers, strict=False):
        objectives = {j: alpha[i - 120] @ LOSSES[loss](bits[j], bits[:120]) for own, j in listed if own == i}
        order = sorted(objectives, key=objectives.get)
        assert [float(answer[f"score{k}"]) for k in range(1, 7)] == pytest.approx(sorted(objectives.values()), abs=1e-4)
        assert (answer["key"], answer["name"], answer["bits"]) == (f"k{i}", f"m{order[0]}", spelled(bits[order[0]]))
        assert (answer["top2_name"], answer["top2"]) == (f"m{order[1]}", spelled(bits[order[1]]))
        assert answer["top7"] == answer["score7"] == answer["top7_name"] == ""
        reciprocal_ranks.append(1 / (1 + [spelled(bits[j]) for j in order].index(spelled(bits[i]))))
    assert {name: cell for name, cell in answers[11].items() if cell} == {"key": "k131"}
    assert "1 of 12 queries had no candidates" in done.stderr

    figures = bary.json("eval test.csv -m m.bary --candidates list.csv --match key --top 2")["metrics"]
    assert figures["mrr"] == pytest.approx(sum(reciprocal_ranks) / 12)
    for k in [1, 2, 5]:
        assert figures[f"top{k}_accuracy"] == pytest.approx(sum(r >= 1 / k for r in reciprocal_ranks) / 12)
    assert (figures["without_candidates"], figures["truth_listed"]) == (1, pytest.approx(11 / 12))


@pytest.mark.parametrize("learner", ["auto", "ssvm", "logistic", "one-vs-all", "knn", "boosting"])
def test_among_all_outputs_the_best_candidate_is_the_prediction(bary, molecules, learner):
    x, bits, _ = molecules
    names = np.array(["ant", "bee", "cat", "dog"])[2 * bits[:, 1] + bits[:, 2]]
    Path("t.csv").write_text("a,b,y\n" + "".join(f"{p[0]},{p[1]},{y}\n" for p, y in zip(x, names, strict=True)))
    Path("all.csv").write_text("y\nant\nbee\ncat\ndog\n")
    bary(f"train t.csv --space classes --learner {learner} -m m.bary")
    assert bary("predict t.csv -m m.bary --candidates all.csv") == bary("predict t.csv -m m.bary")


def test_a_model_without_rows_retrieves_unseen_vectors_from_one_list(bary):
    random = np.random.default_rng(1)
    x = random.normal(size=(260, 3))
    y = x @ random.normal(size=(3, 3)) * random.uniform(0.5, 5, (260, 1))
    for name, rows in [("train.csv", slice(200)), ("test.csv", slice(200, None))]:
        np.savetxt(name, np.c_[x, y][rows], delimiter=",", header="a,b,c,u,v,w", comments="")
    documents = np.c_[y[200:, ::-1].astype(np.float32), np.arange(60)]
    np.savetxt("documents.csv", documents, fmt="%.8g", delimiter=",", header="w,v,u,document", comments="")
    bary("train train.csv --target u..w --space vector --set loss=cosine --kernel linear -m m.bary")
    assert "no training rows" in bary("info -m m.bary")
    directions = bary.numbers("predict test.csv -m m.bary")
    nearest = (directions @ (y[200:] / np.linalg.norm(y[200:], axis=1, keepdims=True)).T).argmax(1)
    answers = rows_in(bary("predict test.csv -m m.bary --candidates documents.csv"))
    assert [int(answer["document"]) for answer in answers] == list(nearest)
    figures = bary.json("eval test.csv -m m.bary --candidates documents.csv")["metrics"]
    assert figures["top1_accuracy"] == pytest.approx(np.mean(nearest == np.arange(60)))
    assert figures["truth_listed"] == 1


def test_ties_count_as_in_random_order_and_unseen_labels_stay_apart(bary):
    Path("train.csv").write_text("x,y\n" + "".join(f"{i},{'ab'[i > 9]}\n" for i in range(20)))
    Path("test.csv").write_text("x,y\n1,new1\n")
    bary("train train.csv --space classes --learner knn -m m.bary")
    # Behind a, which the neighbours choose, all tie.
    tied = ["new1", "new2", "new3", "new1", "b"]
    ranks = [2 + order.index("new1") for order in itertools.permutations(tied)]
    for names in [["a", *tied], [*tied[::-1], "a"]]:
        Path("list.csv").write_text("\n".join(["y", *names]))
        figures = bary.json("eval test.csv -m m.bary --candidates list.csv --top 2")["metrics"]
        assert figures["mrr"] == pytest.approx(np.mean(1 / np.array(ranks)))
        assert (figures["top1_accuracy"], figures["top2_accuracy"]) == (0, pytest.approx(2 / 5))


def test_keys_match_as_they_look_and_columns_do_not_clash(bary, bearings):
    bary(f"train train.csv --space circle --learner ridge {FIXED} -m m.bary")
    Path("new.csv").write_text("site,name,east,north\n6.0,first,1,0\ncafé,second,0,-1\n,third,1,1\n")
    lines = ["place;name;bearing", "6;=1+1;80,5", "6;west;270", "cafe\u0301;south;170", "cafe\u0301;north;0", "7;none;"]
    Path("list.csv").write_text("\r\n".join(lines), encoding="utf-8-sig")
    answers = rows_in(bary("predict new.csv -m m.bary --candidates list.csv --match site=place --keep name"))
    assert [list(answer.items())[1:] for answer in answers] == [
        [("place", "6"), ("candidate_name", "'=1+1"), ("name", "first")],
        [("place", "café"), ("candidate_name", "south"), ("name", "second")],
        [("place", ""), ("candidate_name", ""), ("name", "third")],
    ]
    assert [answer["bearing"] for answer in answers] == ["80.5", "170", ""]


@pytest.mark.parametrize("match", ["", "--match key"])
@pytest.mark.parametrize("top", ["sep=,\n", "Exported from the library\n\n"])
def test_lines_above_the_header_change_nothing(bary, molecules, top, match):
    bary(f"train train.csv --ignore key --space multilabel --learner ridge {FIXED} -m m.bary")
    Path("titled.csv").write_text(top + Path("list.csv").read_text())
    clean, titled = (bary("predict test.csv -m m.bary", match, "--candidates", f) for f in ["list.csv", "titled.csv"])
    assert titled == clean


def test_a_lone_column_of_lists_is_not_split_at_its_commas(bary, molecules):
    bary(f"train train.csv --ignore key --space multilabel --set separator=,| --learner ridge {FIXED} -m m.bary")
    Path("lone.csv").write_text("bits\nb0,b1\nb0,b2\nb0,b3\n")
    answers = rows_in(bary("predict test.csv -m m.bary --candidates lone.csv"))
    assert {answer["bits"] for answer in answers} <= {"b0,b1", "b0,b2", "b0,b3"}
    assert [list(answer) for answer in answers] == [["bits"]] * 12


def test_faults_name_their_cause(bary, bearings):
    bary(f"train train.csv --space circle --learner ridge {FIXED} -m m.bary")
    Path("list.csv").write_text("east,bearing\n100,10\n200,20\n")
    Path("bad.csv").write_text("name,bearing\na,10\nb,up\n")
    Path("gap.csv").write_text("east,bearing\n1,10\n,20\n")
    Path("other.csv").write_text("name,angle\na,10\nb,20\n")
    predict = "predict test.csv -m m.bary"
    assert "bad.csv:3" in bary.error(predict, "--candidates bad.csv")
    assert "gap.csv:3" in bary.error(predict, "--candidates gap.csv --match east")
    assert "'bearing' is missing" in bary.error(predict, "--candidates other.csv")
    assert "--match: list.csv has no column 'north'" in bary.error(
        predict, "--candidates list.csv --match north", status=2
    )
    assert "without --candidates" in bary.error(predict, "--match east", status=2)
    assert "--risk does not go with" in bary.error(predict, "--candidates list.csv --risk", status=2)
    assert "without --candidates" in bary.error("eval test.csv -m m.bary --top 3", status=2)
    assert "list.csv" in bary.error(predict, "--candidates list.csv -o list.csv", status=2)
    assert "spell their keys alike" in bary.run(predict, "--candidates list.csv --match east").stderr
    assert "spell their keys alike" in bary.error("eval test.csv -m m.bary --candidates list.csv --match east")

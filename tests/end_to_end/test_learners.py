"""The learners beside ridge, against scikit-learn and against their objectives solved by other means."""

import itertools
from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import logsumexp
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.neighbors import KNeighborsRegressor
from sklearn.svm import LinearSVC

LINEAR = "--kernel linear --scale none -m model"
CLOSE = "--learner-set tolerance=1e-6"
RANDOM = np.random.default_rng(0)


def save(name, rows, labels):
    Path(name).write_text(
        "".join(",".join(map(str, [*row, label])) + "\n" for row, label in zip(rows, labels, strict=True))
    )


def blobs(count, classes, width=2, spread=1.0):
    centres = np.random.default_rng(1).normal(size=(classes, width))
    labels = np.arange(count) % classes
    return centres[labels] + spread * RANDOM.normal(size=(count, width)), labels


def with_constant(rows):
    return np.c_[rows, np.ones(len(rows))]


def optimum(examples, form, c):
    """Each example is a list of (Ψ(truth) − Ψ(z), loss), over every wrong z."""
    width, count = len(examples[0][0][0]), 0 if form == "hard" else len(examples)
    sides, bounds = [np.eye(width + count)[width:]], [0] * count
    for i, rivals in enumerate(examples):
        for delta, loss in rivals:
            sides.append(np.r_[delta * (loss if form == "slack" else 1), np.arange(count) == i])
            bounds.append(loss if form in ["margin", "slack"] else 1)
    sides = np.vstack(sides)
    found = minimize(
        lambda v: (v[:width] @ v[:width] / 2 + c * v[width:].sum(), np.r_[v[:width], np.full(count, c)]),
        np.zeros(width + count),
        jac=True,
        method="SLSQP",
        constraints={"type": "ineq", "fun": lambda v: sides @ v - bounds, "jac": lambda v: sides},
        options={"maxiter": 1000, "ftol": 1e-9},
    )
    assert np.all(sides @ found.x > np.array(bounds) - 1e-5)
    return found.fun


def check_both_solvers(bary, words, form, expected):
    for solver in ["frank-wolfe", "cutting-plane"]:
        options = [f"--learner-set {pair}" for pair in [f"form={form}", f"solver={solver}", "C=0.7", "tolerance=1e-4"]]
        bary(words, "--learner ssvm", *options)
        info = bary.json("info -m model")
        assert info["converged"]
        assert info["objective"] == pytest.approx(expected, rel=3e-4)
        assert info["objective"] - info["duality_gap"] <= expected * (1 + 1e-4)


@pytest.mark.parametrize("form", ["margin", "slack", "soft", "hard"])
def test_a_taxonomy_reaches_the_optimum(bary, form):
    paths = ["a/x", "a/y", "b/z", "c"]
    nodes = np.array([[1, 1, 0, 0, 0, 0], [1, 0, 1, 0, 0, 0], [0, 0, 0, 1, 1, 0], [0, 0, 0, 0, 0, 1]])
    rows, labels = blobs(16, 4, 3, 0.1 if form == "hard" else 0.8)
    save("rows.csv", rows, [paths[label] for label in labels])
    examples = [
        [(np.kron(nodes[y] - nodes[z], x), np.abs(nodes[y] - nodes[z]).sum()) for z in range(4) if z != y]
        for x, y in zip(with_constant(rows), labels, strict=True)
    ]
    check_both_solvers(
        bary, f"train rows.csv --space classes --set taxonomy=paths {LINEAR}", form, optimum(examples, form, 0.7)
    )


def chains(eta):
    """Writes rows.csv, and returns its examples as `optimum` takes them."""

    def joint(rows, tags):
        transitions = np.zeros((3, 3))
        np.add.at(transitions, ([2, *tags], [*tags, 2]), eta)
        return np.r_[(np.eye(2)[list(tags)].T @ with_constant(rows)).ravel(), transitions.ravel()]

    words = [(RANDOM.normal(size=(3, 2)), tags) for tags in [(0, 1, 0), (1, 1, 0), (0, 0, 1), (0, 1, 1), (1, 0, 0)]]
    lines = [f"{k},{x[0]},{x[1]},{'ab'[tag]}\n" for k, word in enumerate(words) for x, tag in zip(*word, strict=True)]
    Path("rows.csv").write_text("word,u,v,tag\n" + "".join(lines))
    return [
        [
            (joint(rows, y) - joint(rows, z), np.not_equal(y, z).sum())
            for z in itertools.product([0, 1], repeat=3)
            if z != y
        ]
        for rows, y in words
    ]


@pytest.mark.parametrize("form", ["margin", "slack", "soft"])
def test_chains_reach_the_optimum(bary, form):
    examples = chains(0.5)
    train = f"train rows.csv --group word --space sequence --set window=0 --learner-set eta=0.5 {LINEAR}"
    check_both_solvers(bary, train, form, optimum(examples, form, 0.7))


def test_a_random_field_reaches_the_optimum(bary):
    deltas = np.array([[0 * rivals[0][0], *(delta for delta, _ in rivals)] for rivals in chains(1)])
    found = minimize(lambda w: w @ w / 2 + 3 * logsumexp(-deltas @ w, axis=1).sum(), np.zeros(deltas.shape[2]))
    bary("train rows.csv --group word --space sequence --learner logistic --learner-set C=3", LINEAR, CLOSE)
    assert bary.json("info -m model")["objective"] == pytest.approx(found.fun, rel=1e-5)


def test_a_joint_kernel_reaches_the_optimum(bary):
    rows, labels = blobs(15, 3)
    save("rows.csv", rows, labels)
    features = with_constant(np.linalg.cholesky(rbf_kernel(rows, gamma=2)))
    examples = [
        [(np.kron(np.eye(3)[y] - np.eye(3)[z], x), 1) for z in range(3) if z != y]
        for x, y in zip(features, labels, strict=True)
    ]
    check_both_solvers(
        bary,
        "train rows.csv --space classes --gamma 2 --scale none -m model",
        "margin",
        optimum(examples, "margin", 0.7),
    )


def test_a_hard_margin_reports_inseparable_data(bary):
    save("rows.csv", [[0, 0], [1, 1], [0, 1], [1, 0]], [0, 0, 1, 1])
    for solver in ["frank-wolfe", "cutting-plane"]:
        words = f"train rows.csv --space classes --learner ssvm --learner-set form=hard --learner-set solver={solver}"
        assert "not separable" in bary.error(words, LINEAR)
        bary(words, "--gamma 1 -m model")
        assert bary.json("eval rows.csv -m model")["loss"] == 0


@pytest.mark.parametrize("sparse", [False, True])
@pytest.mark.parametrize("name", ["crammer-singer", "hinge", "logistic"])
def test_linear_classifiers_equal_liblinear(bary, name, sparse):
    rows, labels = blobs(200, 8, 30, 2)
    if sparse:
        rows *= RANDOM.random(rows.shape) < 0.15
        lines = [
            f"{y} " + " ".join(f"{7 * j + 1}:{x}" for j, x in enumerate(row) if x)
            for row, y in zip(rows, labels, strict=True)
        ]
        Path("rows").write_text("\n".join(lines))
    else:
        save("rows", rows, labels)
    close = {"C": 0.05, "tol": 1e-7, "max_iter": 100_000, "fit_intercept": False}
    learner, peer = {
        "crammer-singer": ("ssvm", LinearSVC(multi_class="crammer_singer", **close)),
        "hinge": ("one-vs-all", LinearSVC(loss="hinge", dual=True, **close)),
        "logistic": ("one-vs-all --learner-set loss=logistic", LogisticRegression(solver="liblinear", **close)),
    }[name]
    scores = peer.fit(with_constant(rows), labels).decision_function(with_constant(rows))
    own = labels[:, None] == np.arange(8)
    margins = np.where(own, scores, -scores)
    losses = {
        "crammer-singer": (scores + ~own).max(1) - scores[own],
        "hinge": np.maximum(1 - margins, 0),
        "logistic": np.logaddexp(0, -margins),
    }
    bary(
        "train rows --space classes", LINEAR, "--learner", learner, "--learner-set C=0.05 --learner-set tolerance=1e-5"
    )
    assert bary.json("info -m model")["objective"] == pytest.approx(
        np.sum(peer.coef_**2) / 2 + 0.05 * losses[name].sum(), rel=1e-4
    )
    clear = np.diff(np.sort(scores)[:, -2:]).ravel() > 0.05
    assert np.array_equal(bary.numbers("predict rows -m model")[clear], scores.argmax(1)[clear])


@pytest.mark.parametrize("decision", ["vote", "tournament"])
def test_all_vs_all_picks_a_class_that_beats_every_other(bary, decision):
    rows, labels = blobs(150, 5)
    save("rows.csv", rows, labels)
    wins = np.zeros((150, 5))
    for a, b in itertools.combinations(range(5), 2):
        pair = np.isin(labels, [a, b])
        peer = LinearSVC(loss="hinge", dual=True, C=0.3, tol=1e-7, max_iter=100_000, fit_intercept=False)
        scores = peer.fit(with_constant(rows)[pair], labels[pair]).decision_function(with_constant(rows))
        wins[:, a] += scores < -0.02
        wins[:, b] += scores > 0.02
    options = f"--learner-set decision={decision} --learner-set C=0.3 --learner-set tolerance=1e-5"
    bary("train rows.csv --space classes --learner all-vs-all", LINEAR, options)
    unbeaten = wins.max(1) == 4
    assert unbeaten.mean() > 0.8
    assert np.array_equal(bary.numbers("predict rows.csv -m model")[unbeaten], wins.argmax(1)[unbeaten])


@pytest.mark.parametrize("kernel", ["linear", "gaussian"])
def test_the_softmax_equals_scikit_learn_and_is_decoded_for_the_costs(bary, kernel):
    rows, labels = blobs(120, 4, 5, 1.5)
    save("rows.csv", rows, labels)
    costs = RANDOM.integers(1, 9, (4, 4)) * (1 - np.eye(4))
    Path("costs.csv").write_text("true,0,1,2,3\n" + "".join(f"{k},{','.join(map(str, costs[k]))}\n" for k in range(4)))
    features = with_constant(rows if kernel == "linear" else np.linalg.cholesky(rbf_kernel(rows, gamma=0.3)))
    peer = LogisticRegression(C=2, fit_intercept=False, tol=1e-9, max_iter=10_000).fit(features, labels)
    chances = peer.predict_proba(features)
    settings = f"--kernel {kernel} --gamma 0.3 --scale none --learner-set C=2 {CLOSE}"
    bary("train rows.csv --space classes --set costs=costs.csv --learner logistic -m model", settings)
    assert bary.json("info -m model")["objective"] == pytest.approx(
        np.sum(peer.coef_**2) / 2 - 2 * np.log(chances[np.arange(120), labels]).sum(), rel=1e-4
    )
    risks = chances @ costs
    clear = np.diff(np.sort(risks)[:, :2]).ravel() > 0.02
    assert np.any(risks.argmin(1)[clear] != chances.argmax(1)[clear])
    assert np.array_equal(bary.numbers("predict rows.csv -m model")[clear], risks.argmin(1)[clear])


def regress(bary, rows, targets, queries, *words):
    for name, array in [("x", rows), ("y", targets), ("q", queries)]:
        np.save(name, array)
    bary("train x.npy --outputs y.npy --space vector --scale none -m model", *words)
    return bary.numbers("predict q.npy -m model")


@pytest.mark.parametrize(("kernel", "power"), [("gaussian", 2), ("laplacian", 1)])
def test_knn_equals_scikit_learn(bary, kernel, power):
    rows, targets, queries = RANDOM.normal(size=(200, 40)), RANDOM.normal(size=(200, 2)), RANDOM.normal(size=(50, 40))
    peer = KNeighborsRegressor(7, p=power).fit(rows, targets)
    words = f"--learner knn --learner-set k=7 --kernel {kernel}"
    assert regress(bary, rows, targets, queries, words) == pytest.approx(peer.predict(queries), abs=1e-5)
    medians = np.median(targets[peer.kneighbors(queries)[1]], axis=1)
    assert regress(bary, rows, targets, queries, words, "--set loss=absolute") == pytest.approx(medians, abs=1e-5)


@pytest.mark.parametrize("learner", ["knn", "nadaraya-watson"])
def test_tuning_smooths_noise_and_follows_detail(bary, learner):
    rows, queries = RANDOM.uniform(-1, 1, (2, 800, 1))
    for waves, noise, bar in [(1, 1, 0.03), (40, 0.02, 0.01)]:
        targets = np.sin(waves * rows) + noise * RANDOM.normal(size=rows.shape)
        predictions = regress(bary, rows, targets, queries, "--learner", learner)
        assert np.mean((predictions - np.sin(waves * queries[:, 0])) ** 2) < bar


@pytest.mark.parametrize("kernel", ["linear", "gaussian"])
def test_low_rank_equals_proximal_gradients(bary, kernel):
    n, penalty = 60, 0.03
    rows = RANDOM.normal(size=(n, 8)) * np.geomspace(0.3, 2, 8) + 1
    targets = rows @ RANDOM.normal(size=(8, 4)) @ RANDOM.normal(size=(4, 12)) + 2 * RANDOM.normal(size=(n, 12))
    x = rows if kernel == "linear" else np.linalg.cholesky(rbf_kernel(rows, gamma=0.05))
    x, y = x - x.mean(0), targets - targets.mean(0)
    weight, step = penalty * np.sqrt(np.sum(y**2) / n), n / 2 / np.linalg.norm(x, 2) ** 2
    w = np.zeros((x.shape[1], 12))
    for _ in range(3000):
        left, values, right = np.linalg.svd(w - step * 2 / n * x.T @ (x @ w - y), full_matrices=False)
        values = np.maximum(values - step * weight, 0)
        w = left * values @ right
    words = f"--learner low-rank --kernel {kernel} --gamma 0.05 --lambda {penalty} {CLOSE}"
    assert regress(bary, rows, targets, rows, words) == pytest.approx(x @ w + targets.mean(0), abs=0.03)
    info = bary.json("info -m model")
    objective = np.sum((x @ w - y) ** 2) + n * weight * values.sum()
    assert info["objective"] == pytest.approx(objective / np.sum(y**2), rel=1e-4)
    assert info["rank"] == np.count_nonzero(values) < 12
    assert f"rank {info['rank']} " in " ".join(bary("info -m model").split()) + " "
    regress(bary, rows, targets, rows, words, "--learner-set max_rank=2")
    assert bary.json("info -m model")["rank"] == 2


LEARNERS = [
    "knn",
    "nadaraya-watson",
    "low-rank",
    "logistic",
    "ssvm",
    "perceptron",
    "one-vs-all",
    "all-vs-all",
    "one-vs-all --learner-set loss=perceptron",
]


@pytest.mark.parametrize("learner", LEARNERS)
def test_tuning_finds_a_kernel_for_rings(bary, learner):
    for name in ["train.csv", "test.csv"]:
        labels, angles = np.arange(300) % 3, RANDOM.uniform(0, 7, 300)
        save(
            name, (1 + labels + 0.1 * RANDOM.normal(size=300))[:, None] * np.c_[np.cos(angles), np.sin(angles)], labels
        )
    bary("train train.csv --space classes -m model --learner", learner)
    assert bary.json("eval test.csv -m model")["loss"] < 0.05
    bary("train train.csv --space classes -m again --settings-from model")
    assert bary("predict test.csv -m again") == bary("predict test.csv -m model")


@pytest.mark.parametrize("learner", LEARNERS)
def test_one_class_or_one_row_gives_a_constant(bary, learner):
    for count in [1, 6]:
        save("rows.csv", RANDOM.normal(size=(count, 2)), ["only"] * count)
        bary("train rows.csv --space classes -m model --learner", learner)
        assert bary("predict rows.csv -m model").split()[1:] == ["only"] * count


@pytest.mark.parametrize("learner", ["ridge", "ssvm"])
def test_a_class_without_examples_is_predicted_from_its_attributes(bary, learner):
    attributes = np.array(list(itertools.product([-1, 1], repeat=3)))
    Path("attributes.csv").write_text(
        "class,a,b,c\n" + "".join(f"k{k},{a},{b},{c}\n" for k, (a, b, c) in enumerate(attributes))
    )
    mixing = np.linalg.qr(RANDOM.normal(size=(3, 3)))[0]
    for name, labels in [("train.csv", np.arange(140) % 7), ("test.csv", np.full(30, 7))]:
        save(name, attributes[labels] @ mixing + 0.1 * RANDOM.normal(size=(len(labels), 3)), [f"k{k}" for k in labels])
    bary("train train.csv --space classes --set features=attributes.csv --learner", learner, LINEAR)
    assert bary.json("eval test.csv -m model")["loss"] == 0


def test_wrong_usage_names_the_way_out(bary, bearings):
    train = "train train.csv --space circle -m model"
    assert "it works with auto, ridge" in bary.error(train, "--learner ssvm", status=2)
    assert "there are auto, ridge" in bary.error(train, "--learner svm", status=2)
    assert "no option 'C'" in bary.error(train, "--learner-set C=1", status=2)
    assert "above 0" in bary.error(train, "--learner ssvm --learner-set C=0", status=2)
    for learner in ["logistic", "low-rank"]:
        assert "lambda" in bary.error(
            "train train.csv --space classes -m model --lambda 0 --learner", learner, status=2
        )
    assert "one-vs-all" in bary("learners")
    assert "form=margin|slack|soft|hard" in bary("learners ssvm")

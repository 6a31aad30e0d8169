"""Each format is read by its own rules, and what it declares is never guessed again."""

import gzip
from pathlib import Path

import numpy as np
import pytest
from tables import EXACT, LINE, cells, column, learned, lines, size, write


def arff(attributes, rows, relation="r"):
    return lines(f"@relation {relation}", *(f"@attribute {one}" for one in attributes), "@data", *rows)


@pytest.mark.parametrize(
    "values",
    [
        ["none", "null", "NA", "'-'", "'?'", "full"],
        ["none", "1", "2"],
        ["2", "3", "4", "5more"],
        ["06:00", "14:00", "2024-01-02"],
        ["1", "1.0", "01"],
        ["Ab", "ab", "AB"],
        [f"v{k}" for k in range(30)],
    ],
)
def test_each_nominal_value_is_a_category_and_a_label(bary, values):
    declared = "{" + ",".join(values) + "}"
    text = arff([f"id {declared}", f"y {declared}"], [f"{value},{value}" for value in values] + [f"?,{values[0]}"])
    assert learned(bary, text, name="train.arff") == [value.strip("'") for value in [*values, values[0]]]
    assert size(bary) == (len(values) + 1, len(values) + 1)


def test_commas_and_blanks_may_mix_in_arff(bary):
    text = arff(["a numeric", "b numeric", "y {p q,r}"], ["1 2,p", "2 3,q", "3,4 r"])
    assert learned(bary, text, name="train.arff") == list("pqr")


@pytest.mark.parametrize(("relation", "labels"), [("'Music: -C 2'", ["a", "b"]), ('"x: -C -3 -S 1"', ["c", "d", "e"])])
def test_meka_names_its_labels(bary, relation, labels):
    text = arff([f"{name} {{0,1}}" for name in "abcde"], ["0,1,0,1,1", "1,0,1,0,0", "1,1,1,1,0"], relation)
    bary("train", write("train.arff", text), "--space multilabel", EXACT)
    assert bary.json("info -m model")["targets"] == labels


def test_the_index_zero_of_a_precomputed_kernel_is_no_value(bary):
    x = np.array([0, 0.1, 0.2, 1, 1.1, 1.2])
    kernel = np.exp(-((x[:, None] - x) ** 2))

    def rows(number):
        return [f"{k} 0:{number(k)} " + " ".join(f"{j}:{v}" for j, v in enumerate(kernel[k], 1)) for k in range(6)]

    options = "--space vector --kernel precomputed --lambda 0.1 --no-intercept -m model"
    bary("train", write("train", lines(*rows(lambda k: k + 1))), options)
    weights = kernel @ np.linalg.inv(kernel + 0.6 * np.eye(6))
    expected = weights @ np.arange(6) / weights.sum(axis=1)
    for number in [lambda k: 99, lambda k: "?"]:
        assert bary.numbers("predict", write("test", lines(*rows(number))), "-m model") == pytest.approx(expected)
    assert "sort its rows" in bary.error("train", write("train", lines(*rows(lambda k: 6 - k))), options)


def test_lightgbm_keeps_the_queries_beside_the_rows(bary):
    rows = [(k % 3, k // 4, f"1:{k % 3 + k / 50} 2:{k % 2}") for k in range(12)]
    write("letor", lines(*(f"{grade} qid:{query} {rest}" for grade, query, rest in rows)))
    write("rank.train", lines(*(f"{grade} {rest}" for grade, _, rest in rows))), write("rank.train.query", "4\n4\n4\n")
    bary("train letor --space ranking", EXACT)
    expected = bary("predict letor -m model")
    bary("train rank.train --space ranking", EXACT)
    assert bary("predict rank.train -m model") == expected
    write("rank.train.query", "4\n4\n")
    assert "12 rows, and the queries of rank.train.query have 8" in bary.error("eval rank.train -m model")


@pytest.mark.parametrize("name", ["votes.soc", "votes.toc"])
def test_preflib_is_refused_by_name(bary, name):
    write(name, "# FILE NAME: votes\n# NUMBER ALTERNATIVES: 3\n4: 1,2,3\n2: 3,1,2\n")
    assert "PrefLib" in bary.error("train", name, "--space ranking -m model")


def test_a_folder_of_trees_is_one_treebank(bary):
    trees = ["( (S (N dogs) (V bark)) )\n", "( (S (N cats)\n (VP (V chase) (N dogs))) )\n", "(S (N birds) (V sing))\n"]
    write("bank/00/a.mrg", trees[0]), write("bank/00/b.mrg", trees[1]), write("bank/README", "A (small) treebank.")
    write("bank/01/c.mrg.gz", gzip.compress(trees[2].encode()))
    bary("train", write("all.mrg", "".join(trees)), "--space tree --time-limit 0 -m whole")
    bary("train bank --space tree --time-limit 0 -m model")
    assert bary("predict bank -m model") == bary("predict all.mrg -m whole")
    write("bank/01/d.mrg", "\n(S (N x)\n")
    assert "bank/01/d.mrg:2" in bary.error("train bank --space tree -m model")


@pytest.mark.parametrize("blank", ["\t", " "])
def test_a_token_may_have_an_empty_word(bary, blank):
    text = "a X\n Y\nb Z\n\n".replace(" ", blank) * 3
    bary("train", write("train.conll", text), "--space sequence --time-limit 0 -m model")
    assert [line.split()[-1] for line in bary("predict train.conll -m model").splitlines()[:3]] == list("XYZ")


def test_a_header_of_columns_is_no_token(bary):
    bary("train", write("train.conll", "word\ttag\n" + "a\tX\nb\tY\n\n" * 3), "--space sequence -m model")
    assert bary.json("info -m model")["parts"] == 6


def test_a_word_is_the_same_in_both_unicode_forms(bary):
    bary("train", write("train.conll", "caf\u00e9 N\n\ncafe V\n\ncafx V\n\n" * 3), "--space sequence -m model")
    assert bary("predict - -m model", stdin="cafe\u0301\n\n").split() == ["cafe\u0301", "N"]


def test_a_weight_of_crfsuite_is_no_token(bary):
    write("train.crf", "@weight:2\nB\tw=the\nI\tw=dog\n\n" * 3)
    bary("train train.crf --space sequence --time-limit 0 -m model")
    assert bary.json("info -m model")["parts"] == 6
    assert bary("predict train.crf -m model").startswith("@weight:2\nB\tw=the\nI\tw=dog\n")


def test_long_whole_numbers_in_an_array_stay_distinct(bary):
    labels = np.array([2**60, 2**60 + 1, -(2**62) - 1, 5])
    np.save("x.npy", np.eye(4)), np.save("y.npy", labels)
    bary("train x.npy --outputs y.npy --space classes", EXACT)
    assert column(bary("predict x.npy -m model")) == [str(label) for label in labels]


RATINGS = [
    (f"{10 + u}", f"{900 + i}", 1 + (u * i + i) % 5, 978_300_000 + u * 9 + i) for u in range(6) for i in range(5)
]
LAYOUTS = {
    "pandas": (",userId,movieId,rating", "{k},{u},{i},{r}"),
    "counter": ("n,user,thing,points", "{k},{u},{i},{r}"),
    "time first": ("user,item,timestamp,score", "{u},{i},{t},{r}"),
    "unnamed time": ("user,item,when,points", "{u},{i},{t},{r}"),
    "names that end as times do": ("user,candidate,watch_time", "{u},{i},{r}"),
    "pandas' numbers": ("0,1,2", "{u},{i},{r}"),
    "reversed": ("rating,movie_id,user_id", "{r},{i},{u}"),
    "movielens": (None, "{u}::{i}::{r}::{t}"),
    "decimal commas": ("user;item;rating", "{u}.0;{i};{r},0"),
}
UNNAMED = ["counter", "names that end as times do", "pandas' numbers"]


def rated(header, row):
    rows = [row.format(k=k, u=u, i=i, r=r, t=t) for k, (u, i, r, t) in enumerate(RATINGS)]
    return lines(*[header] * bool(header), *rows)


@pytest.mark.parametrize("name", LAYOUTS)
def test_the_columns_of_ratings_are_found(bary, name):
    write("clean.csv", rated("user,item,rating", "{u},{i},{r}")), write("saved", rated(*LAYOUTS[name]))
    bary("train clean.csv --space ranking --time-limit 0 -m model")
    expected = cells(bary("predict clean.csv -m model"))[1:]
    bary("train saved --space ranking --time-limit 0 -m model", "--format ratings" * (name in UNNAMED))
    assert cells(bary("predict clean.csv -m model"))[1:] == cells(bary("predict saved -m model"))[1:] == expected


def test_an_item_that_could_be_two_columns_is_asked_for(bary):
    write("ratings.csv", rated("user,genre,title,rating", "{u},x,{i},{r}"))
    assert "--ignore" in bary.error("train ratings.csv --space ranking -m model")
    bary("train ratings.csv --space ranking --ignore genre --time-limit 0 -m model")


def test_a_user_is_one_however_the_name_is_spelled(bary):
    write(
        "ratings.csv",
        "user,item,rating\nZoé Li,a,5\nZoe\u0301\u00a0Li,b,1\nZOÉ LI,c,3\nZoé Li,d,3\nbob,A1,4\nbob,b,2\n",
    )
    bary("train ratings.csv --space ranking --time-limit 0 -m model")
    assert size(bary)[0] == 2
    assert cells(bary("predict - -m model --recommend 3", stdin="user\nzoé li\n"))[1][:2] == ["Zoé Li", "A1"]


@pytest.mark.parametrize(
    ("header", "outcome"),
    [
        ("user,item,my_rating,price", "the rating column 'my_rating'"),
        ("user,item,plays,critic_score", "the rating could be column 'plays' or column 'critic_score'"),
        ("user,item,order_id,shop_id", "each row is a choice"),
        ("user,item,avg_rating,my_rating", "the rating could be column 'avg_rating' or column 'my_rating'"),
        ("user,item,price,count", "the rating could be column 'price' or column 'count'"),
    ],
)
def test_the_rating_is_not_just_the_third_column(bary, header, outcome):
    write("ratings.csv", rated(header, "{u},{i},{k},{r}"))
    done = bary.run("train ratings.csv --space ranking --time-limit 0 -m model", status=int("could be" in outcome))
    assert outcome in done.stderr


def test_pairs_without_a_rating_are_purchases(bary):
    bought = [(u, i) for u in range(12) for i in range(6) if i // 3 == u % 2 and (u, i) != (0, 2)]
    write("bought.csv", lines("user,item,timestamp", *(f"u{u},i{i},{978_300_000 + i}" for u, i in bought)))
    bary("train bought.csv --space ranking -m model")
    assert column(bary("predict - -m model --recommend 1", stdin="u0\n"), 1) == ["i2"]


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("kind", ["<f2", ">f8", "<i4"])
def test_a_packed_array_is_read_as_numpy_wrote_it(bary, kind, order):
    points = np.random.default_rng(0).integers(-99, 99, (30_000, 2))
    np.save("rows.npy", np.array(np.c_[points, points @ [10, 1]], kind, order=order))
    write("rows.npy.gz", gzip.compress(Path("rows.npy").read_bytes(), 1))
    bary("train rows.npy.gz --memory 1M", LINE)
    assert bary.numbers("predict rows.npy.gz -m model") == pytest.approx(points @ [10, 1], abs=0.01)
    write("cut.npy.gz", gzip.compress(Path("rows.npy").read_bytes()[:-2], 1))
    assert "its header promises" in bary.error("train cut.npy.gz", LINE)


def test_a_later_file_without_a_header_may_hold_the_features_alone(bary):
    bary("train", write("train.csv", "id,a,b,y\n7,1,2,12\n8,3,1,31\n9,5,7,57\n4,2,9,29\n"), LINE)
    for row in ["5,4,2,0", "5,4,2", "4,2"]:
        assert float(column(bary("predict - -m model", stdin=row))[0]) == pytest.approx(42)
    assert "the model takes 2, or all 4" in bary.error("predict", write("new.csv", "1,2,3,4,5"), "-m model")

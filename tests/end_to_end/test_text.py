"""Columns of text, and bags."""

import csv
from pathlib import Path

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize
from tables import column, lines, write

TOPICS = {
    "card": "card pin swallowed contactless expired",
    "transfer": "transfer wire recipient iban pending",
    "login": "password login locked username reset",
}
FILLERS = ["please", "my", "the", "is", "not", "with", "help", "today", "again", "why", "urgent", "hello"]


def tickets(count, seed):
    random = np.random.default_rng(seed)
    rows = []
    for topic in random.choice(list(TOPICS), count):
        words = [*random.choice(TOPICS[topic].split(), 2), *random.choice(FILLERS, 5)]
        rows.append((" ".join(random.permutation(words)), str(topic)))
    return rows


def write_csv(name, header, rows):
    with Path(name).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])
    return name


@pytest.fixture
def router(bary):
    write_csv("train.csv", ["body", "topic"], tickets(120, 0))
    assert "\n  text        body\n" in bary.run("train train.csv --space classes -m m").stderr
    return bary


def gram(rows):
    return np.array([[sum(x * b.get(j, 0) for j, x in a.items()) for b in rows] for a in rows])


def test_the_features_are_tf_idf_as_scikit_learn_counts_it(router):
    words = TfidfVectorizer(ngram_range=(1, 2), token_pattern=r"\w+").build_analyzer()
    runs = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 4)).build_analyzer()
    peer = TfidfVectorizer(analyzer=lambda text: [f"w{w}" for w in words(text)] + [f"c{c}" for c in runs(text)])
    texts = [text for text, _ in tickets(120, 0)]
    peer.set_params(sublinear_tf=True, norm=None).fit(texts)
    expected = normalize(peer.transform(texts[:20]).toarray() / np.sqrt(peer.idf_))
    found = [row["body.text"] for row in router.features("train.csv -m m")[:20]]
    np.testing.assert_allclose(gram(found), expected @ expected.T, atol=2e-3)


def test_case_width_and_the_form_of_accents_do_not_count(router):
    write_csv("new.csv", ["body"], [["Straße café it's"], ["STRASSE ｃａｆe\u0301\u00a0it’s"], ["strasse cafe it's"]])
    first, second, third = router.features("new.csv -m m")
    assert first == second != third


@pytest.mark.parametrize(
    ("first", "second", "fillers", "blank"),
    [
        ("卡片 密码 吞卡", "转账 汇款 收款", "请问 我的 今天 怎么 为什么 还是 不能 帮忙", ""),
        ("บัตร รหัส หมดอายุ", "โอนเงิน ผู้รับ ธนาคาร", "กรุณา ของฉัน วันนี้ ทำไม ไม่ได้ ช่วยด้วย", ""),
        ("карта пин банкомат", "перевод счёт получатель", "пожалуйста мой сегодня почему опять не", " "),
        ("بطاقة رمز صراف", "تحويل حساب مستلم", "من فضلك اليوم لماذا لا مساعدة", " "),
        ("😀 🎉 👍", "😡 👎 💔", "well this was so very much today", " "),
    ],
    ids=["chinese", "thai", "russian", "arabic", "emoji"],
)
def test_any_script_is_text(bary, first, second, fillers, blank):
    for name, seed in [("train.csv", 0), ("test.csv", 1)]:
        random = np.random.default_rng(seed)
        rows = []
        for label, own in [("a", first), ("b", second)] * 50:
            words = [*random.choice(own.split(), 2), *random.choice(fillers.split(), 4)]
            rows.append((blank.join(random.permutation(words)), label))
        write_csv(name, ["body", "label"], rows)
    bary("train train.csv --space classes -m m")
    assert bary.json("eval test.csv -m m")["loss"] < 0.03


@pytest.mark.parametrize(
    "typed",
    [
        "my card, sadly, expired\nreset password\n",
        "hello, card\nhello, password\n",
        "why 1,000 with my card\nhi,my password\n",
        "my card expired,x\nmy password is locked,y\n",
        "body\nmy card; the pin\nhello, my password is locked\n",
        'id,body\n1,"my card,\nthe pin"\n2,"a ""locked"" password"\n',
    ],
    ids=["plain", "regular-commas", "no-blanks", "labels", "header", "table"],
)
def test_lines_of_text_alone_are_rows(router, typed):
    assert column(router("predict - -m m", stdin=typed)) == ["card", "login"]


def test_names_and_codes_are_no_text_beside_other_columns(bary):
    random = np.random.default_rng(0)
    spell = lambda: "".join(random.choice(list("abcdefgh"), 6))  # noqa: E731
    places = ["Upper East Side South", "Midtown Center", "Lincoln Square West"]
    rows = [(f"{spell()} {spell()}".title(), f"{spell()}-{k}", places[k % 3], k % 2) for k in range(60)]
    write_csv("train.csv", ["name", "code", "place", "y"], rows)
    said = bary.run("train train.csv --space classes -m m").stderr
    assert "categories  place (3)" in said
    assert "left out    name (identifiers), code (identifiers)" in said
    assert "text        name" in bary.run("train train.csv --space classes --text name -m m").stderr
    assert "text        name" in bary.run("train train.csv --space classes --ignore code,place -m m").stderr


def test_a_missing_text_is_flagged(bary):
    rows = [("", "blank") if k % 6 == 0 else ticket for k, ticket in enumerate(tickets(120, 0))]
    write_csv("train.csv", ["body", "topic"], rows)
    assert "body (20 missing)" in bary.run("train train.csv --space classes -m m").stderr
    write("new.csv", lines("body,id", ",1", "NA,2", "my card expired,3"))
    assert column(bary("predict new.csv -m m")) == ["blank", "blank", "card"]


def test_a_bag_is_the_sparse_row_that_it_spells(bary):
    random = np.random.default_rng(0)
    slopes = random.normal(size=30)
    rows = []
    for _ in range(120):
        bag = {j: round(random.uniform(-2, 2), 2) for j in random.choice(30, 4, replace=False)}
        rows.append((" ".join(f"p{j}:{x}" for j, x in bag.items()), sum(slopes[j] * x for j, x in bag.items())))
    write_csv("train.csv", ["peaks", "y"], rows)
    assert "bag         peaks" in bary.run("train train.csv --space vector --kernel linear --lambda 1e-11 -m m").stderr
    write_csv("new.csv", ["peaks"], [["p3:2 p7:-1e1"], ["p3:1; p3:1; unseen:5"], ["p7"]])
    expected = [2 * slopes[3] - 10 * slopes[7], 2 * slopes[3], slopes[7]]
    assert bary.numbers("predict new.csv -m m") == pytest.approx(expected, abs=1e-4)
    for cell, complaint in [("p3:1,5 p7:2", "with a decimal point"), ("p3:high", "'p3:high' is not name:value")]:
        write_csv("bad.csv", ["peaks"], [["p1:1"], [cell]])
        assert "bad.csv:3" in bary.error("predict bad.csv -m m")
        assert complaint in bary.error("predict bad.csv -m m")

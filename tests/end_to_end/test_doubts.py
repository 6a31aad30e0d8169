"""Layouts that could be read in two ways are read rightly, or refused with the place and the way out."""

import pytest
from tables import EXACT, LINE, column, learned, lines, size, write

POINTS = [(1, 2), (3, 1), (5, 7), (2, 9), (8, 4), (6, 6), (4, 3), (7, 5)]
ROWS = [f"{a},{b},{10 * a + b}" for a, b in POINTS]


@pytest.fixture
def digits(bary):
    """A model of 10a + b, which has seen whole numbers alone."""
    bary("train", write("digits.csv", lines("a,b,y", *ROWS)), LINE)
    return bary


def answers(bary, text):
    return [round(float(cell), 2) for cell in column(bary("predict - -m model", stdin=text))]


@pytest.mark.parametrize("text", ["a;b\n1,250;0,5\n", "a\tb\n1,250\t0,5\n", "a;b\n1,125;1,75\n", "a,b\n1.250,0.5\n"])
def test_a_column_of_whole_numbers_may_later_hold_fractions(digits, text):
    assert answers(digits, text) == [13]


@pytest.mark.parametrize(("scale", "cell"), [(100, "1.200"), (1, "1,250")])
def test_whole_numbers_between_semicolons_show_no_mark(bary, scale, cell):
    bary("train", write("train.csv", lines("a;b;y", *(f"{scale * a};{b};{a + b}" for a, b in POINTS))), LINE)
    message = bary.error("predict", write("new.csv", f"a;b\n{cell};1\n"), "-m model")
    assert "new.csv:2" in message and "--decimal" in message


def test_a_lone_decimal_comma_is_no_delimiter(bary):
    bary("train", write("train.csv", "x;y\n1,5;3\n2,5;5\n4;8\n"), LINE)
    assert answers(bary, "1,5\n") == [3]
    assert answers(bary, "1,5\n4\n3,25\n") == [3, 8, 6.5]


@pytest.mark.parametrize("header", ["a b y\n", ""])
def test_decimal_commas_may_stand_between_blanks(bary, header):
    bary("train", write("train.txt", header + lines(*(f"{a},5 {b},25 {a + b},75" for a, b in POINTS))), LINE)
    assert answers(bary, "1.5,2\n") == [3.5]


@pytest.mark.parametrize("rows", [ROWS[:2], ROWS[:3], ROWS + ROWS, [f"0.{row}" for row in ROWS]])
def test_a_short_header_is_not_always_that_of_r(digits, rows):
    assert "new.csv:1: this header has 2 cells" in digits.error(
        "predict", write("new.csv", lines("a,b", *rows)), "-m model"
    )


@pytest.mark.parametrize("names", [[1, 2, 3], [9, 4, 17, 2, 30, 8, 1, 5], "pqrstuvw"])
def test_row_names_are_passed_over(digits, names):
    rows = list(zip(names, POINTS, strict=False))
    text = lines("a\tb", *(f"{name}\t{a}\t{b}" for name, (a, b) in rows))
    assert answers(digits, text) == [10 * a + b for _, (a, b) in rows]


def test_so_are_those_in_quotes_or_as_in_training(bary):
    bary(
        "train",
        write("r.txt", lines("a b y", *(f"{k + 1} {row.replace(',', ' ')}" for k, row in enumerate(ROWS)))),
        LINE,
    )
    assert answers(bary, "a b\n31 1 2\n35 2 3\n") == [12, 23]
    bary("train", write("digits.csv", lines("a,b,y", *ROWS)), LINE)
    assert answers(bary, '"a" "b"\n"1" 1 2\n"1.1" 1 2\n') == [12, 12]


def test_the_header_of_numpy_may_have_one_row_below_it(digits):
    assert answers(digits, "# a b\n1 2\n") == [12]


def test_a_frame_without_names_keeps_its_index_apart(bary):
    bary("train", write("digits.csv", lines(*ROWS)), LINE)
    assert answers(bary, ",0,1\n0,1,2\n1,3,1\n") == [12, 31]


def test_a_second_row_of_names_is_skipped_only_as_in_training(bary):
    rows = [f"{'pq'[a % 2]},{a},{b},{a + b}" for a, b in POINTS]
    write("new.csv", "k,a,b\nkind,real,real\np,1,2\n")
    bary("train", write("train.csv", lines("k,a,b,y", *rows)), LINE)
    assert "new.csv:2: column 'a' holds numbers" in bary.error("predict new.csv -m model")
    bary("train", write("train.csv", lines("k,a,b,y", ",real,real,real", *rows)), LINE)
    assert answers(bary, "k,a,b\nkind,real,real\np,1,2\n") == [3]


@pytest.mark.parametrize("label", ["", "NULL", "Yhteensä"])
def test_a_last_row_that_adds_up_stops_whatever_its_label(bary, label):
    text = lines("k,a,b,y", *(f"{'pq'[k % 2]},{row}" for k, row in enumerate(ROWS)), f"{label},36,37,397")
    message = bary.error("train", write("train.csv", text), LINE)
    assert "train.csv:10: this row adds up those above it" in message and "--skip-lines 10" in message
    bary("train train.csv --skip-lines none", LINE)
    assert size(bary)[0] == 9


def test_a_rare_flag_is_no_total(digits):
    assert answers(digits, "a,b\n1,1\n0,0\n0,0\n0,0\n1,1\n") == [11, 0, 0, 0, 11]


@pytest.mark.parametrize("last", ["Gesamtergebnis,37,397", "Итого,37,397", "合計,37,397", "Mittelwert,4.625,49.625"])
def test_totals_in_other_languages(bary, last):
    bary("train", write("train.csv", lines("a,b,y", *ROWS, last)), LINE)
    assert size(bary) == (8, 2)


def test_a_name_may_also_be_a_value(bary):
    rows = [["smoker", "m", "bad"], ["never", "f", "good"], ["smoker", "f", "bad"], ["never", "m", "good"]] * 2
    assert learned(bary, lines("smoker,sex,result", *map(",".join, rows))) == [row[2] for row in rows]
    write("two.csv", lines("smoker,result", *(f"{row[0]},{row[2]}" for row in rows)))
    assert "--header" in bary.error("train two.csv --space classes", EXACT)


def test_a_row_of_rare_values_is_not_taken_for_the_header(bary):
    write("train.csv", lines("France,Paris,yes", *["Italy,Rome,yes", "Spain,Madrid,no"] * 5))
    assert "train.csv:1: this row could be data" in bary.error("train train.csv --space classes", EXACT)


@pytest.mark.parametrize(
    ("space", "target"),
    [
        ("ranking", "a -> b"),
        ("ranking", "a->b->c"),
        ("ranking", "a>b~c"),
        ("ranking", '"a>{b,c}"'),
        ("multilabel", '"[0, 1, 1]"'),
        ("multilabel", "1.0 0.0 0.0"),
    ],
)
def test_signs_of_another_notation_make_no_items(bary, space, target):
    write("train.csv", lines("x,y", "1,A->B" if space == "ranking" else "1,0 1", f"2,{target}"))
    assert "train.csv:3: '" in bary.error("train train.csv --space", space, EXACT)


@pytest.fixture
def towns(bary):
    bary("train", write("towns.csv", "home town,y\nSan Jose,1\nNew York,2\nOslo,3\n"), "--space vector", EXACT)
    return bary


def test_the_name_of_one_column_may_have_another_case(towns):
    assert answers(towns, "Home Town\nSan Jose\nNew York\n") == [1, 2]


def test_a_stray_quote_in_one_column_loses_no_row(towns):
    write("new.csv", 'home town\n"Oslo\nSan Jose\nNew York\nOslo"\nOslo\n')
    assert "new.csv:2: a quote opens here" in towns.error("predict new.csv -m model")
    assert len(answers(towns, 'home town\n"Oslo,\nby the\nfjord"\nOslo\n')) == 2


@pytest.mark.parametrize("key", ["id", "PassengerId"])
@pytest.mark.parametrize("memory", ["", "--memory 1M"])
def test_the_keys_of_two_files_must_agree(bary, key, memory):
    keys = list(range(20_000 if memory else 8))
    write("x.csv", lines(f"{key},a", *(f"{k},{k % 2}" for k in keys)))
    write("y.csv", lines(f"{key},y", *(f"{k},{k % 2}" for k in keys)))
    bary("train x.csv --outputs y.csv", memory, LINE)
    assert bary("predict - -m model", stdin="a\n1\n").split("\n")[0] == "y"
    keys[4:6] = 5, 4
    write("y.csv", lines(f"{key},y", *(f"{k},{k % 2}" for k in keys)))
    message = bary.error("train x.csv --outputs y.csv", memory, LINE)
    assert f"y.csv:6: column '{key}' is '5', and '4' in x.csv:6" in message


def test_a_label_too_many_does_not_become_the_header(bary):
    write("x.csv", lines("a", 5, 3, 8, 1)), write("y.csv", lines("cat", "dog", "cat", "dog", "cat"))
    assert "5 targets for 4 examples" in bary.error("train x.csv --outputs y.csv --space classes", EXACT)


def test_an_index_may_begin_again(bary):
    bary("train", write("train.csv", lines(",a,b,y", *(f"{k % 8},{row}" for k, row in enumerate(ROWS * 2)))), LINE)
    assert answers(bary, "a,b\n1,2\n") == [12]


@pytest.mark.parametrize("cells", [["USD {}"], ["{} days 01:{:02}:00"], ["<0.{}", "1.{}"]])
def test_quantities_do_not_pass_for_identifiers(bary, cells):
    rows = (f"{cells[k % len(cells)].format(k, k)},{k % 5},{k % 3}" for k in range(11, 51))
    message = bary.error("train", write("train.csv", lines("amount,other,y", *rows)), LINE)
    assert "column 'amount' holds numbers" in message

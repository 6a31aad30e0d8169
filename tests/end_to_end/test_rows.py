"""Each row of data is read once: none is lost, none is made up, and none changes its partner."""

import gzip
import subprocess
from pathlib import Path

import numpy as np
import pytest
from tables import EXACT, LINE, cells, column, learned, lines, size, write

SUMS = [f"{a},{b},{a + b}" for a, b in [(1, 2), (3, 4), (5, 1), (2, 7), (8, 3), (4, 4)]]


@pytest.fixture
def adder(bary):
    """A model of a + b."""
    bary("train", write("sums.csv", lines("a,b,y", *SUMS)), LINE)
    return bary


def sums(text):
    return [round(float(cell), 2) for cell in column(text)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a,b\n1,2\n,\n3,4\n", [3, 7.33, 7]),
        ("a,b\n,\n1,2\n", [7.33, 3]),
        (",\n1,2\n", [7.33, 3]),
        ('a\tb\n1\t2\n\t\n""\t""\n3\t4\n', [3, 7.33, 7.33, 7]),
        ("a,b\n\n1,2\n  \n3,4\n,\n,\n\n", [3, 7]),
        ("1,\n2,\n", [4.5, 5.5]),
        ("0,1,2\n5,5,5\n", [1, 10]),
        ("a,b\n1,2\nNA,NA\n", [3, 7.33]),
    ],
)
def test_an_empty_row_gets_a_prediction_unless_it_ends_the_file(adder, text, expected):
    assert sums(adder("predict", write("new.csv", text), "-m model")) == expected
    assert sums(adder("predict - -m model", stdin=text)) == expected


def test_an_empty_row_is_noted_and_on_a_pipe_answered_at_once(adder):
    assert "imputed" in adder.run("predict - -m model", stdin="a,b\n1,2\n,\n3,4\n").stderr
    words = [adder.path, "predict", "-", "-m", "model", "-q"]
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1) as child:
        child.stdin.write("a,b\n1,2\n")
        assert child.stdout.readline() == "y\n"
        child.stdout.readline()
        child.stdin.write(",\n")
        assert float(child.stdout.readline()) == pytest.approx(22 / 3)
        child.stdin.close()


@pytest.mark.parametrize("options", ["", "--memory 1M"])
@pytest.mark.parametrize(("no_inputs", "no_target"), [(",", '""'), (",", ""), (",", "NA")])
def test_two_files_are_paired_before_a_row_is_left_out(bary, no_inputs, no_target, options):
    points = np.random.default_rng(0).integers(0, 1000, (20_000 if options else 12, 2))
    inputs, targets = [f"{a},{b}" for a, b in points], [a + b for a, b in points]
    inputs[2], targets[7] = no_inputs, no_target
    targets[2] = np.delete(points, [2, 7], axis=0).mean(axis=0).sum()
    write("x.csv", lines("a,b", *inputs)), write("y.csv", lines("y", *targets))
    done = bary.run("train x.csv --outputs y.csv", LINE, options)
    assert ("in pieces" in done.stderr) == bool(options)
    assert "1 row without a target" in done.stderr
    assert size(bary) == (len(points) - 1, 4)  # with an indicator for each column
    assert bary.json("eval x.csv --outputs y.csv -m model")["loss"] < 1e-2


@pytest.mark.parametrize(
    ("inputs", "targets"),
    [
        ("1,0\n2,5\n3,1\n4,4\n", "a|b\n\nb\na|b\n"),
        ("1,0\n2,5\n3,1\n4,4\n", 'tags\na|b\n""\nb\na|b\n\n\n'),
        ("u,v\n1,0\n\n2,5\n3,1\n4,4\n,\n", "tags\na|b\n\nb\na|b\n"),
    ],
)
def test_an_empty_line_of_the_second_file_may_be_the_empty_set(bary, inputs, targets):
    bary("train", write("x.csv", inputs), "--outputs", write("y.txt", targets), "--space multilabel", EXACT)
    assert column(bary("predict x.csv -m model")) == ["a|b", "", "b", "a|b"]


@pytest.mark.parametrize(
    "targets", ["p\nq\nr\n", "kind\np\nq\nr\n", "kind\n\np\n\nq\n\nr\n\n", ",kind\n0,p\n1,q\n2,r\n", "0\np\nq\nr\n"]
)
def test_the_count_tells_a_header_and_blank_lines_of_the_second_file(bary, targets):
    bary("train", write("x.csv", "u\n1\n5\n3\n"), "--outputs", write("y.csv", targets), "--space classes", EXACT)
    assert column(bary("predict x.csv -m model")) == ["p", "q", "r"]


@pytest.mark.parametrize(
    ("targets", "cause"), [("7\n8\n9\n6\n", "4 targets for 3"), ("kind\np\nq\n\n", "may be a header or a target")]
)
def test_a_second_file_that_could_be_shifted_is_refused(bary, targets, cause):
    write("x.csv", "u\n1\n5\n3\n"), write("y.csv", targets)
    assert cause in bary.error("train x.csv --outputs y.csv --space multilabel -m model")


@pytest.mark.parametrize("target", ["", "NA", "nan", "?", "-999"])
def test_a_row_without_a_target_is_left_out_and_counted(adder, target):
    expected = adder("predict - -m model", stdin="a,b\n,1\n")
    write("gaps.csv", lines("a,b,y", *SUMS[:2], f"900,900,{target}", *SUMS[2:]))
    options = "--missing -999" * (target == "-999")
    assert "1 row without a target" in adder.run("train gaps.csv", LINE, options).stderr
    assert adder("predict - -m model", stdin="a,b\n,1\n") == expected
    assert adder.json("eval gaps.csv -m model")["examples"] == 6
    assert "no row has a target" in adder.error("eval", write("none.csv", f"a,b,y\n1,2,{target}\n"), "-m model")


@pytest.mark.parametrize("options", ["", "--calibrate 0.2 --keep-rows"])
def test_a_reason_names_its_row_though_rows_before_it_were_left_out(bary, options):
    write("gaps.csv", lines("x,y", *(f"{k},{k if k % 3 else ''}" for k in range(30))))
    bary("train gaps.csv --space vector --kernel gaussian", EXACT, options)
    for row in cells(bary("predict gaps.csv -m model --explain 1"))[1:23]:
        k = int(row[1]) - 1
        assert k % 3 and abs(k - float(row[0])) < 3


def test_na_among_words_needs_a_word_from_the_user(bary):
    write("train.csv", "x,region\n1,EU\n2,NA\n3,AS\n4,\n")
    message = bary.error("train train.csv --space classes -m model")
    assert "train.csv:3" in message and "--missing 'NA'" in message
    bary("train train.csv --space classes --missing NA", EXACT)
    assert size(bary) == (2, 1)
    bary("train train.csv --space classes", EXACT, "--missing", Path("none"))
    assert column(bary("predict train.csv -m model"))[:3] == ["EU", "NA", "AS"]
    assert bary.json("eval train.csv -m model")["examples"] == 3
    words = [bary.path, "train", "train.csv", "--space", "classes", "--missing", "", "-m", "model"]
    assert subprocess.run(words, capture_output=True, check=False).returncode == 0
    assert size(bary) == (3, 1)


def screens(delimiter):
    names = ['"wide', *(["plain"] * 14), '27"', *(["plain"] * 14)]
    return lines(*(delimiter.join([f"{k * 7 % 30}", name, f"c{k % 3}"]) for k, name in enumerate(names)))


def test_stray_quotes_swallow_no_rows(bary):
    assert learned(bary, screens("\t"), name="train.tsv") == [f"c{k % 3}" for k in range(30)]
    assert size(bary) == (30, 4)
    assert len(learned(bary, screens("\t").replace('27"', "27"), name="train.tsv")) == 30
    message = bary.error("train", write("train.csv", screens(",")), "--space classes -m model")
    assert "train.csv:1: a quote opens here and takes in further rows" in message


@pytest.mark.parametrize(
    "text",
    [
        'a\tt\ty\n1\t"wide\tp\n2\t1984\tq\n3\tok\tr\n4\t27"\ts\n',
        'a\tt\ty\n1\t"wide\tp\n\n2\t27"\tq\n3\tok\tr\n4\tok\ts\n',
        't\ty\n"wide\tp\n27"\tq\nok\tr\nfine\ts\n',
    ],
)
def test_nor_do_they_among_few_rows(bary, text):
    assert learned(bary, text, name="train.tsv") == list("pqrs")


def test_a_quoted_cell_may_hold_lines_with_commas(bary):
    assert learned(bary, 'x,label\n1,"one\nand, two"\n2,b\n') == ["one\nand, two", "b"]


@pytest.mark.parametrize(
    "values", [["New York", "San Jose", "Las Vegas"], ["Boeing 747", "Airbus 320", "Boeing 737"], ["1,5", "2,5", "3,5"]]
)
def test_one_column_is_not_split(bary, values):
    write("x.csv", lines("name", *values)), write("y.csv", "y\n1.5\n2.5\n3.5\n")
    bary("train x.csv --outputs y.csv --space vector", EXACT)
    assert size(bary) == (3, 1 if "1,5" in values else 3)
    assert sums(bary("predict x.csv -m model")) == [1.5, 2.5, 3.5]
    assert sums(bary("predict - -m model", stdin=lines("name", values[1]))) == [2.5]


def test_signs_are_labels_and_not_rules(bary):
    write("x.csv", "x\n1\n2\n3\n4\n"), write("y.csv", "grade\n+++\n---\n+\n+++\n")
    bary("train x.csv --outputs y.csv --space classes", EXACT)
    assert column(bary("predict x.csv -m model")) == ["+++", "---", "+", "+++"]
    assert learned(bary, "test,grade\n+++,+++\n---,---\n++,+\n") == ["+++", "---", "+"]


@pytest.mark.parametrize("header", ["", "name,age,height,y\n"])
def test_a_first_row_of_words_is_data(bary, header):
    text = header + "ann,unknown,unknown,1\nbob,30,180,2\ncy,40,170,3\nann,50,160,4\n"
    assert "column" in bary.error("train", write("train.csv", text), LINE)
    assert learned(bary, text, "--space classes --missing unknown") == list("1234")
    assert len(column(bary("predict - -m model", stdin="ann,unknown,unknown\nbob,30,180\n"))) == 2
    assert len(column(bary("predict - -m model", stdin="ann,,\nbob,30,180\n"))) == 2


@pytest.mark.parametrize(
    "text",
    [
        lines("Sums, small ones, March", "a,b,y", *SUMS),
        lines("Sums,small,March", "", "a,b,y", *SUMS),
        lines("Inputs,Inputs,Result", "a,b,y", *SUMS),
        lines("a,b,y", *SUMS, "Source: the author"),
        lines("a,b,y", *SUMS, ",,", "Note: rounded,,"),
        lines("a,b,y", *SUMS, "* provisional,,"),
        lines("a,b,y", *SUMS, "All,21,44"),
        lines("a,b,y", *SUMS, "Total sales,21,44"),
        lines("a,b,y", "$,-,-", *SUMS),
        lines("a,b,y", "kg,kg,kg", *SUMS),
        lines("a,b,y", "years,days,points", *SUMS),
        lines("a,b,y", *SUMS[:3], "Subtotal,7,16", *SUMS[3:], "Subtotal,14,28", ",,", "Grand total,21,44"),
        lines("a,b,y", *SUMS, "Total,21,44", "Average,3.5,7.333"),
        lines("+---+---+---+", "| a | b | y |", "+---+---+---+", *(f"|{row.replace(',', '|')}|" for row in SUMS)),
    ],
)
def test_what_surrounds_a_table_changes_nothing(adder, text):
    expected = adder("predict sums.csv -m model")
    assert adder("predict", write("saved.csv", text), "-m model") == expected
    adder("train saved.csv", LINE)
    assert adder("predict sums.csv -m model") == expected


@pytest.mark.parametrize(
    ("text", "cause", "option"),
    [
        (lines("Sums,small,March", "a,b,y", *SUMS), "saved.csv:1: this line and the next", "--skip-lines 1"),
        (lines("a,b,y", *SUMS, "Printed by the author"), "saved.csv:8: this row has 1 cell", "--skip-lines 8"),
        (lines("a,b,y", *SUMS, "Total,9,9"), "saved.csv:8: this row is called a total", "--skip-lines 8"),
        (lines("a,b,y", "Total,21,44", *SUMS), "saved.csv:2: this row is called a total", "--skip-lines 2"),
        (lines("1,b,3", *SUMS), "saved.csv:1: this row could be data or name the columns", "--header yes"),
    ],
)
def test_a_doubtful_line_is_named_with_the_option_that_settles_it(bary, text, cause, option):
    message = bary.error("train", write("saved.csv", text), LINE)
    assert cause in message and option.split()[0] in message
    bary("train saved.csv", LINE, option)
    assert size(bary) == (6, 2)


def test_total_may_be_a_category(bary):
    text = "firm,x,y\nShell,1,a\nTotal,5,b\nShell,4,c\nTotal,10,d\n"
    assert learned(bary, text) == list("abcd")
    assert column(bary("predict - -m model", stdin="firm,x\nShell,1\nShell,4\nTotal,5\n")) == list("acb")
    assert len(learned(bary, text.replace("Total,5", "BP,7"), "--space classes --skip-lines none")) == 4


def test_so_may_average(bary):
    text = "condition,year,grade\nGood,2020,A\nPoor,2021,C\nGood,2022,A\nAverage,2020,B\nAverage,2021,B\n"
    assert learned(bary, text) == list("ACABB")


@pytest.mark.parametrize("row", ["#DIV/0!,", "inf,inf", "5 kg,6 kg"])
def test_spoilt_numbers_are_no_units(adder, row):
    assert "new.csv:2" in adder.error("predict", write("new.csv", lines("a,b", row, "1,1", "2,3")), "-m model")


def test_a_total_is_found_in_a_file_that_is_read_in_pieces(bary):
    points = np.random.default_rng(0).integers(0, 1000, (30_000, 2))
    total = f"Total,{points[:, 1].sum()},{points.sum()}"
    write("long.csv", lines("a,b,y", *(f"{a},{b},{a + b}" for a, b in points), total))
    assert "30000 rows, read in pieces" in bary.run("train long.csv --memory 1M", LINE).stderr


def test_years_and_counted_columns_are_a_header(bary):
    for header in ["town,2019,2020,kind", "0,1,2,3"]:
        assert learned(bary, lines(header, "Oslo,1,5,p", "Rome,2,7,q", "Oslo,4,6,p", "Bern,3,9,q")) == list("pqpq")


PACKED = gzip.compress(lines("a,b,y", *SUMS).encode())


@pytest.mark.parametrize(
    "contents",
    [PACKED + b"\x1f\x8c" + PACKED[2:], PACKED + b"1,2,3\n", PACKED + PACKED[:-9], PACKED[:-4], PACKED + b"\x1f"],
    ids=["damaged second member", "text after it", "truncated second member", "truncated", "one byte after it"],
)
def test_damaged_gzip_is_refused(bary, contents):
    assert "gzip data is truncated or damaged" in bary.error("train", write("sums.csv.gz", contents), LINE)


def test_gzip_may_have_several_members_and_padding(bary):
    bary("train", write("sums.csv.gz", PACKED + PACKED + bytes(99)), LINE)
    assert size(bary) == (12, 2)


def test_a_pair_without_an_item_keeps_its_row(bary):
    write("ratings.csv", "user,item,rating\nann,a,5\nann,b,1\n,,\nbob,a,4\nbob,b,2\n")
    bary("train ratings.csv --space ranking --time-limit 0 -m model")
    rows = cells(bary("predict - -m model", stdin="user,item\nann,a\n,\nbob,\nbob,b\n"))[1:]
    assert [row[:3] for row in rows] == [["ann", "a", "1"], ["", "", ""], ["bob", "", ""], ["bob", "b", "1"]]

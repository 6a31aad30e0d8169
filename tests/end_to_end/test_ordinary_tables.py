"""A table as people save or type it trains the same model as a clean one, or is refused with the cause."""

import csv
import io

import numpy as np
import pytest
from tables import write

FIXED = "--space vector --gamma 0.1 --lambda 0.01 --scale standard -m model"
HEADER = ["town", "Größe", "price", "share", "y"]
RANDOM = np.random.default_rng(0)
ROWS = [
    [
        ["Oslo", "Zürich", "New York"][k % 3],
        int(RANDOM.integers(900, 3000)),
        round(RANDOM.uniform(-2e3, 2e3), 2),
        k / 200,
        k % 7,
    ]
    for k in range(24)
]


def saved(header=HEADER, rows=ROWS, cell=str, **dialect):
    text = io.StringIO()
    spelled = [[value if isinstance(value, str) else cell(value) for value in row] for row in rows]
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows([header, *spelled])
    return text.getvalue()


def with_column(name, values):
    return saved([name, *HEADER], [[value, *row] for value, row in zip(values, ROWS, strict=True)])


def with_cells(column, spell):
    return saved(rows=[[*row[:column], spell(row[column]), *row[column + 1 :]] for row in ROWS])


def with_line(position, line):
    lines = CLEAN.splitlines()
    lines.insert(position, line)
    return "\n".join(lines) + "\n"


def grouped(thousands, decimal):
    return lambda number: f"{number:,}".translate({ord(","): thousands, ord("."): decimal})


CLEAN = saved()
SUMS = ",".join(str(round(sum(row[j] for row in ROWS), 2)) for j in range(1, 5))
MARKDOWN = "".join(f"| {' | '.join(map(str, row))} |\n" for row in [HEADER, [":---"] * 5, *ROWS])
SAME = {
    "decimal commas": saved(cell=grouped("", ","), delimiter=";"),
    "quoted decimal commas": saved(cell=grouped("", ",")),
    "thousands commas": saved(cell=grouped(",", ".")),
    "thousands points": saved(cell=grouped(".", ","), delimiter=";"),
    "thousands blanks": saved(cell=grouped("\u202f", ","), delimiter="\t"),
    "thousands apostrophes": saved(cell=grouped("'", "."), delimiter=";"),
    "accounts": with_cells(2, lambda x: f"(${-x:,.2f})" if x < 0 else f"${x:,.2f}"),
    "trailing minus": with_cells(2, lambda x: f"{abs(x)} €{'-' * (x < 0)}"),
    "percent": with_cells(3, lambda x: f"{100 * x:.1f}%"),
    "wide digits": with_cells(2, lambda x: "".join(chr(ord(c) + 0xFEE0) for c in str(x))),
    "all quoted": saved(quoting=csv.QUOTE_ALL),
    "line break in a name": saved(["to\nwn", *HEADER[1:]]),
    "blanks and case": saved([f" {name.lower()} ".title().swapcase().replace("SS", "ß") for name in HEADER]).replace(
        ",", " , "
    ),
    "utf-8 mark": CLEAN.encode("utf-8-sig"),
    "carriage returns": CLEAN.replace("\n", "\r"),
    "blank rows": CLEAN.replace("\n", "\n\n") + ",,,,\n",
    "title": "Sales, by town\nMarch\n\n" + CLEAN,
    "title of nearly the width": "Sales in Oslo, Zürich, New York, March\n" + CLEAN,
    "wide title": "2024\nJan, Feb, Mar, Apr, May, Jun\n" + CLEAN,
    "invisible blanks": CLEAN.replace("Oslo", "\u3000 Oslo\u200b\u00a0", 2),
    "empty columns": CLEAN.replace("\n", "," * 20 + "\n"),
    "margins": ",Sales,,,,,,\n" + "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "rows that end with a comma": CLEAN.replace("\n", ",\n").replace(",\n", "\n", 1),
    "r's row names": saved(rows=[[k + 1, *row] for k, row in enumerate(ROWS)]),
    "excel's hint": "sep=;\n" + saved(delimiter=";"),
    "units": with_line(1, ",m²,EUR,,"),
    "total": with_line(99, "Total," + SUMS),
    "joined files": with_line(9, "\ufeff" + ",".join(HEADER)),
    "markdown": f"```markdown\n{MARKDOWN}```\n",
    "pandas index": with_column("", range(24)),
    "shuffled index": with_column("Unnamed: 0", RANDOM.permutation(99)[:24].tolist()),
    "numeric identifier": with_column("CustomerId", RANDOM.permutation(9999)[:24].tolist()),
    "numbered rows": with_column("No.", range(1, 25)),
    "identifier": with_column("code", [f"A-{k}x" for k in range(24)]),
}


@pytest.mark.parametrize("name", SAME)
def test_the_same_model_and_the_same_predictions(bary, name):
    write("clean.csv", CLEAN), write("saved.csv", SAME[name])
    bary("train clean.csv", FIXED)
    expected = bary.numbers("predict clean.csv -m model")
    assert bary.numbers("predict saved.csv -m model") == pytest.approx(expected)
    bary("train saved.csv", FIXED)
    assert bary.numbers("predict clean.csv -m model") == pytest.approx(expected)


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (with_line(5, "Oslo,large,1,1,1"), "saved.csv:6: column 'Größe' holds numbers, but 'large'"),
        (with_line(1, "Oslo,large,,,1"), "saved.csv:2: column 'Größe' holds numbers, but 'large'"),
        (with_line(5, "Oslo,\x1b[31m,1,1,1"), "'?[31m'"),
        (with_line(5, "Oslo,1,1"), "saved.csv:6: this row has 3 cells"),
        (with_line(5, '"Oslo,1,1,1,1'), "saved.csv:6: a quote opens here"),
        (with_line(5, "Os\0lo,1,1,1,1"), "saved.csv:6: this has zero bytes"),
        ('x,y\n"1,234",1\n987,2\n', "saved.csv:2: in column 'x', the comma of '1,234' may mark thousands or decimals"),
        (CLEAN.encode("utf-16"), "--encoding utf-16"),
        (CLEAN.encode("utf-16-le"), "--encoding utf-16le"),
        (b"BZh91AY&SY", "the bzip2 data is truncated"),
        (b"PK\3\4", "spreadsheet"),
    ],
    ids=lambda value: value if len(value) < 80 and value.isascii() else "",
)
def test_what_is_doubtful_is_refused_with_its_cause(bary, contents, cause):
    assert cause in bary.error("train", write("saved.csv", contents), FIXED)


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16", "utf-16le", "utf-16be", "utf-32"])
def test_another_encoding_is_named(bary, encoding):
    bary("train", write("clean.csv", CLEAN), FIXED)
    expected = bary("predict clean.csv -m model")
    bary("train", write("saved.csv", CLEAN.replace("\n", "\r\n").encode(encoding)), FIXED, "--encoding", encoding)
    assert bary("predict saved.csv -m model --encoding", encoding) == bary("predict clean.csv -m model") == expected


def test_later_categories_match_in_any_case(bary):
    bary("train", write("clean.csv", CLEAN), FIXED)
    assert bary("predict - -m model", stdin=with_cells(0, str.upper)) == bary("predict clean.csv -m model")


def test_rows_that_r_has_named_may_end_with_an_empty_target(bary):
    bary("train", write("clean.csv", CLEAN), FIXED)
    unknown = saved(rows=[[k + 1, *row[:-1], ""] for k, row in enumerate(ROWS)], quoting=csv.QUOTE_ALL)
    assert bary("predict - -m model", stdin=unknown) == bary("predict clean.csv -m model")


def test_a_similar_name_does_not_stand_in_for_a_missing_column(bary):
    bary("train", write("train.csv", "x1_1,x11,y\n1,2,3\n2,1,5\n"), FIXED)
    assert "'x1_1' is missing" in bary.error("predict", write("new.csv", "x11,z\n1,1\n"), "-m model")

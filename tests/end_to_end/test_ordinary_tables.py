"""A table as people save or type it trains the same model as a clean one, or is refused with the cause."""

import csv
import io
from pathlib import Path

import numpy as np
import pytest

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
    "latin-1": CLEAN.encode("latin-1"),
    **{name: CLEAN.replace("\n", "\r\n").encode(name) for name in ["utf-16", "utf-16-le", "utf-16-be", "utf-32"]},
    "carriage returns": CLEAN.replace("\n", "\r"),
    "blank rows": CLEAN.replace("\n", "\n\n").replace("\n\nOslo", "\n,,,,\nOslo"),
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
    "dates": with_column("when", [f"2024-03-{1 + k % 4:02}" for k in range(24)]),
    "spelled dates": with_column("when", [f"Mar {1 + k % 4}, 2024" for k in range(24)]),
    "serial dates": with_column("order date", [45000 + k % 4 for k in range(24)]),
}


def write(name, contents):
    Path(name).write_bytes(contents.encode() if isinstance(contents, str) else contents)
    return name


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
        (CLEAN.encode("utf-16")[:-1], "begins as UTF-16"),
        (b"BZh91AY&SY", "bzcat"),
        (b"PK\3\4", "spreadsheet"),
    ],
    ids=lambda value: value if len(value) < 80 and value.isascii() else "",
)
def test_what_is_doubtful_is_refused_with_its_cause(bary, contents, cause):
    assert cause in bary.error("train", write("saved.csv", contents), FIXED)


def test_categories_match_in_any_case_but_training_warns_of_two_spellings(bary):
    bary("train", write("clean.csv", CLEAN), FIXED)
    assert bary("predict - -m model", stdin=with_cells(0, str.upper)) == bary("predict clean.csv -m model")
    write("mixed.csv", CLEAN.replace("Oslo", "oslo", 1).replace("New York", "NA", 1))
    assert "'Oslo' and 'oslo' differ only in case" in bary.run("train mixed.csv --quiet", FIXED).stderr
    warnings = bary.run("train mixed.csv --quiet --space classes --target town -m model").stderr
    assert "'Oslo' and 'oslo' differ only in case" in warnings
    assert "'NA' counts as a label" in warnings


def test_codes_keep_their_zeros_and_merged_numbers_are_named(bary):
    write("codes.csv", "x,code\n1,02134\n2,2134\n3,1.1\n4,1.10\n")
    done = bary.run("train codes.csv --space classes --gamma 9 --lambda 1e-6 -m model")
    assert "'1.1' and '1.10' are the same number" in done.stderr
    assert bary("predict codes.csv -m model").split() == ["code", "02134", "2134", "1.1", "1.1"]


def test_a_last_row_that_is_no_sum_is_kept_with_a_warning(bary):
    done = bary.run("train", write("saved.csv", with_line(99, "Total,1,1,1,1")), FIXED)
    assert "saved.csv:26: this row is read as an example" in done.stderr
    assert bary.json("info -m model")["examples"] == 25


@pytest.mark.parametrize(
    ("name", "spell", "warns"),
    [("id", str, True), ("when", lambda k: f"2024-03-0{1 + k % 4}", True), ("class_id", lambda k: k % 3, False)],
)
def test_a_last_column_that_is_no_target_draws_a_warning(bary, name, spell, warns):
    write("saved.csv", saved([*HEADER, name], [[*row, spell(k)] for k, row in enumerate(ROWS)]))
    doubt = f"column '{name}' is the target because it comes last"
    assert (doubt in bary.run("train saved.csv --space classes -m model").stderr) == warns
    streamed = bary.run("train saved.csv saved.csv --space classes -m model").stderr
    assert "read in pieces" in streamed
    assert streamed.count(doubt) == warns
    assert doubt not in bary.run("train saved.csv --space classes -m model --target", name).stderr


def test_rows_that_r_has_named_may_end_with_an_empty_target(bary):
    bary("train", write("clean.csv", CLEAN), FIXED)
    unknown = saved(rows=[[k + 1, *row[:-1], ""] for k, row in enumerate(ROWS)], quoting=csv.QUOTE_ALL)
    assert bary("predict - -m model", stdin=unknown) == bary("predict clean.csv -m model")


def test_a_similar_name_does_not_stand_in_for_a_missing_column(bary):
    bary("train", write("train.csv", "x1_1,x11,y\n1,2,3\n2,1,5\n"), FIXED)
    assert "'x1_1' is missing" in bary.error("predict", write("new.csv", "x11,z\n1,1\n"), "-m model")


def test_text_is_quoted_and_on_request_is_no_formula(bary):
    texts = ["=1+1", "@A1", "-x", "+1;=2", 'say "a,b"', "two\nlines", "-2.5"]
    write("texts.csv", saved(["x", "=note", "label"], [[k, text, text] for k, text in enumerate(texts)]))
    bary("train texts.csv --keep 2 --space classes --gamma 9 --lambda 1e-6 -m model")

    def cells(words):
        return list(csv.reader(io.StringIO(bary("predict texts.csv -m model", words))))

    assert cells("") == [["label", "=note"], *([text, text] for text in texts)]
    safe = ["'" + text for text in texts[:4]] + texts[4:]
    assert cells("--no-formulas") == [["label", "'=note"], *([text, text] for text in safe)]

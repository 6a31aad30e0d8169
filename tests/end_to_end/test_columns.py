"""Training decides what each column is, from all of its cells, and later files are read by that alone."""

import unicodedata
import uuid

import numpy as np
import pytest
from PIL import Image
from tables import EXACT, LINE, cells, column, learned, lines, size, write

RANDOM = np.random.default_rng(0)


def table(name, values, target=lambda k: k % 3):
    """With a second input, so that the column may be left out."""
    return lines(f"{name};other;y", *(f"{value};{k * 7 % 11};{target(k)}" for k, value in enumerate(values)))


def became(bary, text, options=""):
    """The title of the first column's row in the table that train prints, and the features that it gave."""
    said = bary.run("train", write("train.csv", text), "--space classes", EXACT, options).stderr
    name = text.split(";")[0] if text[0] != "1" else "1"
    (title,) = [
        line[2:14].strip()
        for line in said.splitlines()
        if line[0] == " " and line[14:].replace(",", " ").split()[:1] == [name]
    ]
    return title, size(bary)[1] - 1


def value(bary, text, options=""):
    return [round(float(cell), 3) for cell in column(bary("predict - -m model", options, stdin=text))]


def identity(spelled, numbers):
    """A model of it predicts the number that it reads as x."""
    pairs = enumerate(zip(spelled, numbers, strict=True))
    return lines("x;z;y", *(f"{text};{k % 2};{x}" for k, (text, x) in pairs))


def test_a_number_is_read_by_the_mark_of_training(bary):
    bary("train", write("train.csv", identity(["1.037,5", "12,25", "3.000", "4"], [1037.5, 12.25, 3000, 4])), LINE)
    assert value(bary, "x;z\n2.500;0\n") == value(bary, "x,z\n2.500,0\n") == [2500]
    assert value(bary, "x;z\n2.500;0\n2,500;0\n7,5;0\n") == [2500, 2.5, 7.5]
    assert value(bary, "x,z\n2.500,0\n", "--decimal point") == [2.5]


def test_a_later_file_with_the_other_mark_is_read_so_or_refused(bary):
    bary("train", write("train.csv", "x,z,y\n1037.5,0.5,1037.5\n12.25,1,12.25\n3000,0,3000\n4,2,4\n"), LINE)
    assert value(bary, "x;z\n2.500;0,5\n1,125;1\n") == [2500, 1.125]
    write("mixed.tsv", "x\tz\n2.500\t1\n7,5\t1\n")
    message = bary.error("predict mixed.tsv -m model")
    assert "mixed.tsv:2" in message and "mixed.tsv:3" in message and "--decimal comma" in message
    assert value(bary, "x\tz\n2.500\t1\n7,5\t1\n", "--decimal comma") == [2500, 7.5]


def test_files_with_different_marks_are_not_mixed_in_silence(bary):
    write("point.csv", "a,y\n1.5,1\n2.25,2\n1.125,3\n"), write("comma.csv", "a;y\n1,125;1\n2,375;2\n")
    assert "--decimal" in bary.error("train point.csv comma.csv", LINE)
    bary("train comma.csv", LINE)
    assert "--decimal" in bary.error("predict", write("new.csv", "a,y\n1.125,1\n"), "-m model")


def test_the_last_row_may_prove_the_mark(bary):
    numbers = [1000 + 7 * k for k in range(40_000)] + [0.5]
    rows = [f"{x:,}".translate({44: ".", 46: ","}) + f"\t{x}" for x in numbers]
    write("train.tsv", lines("x\ty", *rows))
    for options in ["", "--memory 1M"]:
        bary("train train.tsv", LINE, options)
        assert value(bary, "x\n2.500\n") == [pytest.approx(2500, abs=0.1)]


@pytest.mark.parametrize(
    "text",
    ["x;y\n1.037;1\n2.500;2\n", "x\ty\n1.037\t1\n987\t2\n", 'x,y\n"1,037",1\n5,2\n', "x;y\n1,5;1\n1.5;2\n1.037;3\n"],
)
def test_a_mark_that_nothing_proves_is_asked_for(bary, text):
    message = bary.error("train", write("train.csv", text), LINE)
    assert "train.csv:" in message and "--decimal" in message
    bary("train train.csv --decimal comma", LINE)


def test_text_is_utf8_unless_the_user_says_otherwise(bary):
    write("train.csv", "x,y\n1,café\n2,thé\n".encode() + "3,café\n".encode("latin-1"))
    message = bary.error("train train.csv --space classes -m model")
    assert "train.csv:4" in message and "--encoding" in message
    for encoding, label in [("windows-1252", "5 €"), ("utf-16", "café"), ("shift_jis", "猫"), ("utf-32-be", "😀")]:
        write("train.csv", f"x,y\r\n1,{label}\r\n2,b\r\n".encode(encoding))
        option = "--encoding " + encoding.replace("32-", "32")
        bary("train train.csv --space classes", option, EXACT)
        assert column(bary("predict train.csv -m model", option)) == [label, "b"]
    assert "unknown" in bary.error("predict train.csv -m model --encoding klingon", status=2)


WORDS = ["red", "green", "blue"]


@pytest.mark.parametrize(
    ("name", "values", "expected"),
    [
        ("spend_to_date", [k * 13 % 17 for k in range(30)], ("numbers", 1)),
        ("timestamp", [1_700_000_000 + 3600 * k for k in range(30)], ("numbers", 1)),
        ("index", RANDOM.permutation(900)[:30], ("numbers", 1)),
        ("day", range(1, 31), ("numbers", 1)),
        ("store_id", [k % 4 for k in range(30)], ("numbers", 1)),
        ("ratio", ["16:9", "4:3", "16:10"] * 10, ("categories", 3)),
        ("deck", ["Deck 1-2", "Deck 3-4", "Mark 1 2"] * 10, ("categories", 3)),
        ("version", ["1.2.3", "1.2.4", "2.0.1"] * 10, ("categories", 3)),
        ("shift", ["06:00", "14:00", "22:00"] * 10, ("categories", 3)),
        ("note", ["2024-01-02", *WORDS * 10], ("categories", 4)),
        ("plan", ["none", "-", "NA", ""] * 8, ("categories", 4)),
        ("plan", ["none", "-", "NA", "", "full"] * 6, ("categories", 5)),
        ("code", ["1234567890123456789", "1234567890123456788", "x"] * 10, ("categories", 3)),
        ("ticket", ["113803", "A/5 21171", "347082", "PC 17599", "1601"] * 6, ("categories", 5)),
        ("ticket", [f"PC {k}" if k % 4 == 0 else 113000 + k * k for k in range(60)], ("left out", 0)),
        ("crop", ["COCOA", "cocoa", "Cocoa.", "ｃｏｃｏａ", "rice"] * 6, ("categories", 2)),
        ("crop", ["café", unicodedata.normalize("NFD", "café"), "CAFÉ", "a b", "a\u00a0b"] * 6, ("categories", 2)),
        ("letter", ["a", "A", "b"] * 10, ("categories", 3)),
        ("code", ["aB", "ab", "cD", "cd", "eF", "EF"] * 5, ("categories", 6)),
        ("when", ["", *(f"{k % 28 + 1} March 2024" for k in range(29))], ("date", 5)),
        ("X", range(1, 31), ("left out", 0)),
        ("obs", range(101, 131), ("left out", 0)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_content_decides(bary, name, values, expected):
    assert became(bary, table(name, values)) == expected


@pytest.mark.parametrize("counter", [range(1, 61), range(1001, 1061), [*range(1, 30), *range(31, 62)]])
def test_a_counter_does_not_give_away_sorted_classes(bary, counter):
    text = table("Nummer", counter, lambda k: k // 20)
    assert became(bary, text.split("\n", 1)[1]) == ("left out", 0)
    message = bary.error("train", write("train.csv", text), "--space classes", EXACT)
    assert "column 'Nummer' counts the rows" in message and "--ignore" in message and "--numeric" in message


def test_the_user_overrules(bary):
    assert became(bary, table("id", range(30)), "--numeric id") == ("numbers", 1)
    assert became(bary, table("id", range(30)), "--categorical id") == ("categories", 30)
    assert became(bary, table("gene", ["AA", "Aa", "aa"] * 9), "--categorical gene") == ("categories", 3)
    assert became(bary, table("zip", ["6", "6.0", "06", 10**18, 10**18 + 1] * 6), "--categorical 1") == (
        "categories",
        4,
    )
    assert "both name" in bary.error("train train.csv --numeric 1 --categorical 1", LINE, status=2)


@pytest.mark.parametrize(
    "values",
    [
        ["n.d." if k % 3 else k * 1.5 for k in range(90)],
        [f"<{k}" if k % 8 == 0 else k * 1.5 for k in range(90)],
        [["refused", "unsure", "90+"][k % 3] if k % 8 == 0 else k for k in range(90)],
        [f"{k % 30} kg" for k in range(90)],
        [1, 2, "inf"] * 9,
    ],
)
def test_measurements_do_not_turn_into_categories(bary, values):
    message = bary.error("train", write("train.csv", table("dose", values)), LINE)
    assert "column 'dose' holds numbers" in message and "--missing" in message and "--categorical" in message


def test_missing_codes_go_into_the_model(bary):
    write("train.csv", "x,z,y\n1,a,1\n-999,b,3\n5,n.d.,5\n3,,3\nn.d.,a,3\n")
    bary("train train.csv --missing -999,n.d.", LINE)
    assert size(bary) == (5, 5)
    assert value(bary, "x,z\n-999.0,a\nn.d.,a\nNA,a\n") == [3, 3, 3]
    assert value(bary, "x,z\n-1,a\n-999,a\n", "--missing -1") == [3, 3]


def test_train_prints_one_table(bary):
    names = [f"x{j}" for j in range(300)]
    rows = [
        f"{k},{WORDS[k % 3]},{'NA' if k == 3 else k % 5},{','.join(map(str, RANDOM.random(300)))},{k % 2}"
        for k in range(9)
    ]
    write("train.csv", lines(f"id,colour,age,{','.join(names)},y", *rows))
    assert (
        lines(
            "  numbers     age (1 missing), x0..x299",
            "  categories  colour (3)",
            "  left out    id (numbers the rows)",
            "  target      y",
        )
        in bary.run("train train.csv --space classes", EXACT).stderr
    )


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        (["345.1", "345.10", "250.00"], None),
        (["02134", "2134", "1e3x"], None),
        ([str(10**18), str(10**18 + 1), "7"], None),
        (["6.0", "6", "7.000000e+00"], ["6", "6", "7"]),
        (["6.0", "6", "six"], None),
        (["none", "1", "2"], None),
        (["é", "e\u0301", "a\u00a0b"], ["é", "é", "a b"]),
    ],
)
def test_labels_are_as_written(bary, labels, expected):
    assert learned(bary, lines("x,y", *(f"{k * k},{label}" for k, label in enumerate(labels)))) == (expected or labels)
    assert bary.json("eval train.csv -m model")["loss"] == 0


def test_labels_that_differ_in_case_stay_apart_with_a_warning(bary):
    write("train.csv", "x,y\n1,Oslo\n2,oslo\n")
    assert "differ only in case" in bary.run("train train.csv --quiet --space classes", EXACT).stderr
    assert column(bary("predict train.csv -m model")) == ["Oslo", "oslo"]


@pytest.mark.parametrize(
    ("name", "spell", "stops"),
    [
        ("id", str, True),
        ("when", lambda k: f"2024-03-0{1 + k % 4}", True),
        ("reference", lambda k: uuid.UUID(int=k * 10**30), True),
        ("mail", lambda k: f"{'a' * k}@example.org", True),
        ("invoice", lambda k: f"INV {k:05}", True),
        ("class_id", lambda k: k % 3, False),
        ("count", str, False),
    ],
)
def test_a_last_column_that_is_no_target_is_refused(bary, name, spell, stops):
    write("train.csv", lines(f"x,{name}", *(f"{k % 7},{spell(k)}" for k in range(30))))
    write("more.csv", lines(f"x,{name}", *(f"{k % 7},{spell(k)}" for k in range(30, 40))))
    for files in ["train.csv", "train.csv more.csv"]:
        said = bary.run("train", files, "--space classes", EXACT, status=int(stops)).stderr
        assert (f"column '{name}' would be the target" in said and "--target" in said) == stops
    bary("train train.csv --space classes --target", name, EXACT)


def test_shards_and_one_file_get_one_schema(bary):
    rows = [f"{k + 1};{WORDS[k % 3].upper() if k > 35 else WORDS[k % 3]};{1 + k % 9}.{k:03};{k % 5}" for k in range(40)]
    rows += ["41;red;0,5;3", "42;red;NA;", "43;purple;NA;NA"]
    write("all.csv", lines("X;colour;x;y", *rows))
    write("1.csv", lines("X;colour;x;y", *rows[:20])), write("2.csv", lines("X;colour;x;y", *rows[20:]))
    bary("train all.csv", LINE)
    expected = bary.numbers("predict all.csv -m model")
    bary("train 1.csv 2.csv", LINE)
    assert size(bary) == (41, 4)
    assert bary.numbers("predict all.csv -m model") == pytest.approx(expected)


@pytest.mark.parametrize(
    "costs",
    [";a;b\na;0;2,5\nb;1;0\n", "\ufeff\ta\tb\r\na\t0\t2.5\t\r\n\r\nb\t1\t0\r\n", '"","a","b"\na,0,"2,5"\nb,1,0\n,,\n'],
)
def test_an_option_file_is_read_as_a_table_is(bary, costs):
    write("costs.csv", costs)
    bary("train", write("train.csv", "x,y\n1,a\n2,b\n"), "--space classes --set costs=costs.csv", EXACT)
    assert bary.json("eval", write("test.csv", "x,y\n2,a\n"), "-m model")["loss"] == 2.5


def test_so_is_a_matrix_of_costs(bary):
    write("costs.csv", "0;0,5\n0,5;0\n")
    options = "--space histogram --set loss=wasserstein --set cost=costs.csv --target p,q"
    bary("train", write("train.csv", "x,p,q\n1,1,0\n2,0,1\n"), options, EXACT)
    assert bary.json("eval", write("test.csv", "x,p,q\n2,1,0\n"), "-m model")["loss"] == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize("line", ["1, 2 3", "1 2;3", "1,,2,3", "1\t2 3", "1, 2\t3"])
def test_typed_numbers_may_mix_their_delimiters(bary, line):
    write("points.txt", line + "\n")
    options = "--space vector --target a,b,c --set points=points.txt"
    bary("train", write("train.csv", "x,a,b,c\n1,0,0,0\n2,1,1,1\n"), options, EXACT)
    assert cells(bary("predict train.csv -m model"))[1] == ["1", "2", "3"]


TEXTS = ["=1+1", "@x", "-LRB-", "+1;=2", "'=x", "-2.5", "-", "+++", "it's", "'twas"]


def test_text_is_written_as_text_and_reads_back(bary):
    quoted = [f'"{text}"' if text != "'=x" else "''=x" for text in TEXTS]
    write("train.csv", lines("x,=note,label", *(f"{k * k},{text},{text}" for k, text in enumerate(quoted))))
    bary("train train.csv --keep 2 --space classes --gamma 999 --lambda 1e-9 -m model")
    safe = ["'" + text for text in TEXTS[:5]] + TEXTS[5:]
    for option in ["", "--no-formulas"]:
        assert cells(bary("predict train.csv -m model", option)) == [["label", "'=note"], *([t, t] for t in safe)]
    assert cells(bary("predict train.csv -m model --allow-formulas")) == [["label", "=note"], *([t, t] for t in TEXTS)]
    assert column(bary("predict train.csv -m model --top 1"), 1) == safe
    bary("predict train.csv -m model --keep x -o back.csv")
    assert bary.json("eval back.csv -m model")["loss"] == 0


def test_a_code_among_angles_is_left_out_on_request(bary):
    write("train.csv", "x,direction\n1,90\n2,90\n3,90\n4,999\n")
    assert "train.csv:5" in bary.error("train train.csv --space circle -m model")
    bary("train train.csv --space circle --missing 999 -m model")
    assert value(bary, "x\n4\n") == [90]
    assert bary.json("eval train.csv -m model")["examples"] == 3


def test_void_pixels_are_left_out_on_request(bary):
    photo = RANDOM.choice([40, 200], (24, 24)).astype(np.uint8)
    mask = (photo > 100).astype(np.uint8)
    mask[:, :8] = 255
    Image.fromarray(photo).save("photo.png"), Image.fromarray(mask).save("mask.png")
    options = "--space patches --set pixel=classes --set size=1 --time-limit 0 --missing 255 -m model"
    bary("train photo.png --outputs mask.png", options)
    bary("predict photo.png -m model -o out.png")
    assert np.array_equal(np.array(Image.open("out.png")), photo > 100)
    assert bary.json("eval photo.png --outputs mask.png -m model")["loss"] == 0

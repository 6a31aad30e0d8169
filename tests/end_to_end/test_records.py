"""Records as JSON Lines, against the same rows as files; and going on after a bad one."""

import base64
import csv
import io
import json
import subprocess
from pathlib import Path

import numpy as np
import pytest
import test_dependencies
import test_sequences
import test_trees
from conftest import ROOT, shell
from PIL import Image
from tables import LINE, cells, lines, write
from test_text import tickets
from test_time import day

FROZEN = ROOT / "tests/frozen"


def json_lines(*records):
    return lines(*map(json.dumps, records))


def answers(bary, options, *records):
    text = bary("predict - --format jsonl --on-error row", options, stdin=json_lines(*records))
    return [json.loads(line) for line in text.splitlines()]


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


def as_csv(records):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(records[0]))
    writer.writeheader()
    writer.writerows(records)
    return text.getvalue()


def orders(count=120):
    """A column of each kind. Only `size` has gaps."""
    random = np.random.default_rng(0)
    return [
        {
            "id": f"order-{k:04}",
            "size": None if k % 9 == 0 else round(random.normal(), 3),
            "town": str(random.choice(["Oslo", "Zürich", "São Paulo"])),
            "day": day(k * 7 % count),
            "body": body,
            "topic": topic,
        }
        for k, (body, topic) in enumerate(tickets(count, 0))
    ]


@pytest.fixture
def plane(bary):
    """y = 2a + 10b, where b had a gap."""
    rows = [f"{a},{b},{2 * a + 10 * b}" for a in range(4) for b in range(3)]
    bary("train", write("plane.csv", lines("a,b,y", *rows, "1,,12")), LINE)
    return bary


def test_a_record_gets_the_answer_of_its_row_with_every_question(bary):
    records = orders()
    write("orders.csv", as_csv(records))
    bary("train orders.csv --space classes --learner ridge --calibrate 0.3 --keep-rows --keep id -m model")
    asked = "-m model --probabilities --risk --coverage 0.8 --top 2 --explain 2 --abstain 0.3"
    rows = rows_of(bary("predict orders.csv", asked))
    replies = answers(bary, asked, *records)
    assert replies == [
        json.loads(line) for line in bary("predict orders.csv --output-format jsonl", asked).splitlines()
    ]
    assert 0 < sum(reply["abstains"] for reply in replies) < len(records)
    for row, reply in zip(rows, replies, strict=True):
        assert (row["id"], row["topic"] or None, row["set"].split("|")) == (reply["id"], reply["topic"], reply["set"])
        assert {label: float(row[f"p_{label}"]) for label in reply["probabilities"]} == reply["probabilities"]
        assert float(row["expected_loss"]) == reply["expected_loss"]
        assert {"topic": row["top2"], "score": float(row["score2"])} == reply["top"][1]
        assert {"row": int(row["row1"]), "weight": float(row["weight1"])} == reply["reasons"][0]
    alone = answers(bary, asked, dict(reversed(records[5].items())))[0]
    assert alone["probabilities"] == pytest.approx(replies[5]["probabilities"], abs=1e-5)


def test_json_lines_train_the_model_that_csv_does(bary):
    records = orders()
    write("orders.csv", as_csv(records))
    write("orders.jsonl", json_lines(*({k: v for k, v in one.items() if v is not None} for one in records[1:])))
    write("rest.csv", as_csv(records[1:]))
    said = []
    for name in ["rest.csv", "orders.jsonl"]:
        bary("train", name, "--space classes --learner ridge --kernel linear --lambda 0.01 -m model")
        said.append((bary("predict orders.csv -m model --top 2"), bary.json("eval", name, "-m model")))
    assert said[0] == said[1]


TABLES = [path for path in sorted(FROZEN.glob("v*/models/*/ridge.bary")) if path.with_name("data.csv").exists()]


@pytest.mark.parametrize("model", TABLES, ids=lambda path: str(path.parent.relative_to(FROZEN)))
def test_every_space_answers_records_as_it_does_rows(bary, model):
    data = model.with_name("data.csv")
    text = data.read_text(errors="replace")
    if "ratings" in model.parent.name or ";" in text.split("\n")[0] or not text[0].isalpha():
        pytest.skip("its rows are no plain records")
    header, *rows = cells(bary("predict", data, "--allow-formulas -m", model))
    replies = answers(bary, f"-m {model}", *rows_of(text))
    assert [list(reply) for reply in replies] == [header] * len(rows)
    assert [["" if value is None else str(value) for value in reply.values()] for reply in replies] == rows


def test_numbers_are_written_in_their_shortest_exact_form(bary, bearings):
    bary("train train.csv --space circle --time-limit 0 -m model")
    rows = rows_of(bary("predict test.csv -m model --risk --top 1 --explain 1"))
    for name in ["bearing", "expected_loss", "score1", "weight1"]:
        assert all(len(row[name]) <= len(repr(float(row[name]))) for row in rows)
        assert max(len(row[name]) for row in rows) > 15


@pytest.mark.parametrize(
    ("record", "y"),
    [
        ({"b": 1, "a": 3}, 16),
        ({"A": "3", "b ": " 1.0 ", "y": "ignored", "other": [1]}, 16),
        ([3, 1], 16),
        ({"a": 1, "b": None}, 12),
        ({"a": 1, "b": float("nan")}, 12),
        ({"a": 1, "b": "NA"}, 12),
        ({"a": 1}, 12),
        ({"a": True, "b": False}, 2),
    ],
)
def test_a_record_may_be_spelled_in_many_ways(plane, record, y):
    assert answers(plane, "-m model", record) == [{"y": pytest.approx(y, abs=1e-3)}]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"b": 1}', "the record lacks 'a'"),
        ('{"a": 1, "bb": 1}', "lacks 'b', and has 'bb'"),
        ('{"a": "x", "b": 1}', "column 'a' holds numbers, but 'x'"),
        ('{"a": [1], "b": 1}', "column 'a' holds numbers"),
        ('{"a": Infinity, "b": 1}', "not a finite one"),
        ('{"a": 1e308, "b": 1e308}', "infinity"),
        ('{"a": 1, "a": 2, "b": 1}', "has 'a' twice"),
        ("[1, 2, 3]", "the 2 inputs, not of 3"),
        ("null", "must be an object"),
        ('{"a": 1, "b": 1', "this is not JSON"),
        ("{", "a whole record on each line"),
        ("[" * 99, "nested deeper than the limit"),
    ],
)
def test_a_bad_record_stops_the_run_or_gets_an_error_in_its_place(bary, line, cause):
    rows = [f"{a},{b},{2 * a + 10 * b}" for a in range(4) for b in range(3)]
    bary("train", write("plane.csv", lines("a,b,y", *rows, "1,,12")), LINE, "--keep-outliers")
    write("new.jsonl", lines('{"a": 1, "b": 0}', "", line, '{"a": 2, "b": 0}'))
    assert "new.jsonl:3: " in (message := bary.error("predict new.jsonl -m model"))
    assert cause in message
    done = bary.run("predict new.jsonl -m model --on-error row")
    first, bad, last = map(json.loads, done.stdout.splitlines())
    assert (first["y"], last["y"]) == pytest.approx((2, 4), abs=1e-3)
    assert bad == {"error": message.removeprefix("bary: ").rstrip("\n")}
    assert "1 of 3 got an error" in done.stderr


def test_bad_rows_of_a_table_keep_their_places(plane):
    write("new.csv", lines("a,b,key", "x,1,p", "1,0,q", "1,2,3,4", "2", "2,0,r", "1,y,s"))
    rows = rows_of(plane("predict new.csv -m model --on-error row --keep key --top 1"))
    assert list(rows[0]) == ["y", "top1", "score1", "verdict", "key", "error"]
    assert [row["y"] and round(float(row["y"])) for row in rows] == ["", 2, "", "", 4, ""]
    assert [row["error"].split(": ")[0] for row in rows] == ["new.csv:2", "", "new.csv:4", "new.csv:5", "", "new.csv:7"]
    assert [rows[k]["key"] for k in (0, 1, 4, 5)] == list("pqrs")
    assert "column 'b' is missing" in plane.error("predict", write("few.csv", "a,c\n1,2\n"), "-m model --on-error row")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.libsvm", "{y} 1:{x}\n"),
        ("a.arff", "{x},{y}\n"),
    ],
)
def test_bad_rows_of_other_formats_keep_their_places(bary, name, text):
    start = "@relation r\n@attribute x real\n@attribute y real\n@data\n" if "arff" in name else ""
    bary("train", write(name, start + "".join(text.format(x=x, y=3 * x) for x in range(1, 9))), LINE)
    write(name, start + "".join(text.format(x=x, y=0) for x in [1, "what", 2]))
    rows = cells(bary("predict", name, "-m model --on-error row"))[1:]
    assert [row[0] and round(float(row[0])) for row in rows] == [3, "", 6]
    assert "what'" in rows[1][1]


def test_a_row_whose_decimal_mark_is_in_doubt_is_an_error_still(bary):
    bary("train", write("a.csv", lines("x,y", *(f"{k}00.5,{k}" for k in range(1, 20)))), LINE)
    rows = rows_of(bary("predict", write("b.csv", lines("x,z", '"0,5",1', "1.250,1")), "-m model --on-error row"))
    assert [bool(row["error"]) for row in rows] == [False, True]


def test_a_string_has_the_decimal_mark_of_training_and_a_number_needs_none(bary):
    bary("train", write("a.csv", lines("x;y", "1.037,5;1037,5", "2.000,5;2000,5", "0,5;0,5")), LINE)
    replies = answers(bary, "-m model", {"x": "2.500"}, {"x": 2.501}, {"x": "3,5"})
    assert [reply["y"] for reply in replies] == pytest.approx([2500, 2.501, 3.5], abs=1e-3)


@pytest.mark.parametrize("lines_of", [["a,b", "x,1", "1,0"], ['{"a": "x"}', '{"a": 1, "b": 0}']])
def test_a_pipe_is_answered_line_by_line_whatever_came_before(plane, lines_of):
    command = [plane.path, "predict", "-", "-m", "model", "--on-error", "row", "-q"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        process.stdin.write(lines(*lines_of[:-1]))
        process.stdin.flush()
        assert "holds numbers" in "".join(process.stdout.readline() for _ in lines_of[:-1])
        process.stdin.write(lines(lines_of[-1]))
        process.stdin.flush()
        assert "holds numbers" not in process.stdout.readline()
        process.stdin.close()
        assert (process.stdout.read(), process.wait()) == ("", 0)


def test_labels_and_kept_fields_keep_their_kind(bary):
    labels = ["007", "7", "1.10", 'say "hi"\x1b\x9b']
    write("a.jsonl", json_lines(*({"x": k, "error": label} for k, label in enumerate(labels))))
    bary("train a.jsonl --space classes --numeric x --gamma 9 --lambda 1e-9 -m model")
    text = "".join(f'{{"x":{k},"id":1234567890123456789{k},"tags":[1.50,null]}}\n' for k in range(4))
    said = bary("predict - -m model --keep id,tags", stdin=text)
    assert [json.loads(line)["predicted_error"] for line in said.splitlines()] == labels
    assert '"id":12345678901234567893,"tags":[1.50,null]}' in said
    assert said.isascii()
    assert "\x1b" not in said
    bary("train", write("b.csv", "x,y\n0.5,1\n1.5,2\n"), "--space classes --gamma 9 --lambda 1e-9 -m model")
    assert bary("predict - -m model", stdin='{"x":1.5}\n') == '{"y":2}\n'


def test_nested_objects_and_vectors_are_columns_and_other_lists_are_sets(bary):
    random = np.random.default_rng(0)
    records = [
        {"at": {"x": x}, "vector": [u, v], "labels": ["far, east"] * (x > 0) + ["up"] * (u + v > 0)}
        for x, u, v in random.choice([-1.5, 1.0], (60, 3)).tolist()
    ]
    note = bary.run("train", write("a.jsonl", json_lines(*records)), "--space multilabel --learner ridge -m model")
    assert "at.x, vector.1, vector.2" in note.stderr
    assert bary.json("eval a.jsonl -m model")["loss"] == 0
    good, flat, short = answers(
        bary,
        "-m model --probabilities",
        {"at": {"x": 1}, "vector": [1, 1]},
        {"at.x": 1, "vector.1": 1, "vector.2": 1},
        {"at": {"x": 1}, "vector": [1]},
    )
    assert good == flat
    assert set(good["probabilities"]) == {"far, east", "up"}
    assert "'vector' has 1 values, and training had 2" in short["error"]


def test_the_last_field_is_the_target_whatever_the_first_line_omits(bary):
    records = [
        {"x": k / 3, "at": {"z": k % 2} if k else None, **({"cut": 1} if k % 3 else {}), "y": k} for k in range(30)
    ]
    assert "target      y" in bary.run("train", write("a.jsonl", json_lines(*records)), LINE).stderr


def test_kept_fields_are_found_as_columns_are(plane):
    (answer,) = answers(plane, "-m model --keep meta.id,id,meta,none", {"a": 1, "b": 1, "meta": {"id": 7}, "ID": 3})
    assert list(answer.items())[1:] == [("meta.id", 7), ("id", 3), ("meta", {"id": 7}), ("none", None)]


def test_truths_and_long_codes_come_back_as_json_has_them(bary):
    for labels in [[True, False], [7, 2**53 + 1]]:
        write("a.jsonl", json_lines(*({"x": k + 0.5, "y": label} for k, label in enumerate(labels))))
        bary("train a.jsonl --space classes --gamma 9 --lambda 1e-9 -m model")
        assert bary("predict a.jsonl -m model") == lines(*(f'{{"y":{json.dumps(label)}}}' for label in labels))


def test_a_list_finds_its_category_however_it_is_spelled(bary):
    bary(
        "train",
        write("a.csv", as_csv([{"kind": ["a", "b"], "y": 1}, {"kind": ["c"], "y": 5}] * 2)),
        LINE,
        "--categorical kind",
    )
    assert answers(bary, "-m model", {"kind": ["a", "b"]}) == [{"y": pytest.approx(1, abs=1e-3)}]


def test_a_line_that_is_no_text_is_one_bad_record(plane):
    write("a.jsonl", b'\n{"a": 1}\n{"a": "caf\xe9"}\n\0\0\n{"a": 1}\n')
    replies = map(json.loads, plane("predict a.jsonl -m model --on-error row").splitlines())
    assert [list(reply) for reply in replies] == [["y"], ["error"], ["error"], ["y"]]


def test_a_streamed_file_may_not_gain_a_field(bary):
    write("0.jsonl", json_lines(*({"x": k / 7, "y": k} for k in range(30))))
    write("1.jsonl", json_lines({"y": 7, "x": 1}))
    bary("train 0.jsonl 1.jsonl", LINE)
    assert answers(bary, "-m model", {"x": 2})[0]["y"] == pytest.approx(14, abs=1e-3)
    write("1.jsonl", json_lines({"x": 1, "z": 1, "y": 7}))
    assert "1.jsonl:1: the first lines lack 'z'" in bary.error("train 0.jsonl 1.jsonl", LINE)


def test_one_json_list_is_told_from_json_lines(plane):
    write("a.json", json.dumps([{"a": 1, "b": 2, "y": 3}] * 3))
    assert "one object on each line" in plane.error("train a.json", LINE)


def test_sparse_rows_are_given_by_index(bary):
    bary(
        "train",
        write("a.libsvm", lines("2 1:1", "5 3:1", "7 1:1 3:1", "0 2:1")),
        "--space vector --kernel linear --lambda 1e-9 -m model",
    )
    *good, bad = answers(bary, "-m model", {"3": 2, "1": 1, "99": 5}, [1, 0, 2], {"0": 1})
    assert [reply["prediction"] for reply in good] == pytest.approx([12, 12], abs=1e-3)
    assert "'0' is not the index of a feature, from 1" in bad["error"]


def test_a_tagger_takes_text_or_tokens(bary):
    rows = [[token[::2] for token in row] for row in test_sequences.sentences(60)]
    bary("train", write("a.txt", test_sequences.columns(rows)), "--space sequence -m model")
    text = "the big dog sees a cat\na cat likes the dog"
    raw, tokens, empty = answers(bary, "-m model --probabilities", text, {"tokens": text.split()[:6]}, {"text": " "})
    assert raw["sentences"][0]["tags"] == tokens["tags"] == ["B-NP", "I-NP", "I-NP", "B-VP", "B-NP", "I-NP"]
    assert len(tokens["probabilities"]) == 6
    assert [text[one["start"] : one["end"]] for one in raw["entities"]][2:4] == ["a cat", "a cat"]
    assert raw["entities"][:3] == tokens["entities"]
    assert empty == {"entities": [], "sentences": []}
    from_file = json.loads(bary("predict a.txt -m model --output-format jsonl").splitlines()[0])
    assert list(zip(from_file["tokens"], from_file["tags"], strict=True)) == rows[0]


def test_a_parser_takes_tagged_tokens_or_text_through_a_tagger(bary):
    parses = list(test_dependencies.parses(40))
    write("a.conllu", test_dependencies.treebank(parses))
    bary("train a.conllu", test_dependencies.QUICK, "-m parser")
    bary("train a.conllu --space sequence -m tagger")
    words, tags, heads, relations = map(list, zip(*parses[0], strict=True))
    expected = {"tokens": words, "head": heads, "deprel": relations}
    tagged, raw = answers(bary, "-m parser", {"tokens": list(zip(words, tags, strict=True))}, " ".join(words))
    assert tagged == expected
    assert "--tagger" in raw["error"]
    assert answers(bary, "-m parser --tagger tagger", " ".join(words)) == [{"sentences": [expected]}]

    trees = list(test_trees.trees(40))
    bary("train", write("a.ptb", lines(*trees)), "--space tree --time-limit 0 -m parser")
    assert "other tags" in bary.run("predict - -m parser --tagger tagger", stdin="{}\n", status=2).stderr
    bary("train", write("a.txt", test_trees.columns(trees)), "--space sequence -m tagger")
    sentence = " ".join(test_trees.columns(trees[:1]).split()[::2])
    assert answers(bary, "-m parser --tagger tagger", sentence)[0]["sentences"][0]["tree"] == trees[0]


def test_users_get_what_a_file_of_them_gets(bary):
    ratings = [f"u{user},film{item},{1 + 4 * ((user + item) % 2)}" for user in range(20) for item in range(15)]
    write("a.csv", lines("user,item,rating", *(row for k, row in enumerate(ratings) if k % 7 > 1)))
    bary("train a.csv --space ranking -m model")
    write("history.csv", "user,item,rating\nnew,film0,5\nnew,film1,1\n")
    rows = rows_of(bary("predict - -m model --recommend 3 --history history.csv", stdin="user\nu3\nnew\n"))
    old, new, ranked = answers(
        bary,
        "-m model",
        {"user": "u3", "recommend": 3, "items": None, "history": None},
        {"history": {"film0": 5, "film1": 1}, "recommend": 3},
        {"user": "u3", "items": [rows[1]["item"], rows[0]["item"]]},
    )
    assert "'itmes'" in answers(bary, "-m model", {"user": "u3", "itmes": ["film0"]})[0]["error"]
    assert (old["known"], new["known"]) == (True, False)
    items = old["items"] + new["items"]
    assert [item["item"] for item in items] == [row["item"] for row in rows]
    assert [item["score"] for item in items] == pytest.approx([float(row["score"]) for row in rows], abs=1e-4)
    assert ranked["items"][0]["score"] == pytest.approx(items[1]["score"], abs=1e-4)


def test_a_query_has_its_documents_as_rows(bary):
    points = np.random.default_rng(0).uniform(-1, 1, (60, 2)).round(3).tolist()
    write("a.csv", lines("query,u,v,grade", *(f"{k // 4},{u},{v},{int(u > 0)}" for k, (u, v) in enumerate(points))))
    bary("train a.csv --space ranking --group query -m model")
    rows = rows_of(bary("predict a.csv -m model"))[:4]
    whole, flat = answers(bary, "-m model", {"rows": [{"u": u, "v": v} for u, v in points[:4]]}, {"u": 1, "v": 1})
    assert whole["rows"] == [{"rank": int(row["rank"]), "score": pytest.approx(float(row["score"]))} for row in rows]
    assert "--output-format csv" in flat["error"]


def write_pictures(folder, change=lambda picture: picture):
    Path(folder).mkdir(parents=True)
    for k, picture in enumerate(np.random.default_rng(0).integers(0, 256, (4, 16, 16))):
        Image.fromarray(change(picture).astype("u1")).save(f"{folder}/{k}.png")


def in_base64(path):
    return base64.b64encode(Path(path).read_bytes()).decode()


def test_a_picture_comes_and_goes_in_base64(bary):
    write_pictures("in")
    write_pictures("out", lambda picture: 255 - picture)
    bary("train in --outputs out --space patches --time-limit 0 -m model")
    bary("predict in -m model -o made")
    *good, bad = answers(
        bary, "-m model", {"picture": "data:image/png;base64," + in_base64("in/0.png")}, "in/0.png", "x"
    )
    assert good == [{"picture": in_base64("made/0.png"), "format": "png"}] * 2
    assert "x" in bad["error"]
    write("in/1.png", b"\x89PNG damaged")
    assert "in/1.png" in bary.run("predict in -m model -o again --on-error row").stderr
    assert sorted(path.name for path in Path("again").iterdir()) == ["0.png", "2.png", "3.png"]


def test_a_host_in_c_answers_as_the_command_does(plane, examples, prefix):
    host = examples / "bary_example_answer"
    records = [{"a": 1, "b": 2}, {"a": "x"}]
    reply = json.loads(shell(host, "model", json.dumps({"instances": records, "top": 1})))["predictions"]
    assert reply[0] == answers(plane, "-m model --top 1", records[0])[0]
    assert list(reply[1]) == ["error"]
    assert [one["name"] for one in json.loads(shell(host, "model"))["inputs"]] == ["a", "b"]
    for words, cause in [(["absent"], "cannot read absent"), (["model", "{"], "not JSON")]:
        done = subprocess.run([host, *words], capture_output=True, text=True, check=False)
        assert (done.returncode, done.stdout, cause in done.stderr) == (1, "", True)
    assert "libbary.so.1" in shell("readelf", "--dynamic", host)
    assert "libbary_core.so.0." in shell("readelf", "--dynamic", prefix / "bin/bary")

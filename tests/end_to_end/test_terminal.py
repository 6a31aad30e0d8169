"""Control codes in names and labels are shown as text, and never reach a terminal."""

import contextlib
import json
import os
import pty
import re
import subprocess
import tty
from pathlib import Path

import pytest

CODES = "\x1b[31m\x07\x7f\x9b"
SHOWN = r"\x1b[31m\x07\x7f\xc2\x9b"
DATA = Path(f"data{CODES}.csv")
TRAIN = ["train", DATA, "--space", "classes", "--time-limit", "0"]


@pytest.fixture
def model(bary):
    rows = [f"{k % 2 + k / 100},1,{['café', 'tea'][k % 2]}{CODES}\n" for k in range(40)]
    DATA.write_text(f"x,same{CODES},kind{CODES}\n" + "".join(rows))
    bary(*TRAIN, "-m model")


def on_a_terminal(bary, *words):
    screen, line = pty.openpty()
    tty.setraw(line)
    shown = b""
    with subprocess.Popen([bary.path, *words], stdin=subprocess.DEVNULL, stdout=line, stderr=line):
        os.close(line)
        with contextlib.suppress(OSError):  # as the terminal closes
            while piece := os.read(screen, 4096):
                shown += piece
    os.close(screen)
    text = shown.decode().replace("\r\x1b[K", "")  # bary's own, which clears the line of progress
    assert not re.search("[\x00-\x08\x0b-\x1f\x7f-\x9f]", text)
    return text


@pytest.mark.parametrize(
    "words",
    [
        [*TRAIN, "-m", f"model{CODES}"],
        ["info", "-m", "model"],
        ["info", "-m", f"absent{CODES}"],
        ["eval", DATA, "-m", "model", "--report", f"page{CODES}"],
        ["cv", f"absent{CODES}", "--space", "classes"],
        ["predict", DATA, "-m", "model"],
        ["predict", DATA, "-m", "model", "-o", "/dev/stdout"],
        ["predict", DATA, "-m", "model", "-o", "/dev/stderr"],
        [f"command{CODES}"],
    ],
)
def test_control_codes_are_shown_as_text(bary, model, words):
    assert SHOWN in on_a_terminal(bary, *words)


def test_a_file_or_a_pipe_gets_the_data_unchanged(bary, model):
    assert f"café{SHOWN}\ntea{SHOWN}\n" in on_a_terminal(bary, "predict", DATA, "-m", "model")
    assert f"café{CODES}\ntea{CODES}\n" in bary("predict", DATA, "-m model")
    on_a_terminal(bary, "predict", DATA, "-m", "model", "-o", "out.csv")
    assert f"café{CODES}\n" in Path("out.csv").read_text()
    assert json.loads(on_a_terminal(bary, "info", "-m", "model", "--json"))["targets"] == [f"kind{CODES}"]


def test_messages_are_safe_in_a_log_too_and_keep_their_lines(bary, model):
    notes = bary.run(*TRAIN, "-m model").stderr
    assert f"\ntargets        kind{SHOWN}\ntrained on     40 examples" in notes


def test_bytes_that_are_not_utf8_and_a_carriage_return(bary):
    assert r"a\x9b\xc0\x9b\xe0\x82\x9b\x0db\xc3" in on_a_terminal(
        bary, "info", "-m", b"a\x9b\xc0\x9b\xe0\x82\x9b\rb\xc3"
    )


def test_a_model_or_a_page_is_not_written_to_a_terminal(bary, model):
    assert "is a terminal" in on_a_terminal(bary, *TRAIN, "-m", "/dev/stdout")
    assert "is a terminal" in on_a_terminal(bary, "eval", DATA, "-m", "model", "--report", "/dev/stdout")
    bary(*TRAIN, "-m /dev/null")

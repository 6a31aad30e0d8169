"""Results go where `cp` would put them, and never over an input."""

import gzip
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

TRAIN = "train train.csv --space circle --time-limit 0"
PREDICT = "predict test.csv -m model"
IS_ROOT = os.geteuid() == 0
# Without its capabilities, root is bound by permissions as any user is.
AS_A_USER = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] if IS_ROOT else []
STRANGER = 12345


@pytest.fixture
def expected(bary, bearings):
    """The predictions of the model, beside an old file that is longer."""
    bary(TRAIN, "-m model")
    Path("old.csv").write_text("old\n" * 5000)
    return bary(PREDICT)


def in_shell(bary, line):
    return subprocess.run(["bash", "-c", line, bary.path], capture_output=True, text=True, check=False)


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "words", ["/dev/stdout >>", "/dev/stderr 2>>", "/dev/fd/7 7>>", "/proc/self/fd/1 >>", "link >>"]
)
def test_a_descriptor_is_appended_to(bary, expected, words):
    Path("link").symlink_to("/dev/stdout")
    Path("log").write_text("first\n")
    assert in_shell(bary, f'"$0" {PREDICT} -q -o {words} log').returncode == 0
    assert Path("log").read_text() == "first\n" + expected


def test_a_descriptor_keeps_its_place_and_must_be_open_for_writing(bary, expected):
    in_shell(bary, f'(echo first; "$0" {PREDICT} -o /dev/stdout; echo last) > log')
    assert Path("log").read_text() == f"first\n{expected}last\n"
    before = contents()
    for words in ["/dev/fd/7 7< log", "/dev/fd/77"]:
        assert "Bad file descriptor" in in_shell(bary, f'"$0" {PREDICT} -o {words}').stderr
    assert contents() == before


@pytest.mark.parametrize(
    "words",
    [
        f"{PREDICT} -o soft",
        f"{PREDICT} -o hard",
        f"{PREDICT} -o model",
        f"{PREDICT} -o /dev/stdout >> test.csv",
        f"{PREDICT} >> test.csv",
        "info -m model >> model",
        "predict - -m model -o test.csv < test.csv",
        "predict test.csv -m drawn/1.png --draw drawn",
        f"{TRAIN} --validation test.csv -m hard",
        "train drawn --space circle -m drawn/1.png",
    ],
)
def test_no_file_that_is_read_is_written(bary, expected, words):
    Path("soft").symlink_to("test.csv")
    os.link("test.csv", "hard")
    Path("drawn").mkdir()
    shutil.copy("model", "drawn/1.png")
    before = contents()
    done = in_shell(bary, f'"$0" {words}')
    assert (done.returncode, "the input" in done.stderr) == (2, True)
    assert contents() == before


@pytest.fixture
def photos(bary):
    """A model, and folders of links to its inputs. In `crossed`, each link leads to the other picture."""
    for folder in ["photos", "truths", "links", "hard", "crossed"]:
        Path(folder).mkdir()
    for k in [1, 2]:
        for folder in ["photos", "truths"]:
            Image.fromarray(np.random.default_rng(k).integers(256, size=(9, 9), dtype="u1")).save(f"{folder}/{k}.png")
        Path(f"links/{k}.png").symlink_to(f"../photos/{k}.png")
        Path(f"crossed/{3 - k}.png").symlink_to(f"../photos/{k}.png")
        os.link(f"photos/{k}.png", f"hard/{k}.png")
    bary("train photos --outputs truths --space patches --set size=1 --time-limit 0 -m model")


@pytest.mark.parametrize(
    "words",
    [
        "predict links/ -m model -o photos/",
        "predict crossed/ -m model -o photos/",
        "predict photos/ -m model -o links/",
        "predict photos/ -m model -o hard/",
        "predict links/ -m model -o new/ --draw photos/",
        "eval photos --outputs truths -m model --report photos/1.png",
        "eval photos --outputs truths -m model --report truths/2.png",
        "eval truths --outputs links -m model --draw photos",
        "train links --outputs truths --space patches -m photos/2.png",
        "train truths --outputs truths --validation truths --validation-outputs photos --space patches -m hard/1.png",
        "locality photos --size 1 -o photos/1.png",
    ],
)
def test_no_picture_that_is_read_is_written(bary, photos, words):
    before = contents()
    assert "would overwrite the input" in bary.error(words, status=2)
    assert contents() == before


def test_other_files_may_lie_among_the_pictures(bary, photos):
    for _ in range(2):
        bary("eval photos --outputs truths -m model --report photos/report.html --draw photos/drawn")
        bary("predict photos -m model -o photos/predicted")


def test_a_read_only_file_and_a_dangling_link_are_refused(bary, expected):
    Path("old.csv").chmod(0o444)
    Path("dangling").symlink_to("absent")
    before = contents()
    assert "Permission denied" in bary.run(PREDICT, "-o old.csv", status=1, before=AS_A_USER).stderr
    assert "Permission denied" in bary.run(TRAIN, "-m old.csv", status=1, before=AS_A_USER).stderr
    assert "a link to absent, which does not exist" in bary.error(PREDICT, "-o dangling")
    assert contents() == before
    assert Path("dangling").is_symlink()


@pytest.mark.parametrize("kind", ["private", "linked", "in a closed folder", "a stranger's", "a stranger's, by root"])
def test_a_file_keeps_all_but_its_bytes_and_survives_a_failure(bary, expected, kind):
    Path("folder").mkdir()
    path = Path("old.csv").rename("folder/out.csv")
    path.chmod(0o640)
    if kind == "linked":
        os.link(path, "twin.csv")
    if kind == "in a closed folder":
        path.parent.chmod(0o555)
    if "stranger" in kind:
        if not IS_ROOT:
            pytest.skip("only root can give a file away")
        os.chown(path, STRANGER, STRANGER)
        path.chmod(0o666)
    user = [] if "root" in kind else AS_A_USER
    Path("link").symlink_to(path)
    before, old = contents(), path.stat()

    bary.run(PREDICT, "-o link", status=1, before=[*user, "prlimit", "--fsize=500"])
    assert contents() == before
    bary(PREDICT, "-o link", before=user)
    new = path.stat()
    assert path.read_text() == expected
    assert (new.st_uid, new.st_gid, new.st_mode, new.st_nlink) == (old.st_uid, old.st_gid, old.st_mode, old.st_nlink)
    assert contents().keys() == before.keys()


def test_a_file_keeps_its_extended_attributes(bary, expected):
    try:
        os.setxattr("old.csv", "user.origin", b"survey")
    except OSError:
        pytest.skip("this file system has no extended attributes")
    bary(PREDICT, "-o old.csv")
    assert os.getxattr("old.csv", "user.origin") == b"survey"


def test_a_name_that_ends_in_gz_gets_gzip(bary, expected):
    rows = "east,north\n" + "".join(f"{k},{k % 977}\n" for k in range(40_000))
    bary("predict - -m model -o out.csv.gz", stdin=rows)
    assert gzip.decompress(Path("out.csv.gz").read_bytes()).decode() == bary("predict - -m model", stdin=rows)
    bary("eval test.csv -m model --report out.html.GZ")
    assert b"<html" in gzip.decompress(Path("out.html.GZ").read_bytes())
    assert "end the name in .gz" in bary.error(PREDICT, "-o out.csv.xz", status=2)


def test_a_model_is_packed_by_its_name_and_unpacked_by_its_content(bary, expected):
    bary(TRAIN, "-m model.gz")
    packed = Path("model.gz").read_bytes()
    assert gzip.decompress(packed) == Path("model").read_bytes()
    Path("packed").write_bytes(packed)
    shutil.copy("model", "plain.gz")
    for name in ["model.gz", "packed", "plain.gz"]:
        assert bary("predict test.csv -m", name) == expected
    for content in [packed[:-100], packed[:200] + bytes(100) + packed[300:]]:
        Path("damaged").write_bytes(content)
        assert "damaged: " in bary.error("info -m damaged")


def test_pictures_are_not_packed(bary, photos):
    assert "pictures are not packed" in bary.error("predict photos/1.png -m model -o out.png.gz", status=2)

"""Pictures as the input of a table space."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw
from tables import cells
from test_text import write_csv


def needle(path, degrees, size=(24, 24), mode="L"):
    """A bright line from the middle of a dark picture."""
    picture = Image.new("L", (4 * size[0], 4 * size[1]), 30)
    centre, reach = np.array(picture.size) / 2, 1.8 * min(size)
    tip = centre + reach * np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])
    ImageDraw.Draw(picture).line([*centre, *tip], 230, min(size) // 2)
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    picture.resize(size).convert(mode).save(path)


@pytest.fixture
def folders(bary):
    random = np.random.default_rng(0)
    for root in ["photos", "new"]:
        for name, degrees in [("right", 0), ("down", 90), ("odd ones/left", 180)]:
            for k in range(8):
                size, mode, kind = [((24, 24), "L", "png"), ((60, 40), "RGB", "jpg")][k % 4 == 3]
                needle(f"{root}/{name}/{k}.{kind}", degrees + random.uniform(-15, 15), size, mode)
    Path("photos/right/notes.txt").write_text("no picture")
    Path("photos/right/._0.png").write_text("left by macOS")
    for _ in range(2):
        bary("train photos/ --space classes -m photos/m")
    return bary


def test_each_folder_is_a_class_and_each_prediction_names_its_file(folders):
    assert folders.json("eval new -m photos/m")["loss"] == 0
    header, *rows = cells(folders("predict new -m photos/m"))
    assert header == ["class", "file"]
    assert len(rows) == 24
    assert all(Path(file).parent == Path("new", label) for label, file in rows)
    assert cells(folders("predict new/down/3.jpg -m photos/m"))[1] == ["down", "new/down/3.jpg"]
    assert folders.json("cv photos --space classes --folds 3")["loss"] == 0


def test_faults_in_a_folder_name_their_file(folders):
    assert "would overwrite" in folders.error("predict new -m photos/m -o new/down/0.png", status=2)
    Path("photos/down/cut.png").write_bytes(Path("photos/down/0.png").read_bytes()[:60])
    assert "photos/down/cut.png" in folders.error("train photos --space classes -m m")
    needle("photos/stray.png", 0)
    assert "photos/stray.png lies in no folder of a class" in folders.error("train photos --space classes -m m")


def test_pictures_of_one_small_size_are_their_array(bary):
    pixels = np.random.default_rng(0).integers(256, size=(6, 5, 7, 3), dtype=np.uint8)
    for k, picture in enumerate(pixels):
        Path(f"set/{k % 2}").mkdir(parents=True, exist_ok=True)
        Image.fromarray(picture).save(f"set/{k % 2}/{k}.png")
    bary("train set --space classes -m m")
    found = [row["file.pixels"] for row in bary.features("set -m m")]
    np.testing.assert_allclose(found, pixels[[0, 2, 4, 1, 3, 5]].reshape(6, -1), atol=1e-4)

    large = np.random.default_rng(1).integers(256, size=(20, 28), dtype=np.uint8)
    Image.fromarray(large).save("large.png")
    expected = np.array(Image.fromarray(large.astype(np.float32)).resize((7, 5), Image.BILINEAR))
    np.testing.assert_allclose(bary.features("large.png -m m")[0]["file.pixels"], expected.repeat(3), atol=1e-3)


def test_a_column_of_paths_keeps_angles_whatever_the_proportions(bary):
    random = np.random.default_rng(0)
    for name, sizes in [("train", [(24, 24), (48, 48)]), ("test", [(90, 90), (34, 30)])]:
        rows = [(f"{name}/{k}.png", round(random.uniform(0, 360), 1)) for k in range(80)]
        for k, (file, degrees) in enumerate(rows):
            needle(f"set/{file}", degrees, sizes[k % 2])
        write_csv(f"set/{name}.csv", ["file", "angle"], rows)
    bary("train set/train.csv --pictures file --space circle --set loss=arc -m m")
    assert bary.json("eval set/test.csv -m m")["loss"] < 4
    assert [row[1] for row in cells(bary("predict set/test.csv -m m"))[:3]] == ["file", "test/0.png", "test/1.png"]

    assert "would overwrite" in bary.error("predict set/test.csv -m m --draw set/test", status=2)
    Path("set/test/1.png").unlink()
    assert "set/test.csv:3: " in bary.error("predict set/test.csv -m m")

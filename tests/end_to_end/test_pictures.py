"""Pictures are read as Pillow shows them."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageOps

GREY = np.kron(np.arange(6).reshape(2, 3) * 50, np.ones((8, 8))).astype("u1")
COLOUR = np.stack([GREY, 255 - GREY, GREY // 2], axis=-1)


def mismatch(bary, path, expected, *options):
    """The loss of a model that maps a picture to itself, when the file is the truth and the array is the input."""
    np.save("expected.npy", np.asarray(expected, float))
    bary("train expected.npy --outputs expected.npy --space patches --set size=1 --learner knn -m model", *options)
    assert bary.json("eval expected.npy --outputs expected.npy -m model")["loss"] < 1e-6
    return bary.json("eval expected.npy -m model --outputs", path)["loss"]


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_orientation(bary, suffix, orientation):
    picture = Image.fromarray(GREY)
    picture.getexif()[0x0112] = orientation
    picture.save(f"turned.{suffix}", exif=picture.getexif().tobytes(), quality=100 if suffix == "jpg" else None)
    assert mismatch(bary, f"turned.{suffix}", ImageOps.exif_transpose(picture)) < 1


@pytest.mark.parametrize(
    ("name", "mode"),
    [("a.jpg", "CMYK"), ("a.tif", "CMYK"), ("a.png", "RGBA"), ("a.bmp", "P"), ("a.tif", "P"), ("a.ppm", "RGB")],
)
def test_colours(bary, name, mode):
    picture = Image.fromarray(COLOUR)
    picture = picture.quantize(8) if mode == "P" else picture.convert(mode)
    picture.save(name, **({"quality": 100, "subsampling": 0} if name == "a.jpg" else {}))
    assert mismatch(bary, name, COLOUR) < 3


@pytest.mark.parametrize("name", ["a.png", "a.tif", "a.bmp", "a.pbm"])
def test_black_and_white(bary, name):
    bits = np.kron([[0, 1, 1], [1, 0, 1]], np.ones((5, 3))) > 0
    Image.fromarray(bits).save(name)
    assert mismatch(bary, name, 255 * bits) < 1e-6


@pytest.mark.parametrize("name", ["a.png", "a.tif", "a.bmp"])
def test_a_palette_holds_the_labels_of_a_map(bary, name):
    picture = Image.fromarray(GREY // 50).convert("P")
    picture.putpalette([200, 0, 0, 0, 90, 0, 0, 0, 7, 9, 9, 9, 1, 2, 3, 255, 255, 0])
    picture.save(name)
    assert mismatch(bary, name, GREY // 50, "--set pixel=classes") == 0


def test_a_transparent_colour_is_unmarked(bary):
    Image.fromarray(np.where(GREY == 50, 7, GREY).astype("u1")).save("a.png", transparency=7)
    assert mismatch(bary, "a.png", GREY) < 1e-6


@pytest.mark.parametrize("compression", [None, "tiff_lzw", "jpeg", "group4"])
def test_a_large_tiff_is_probed_and_accepted(bary, compression):
    picture = Image.fromarray(np.zeros((1100, 1000), "u1")).convert(
        {"jpeg": "YCbCr", "group4": "1"}.get(compression, "L")
    )
    picture.save("large.tif", compression=compression)
    np.save("small.npy", np.asarray(picture.convert("RGB" if compression == "jpeg" else "L"))[:8, :8])
    bary("train small.npy --outputs small.npy --space patches --set size=1 --time-limit 0 -m model")
    assert bary.json("eval large.tif --outputs large.tif -m model")["loss"] < 1


def test_a_stack_of_pages_and_a_cut_file_are_refused(bary):
    picture = Image.fromarray(GREY)
    picture.save("stack.tif", save_all=True, append_images=[picture])
    assert "stack of pages" in bary.error("train stack.tif --outputs stack.tif --space patches -m model")
    for name in ["a.png", "a.jpg", "a.bmp", "a.pgm"]:
        picture.save(name)
        Path(name).write_bytes(Path(name).read_bytes()[:-30])
        assert f"{name}: the" in bary.error("train", name, "--outputs", name, "--space patches -m model")

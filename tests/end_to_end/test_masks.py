"""Masks as people save and name them."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

TRAIN = "train in --outputs out --space patches --set size=1 --set features=pixels --time-limit 0 -m model"
CLASSES = TRAIN + " --set pixel=classes"
COLOURS = np.array([[0, 0, 0], [9, 9, 9], [255, 0, 0], [0, 255, 0]], "u1")


def labels(k):
    return np.random.default_rng(k).integers(4, size=(12, 14), dtype="u1")


def save(path, pixels, palette=None, **options):
    Path(path).parent.mkdir(exist_ok=True)
    picture = Image.fromarray(pixels)
    if palette is not None:
        picture.putpalette(palette.ravel().tolist())
    picture.save(path, **options)


def save_pairs(inputs, outputs):
    """Only the right pairs can be learned without a mistake."""
    for k, stem in enumerate(inputs.split()):
        save(f"in/{stem}.png", 80 * labels(k))
    for k, stem in enumerate(outputs.split()):
        save(f"out/{stem}.png", labels(k))


@pytest.mark.parametrize("suffix", ["png", "tif", "bmp"])
def test_each_colour_is_a_class_and_predictions_have_those_colours(bary, suffix):
    save_pairs("0 1", "")
    for k in range(2):
        save(f"out/{k}.{suffix}", COLOURS[labels(k)])
    bary(CLASSES)
    assert bary.json("eval in --outputs out -m model --draw drawn")["metrics"]["iou"] == 1
    bary("predict in -m model -o predicted")
    assert np.array_equal(Image.open(f"predicted/1.{suffix}"), COLOURS[labels(1)])
    save("unseen.png", np.where(labels(0)[..., None] == 2, [0, 0, 255], COLOURS[labels(0)]).astype("u1"))
    assert bary.json("eval in/0.png --outputs unseen.png -m model")["loss"] == pytest.approx(np.mean(labels(0) == 2))


def test_grey_masks_mix_with_coloured_ones_and_options_name_colours(bary):
    save("in/0.png", 80 * (labels(0) % 2))
    save("out/0.png", 9 * (labels(0) % 2))
    save("in/1.png", 80 * labels(1))
    save("out/1.png", COLOURS[labels(1)])
    bary(CLASSES, "--set pixel.loss=ordinal --set pixel.order=0,9,255:0:0,0:255:0")
    assert bary.json("eval in --outputs out -m model")["loss"] == 0


def test_a_pixel_of_three_numbers_is_not_a_colour(bary):
    directions = np.eye(3)[[0, 1, 2, 0]][labels(0)]
    save_pairs("0", "")
    Path("out").mkdir()
    np.save("out/0.npy", directions)
    bary(TRAIN, "--set pixel=sphere")
    bary("predict in -m model -o predicted")
    assert np.load("predicted/0.npy") == pytest.approx(directions, abs=0.05)


def test_a_smoothed_mask_is_refused(bary):
    smoothed = np.array(Image.fromarray(COLOURS[labels(0)]).resize((56, 48), Image.BICUBIC))
    save("in/0.png", smoothed)
    save("out/0.png", smoothed)
    assert "colours, and each would be a class" in bary.error(CLASSES)


@pytest.mark.parametrize("options", [{"format": "jpeg"}, {"format": "tiff", "compression": "jpeg"}])
def test_a_mask_saved_as_jpeg_is_refused_whatever_its_name(bary, options):
    save_pairs("0", "")
    save("out/0.png", labels(0), **options)
    assert "out/0.png: JPEG alters" in bary.error(CLASSES)
    bary(TRAIN)
    bary(TRAIN, "--set pixel.loss=absolute")


def test_a_void_may_have_any_colour(bary):
    save_pairs("0", "")
    save("out/0.png", COLOURS[labels(0)])
    bary(CLASSES, "--missing 255:0:0")
    bary("predict in -m model -o predicted")
    predicted = np.array(Image.open("predicted/0.png"))
    assert np.array_equal((predicted == COLOURS[labels(0)]).all(axis=2), labels(0) != 2)


def test_masks_must_share_their_palette(bary):
    save_pairs("0 1", "")
    save("out/0.png", labels(0), COLOURS)
    for pixels, palette in [(3 - labels(1), COLOURS[::-1]), (COLOURS[labels(1)], None)]:
        save("out/1.png", pixels, palette)
        assert "out/1.png lacks the palette" in bary.error(CLASSES)


@pytest.mark.parametrize(
    ("inputs", "outputs"),
    [
        ("0001x2", "0001"),
        ("0001x2 0002x2", "0001 0002"),
        ("babyx2 birdx2", "baby bird"),
        ("1 10 11", "1_mask 10_mask 11_mask"),
        ("a a_b", "a_mask a_b_mask"),
        ("a a_mask", "a_mask a_mask_mask"),
        ("ulm_1_leftImg8bit ulm_2_leftImg8bit", "ulm_1_labelIds ulm_2_labelIds"),
    ],
)
def test_stems_may_differ_by_an_ending(bary, inputs, outputs):
    save_pairs(inputs, outputs)
    bary(CLASSES)
    assert bary.json("eval in --outputs out -m model")["loss"] == 0


def test_one_picture_finds_its_mask_in_a_folder(bary):
    save_pairs("1 10", "1_mask 10_mask")
    bary(CLASSES)
    assert bary.json("eval in/1.png --outputs out -m model")["loss"] == 0


@pytest.mark.parametrize(
    ("inputs", "outputs", "message"),
    [
        ("1 2", "1_mask 2_mask 1_edge 2_edge", "in/1.png could go with out/1_edge.png or out/1_mask.png"),
        ("1 2", "10 20", "no picture with the stem of in/1.png"),
        ("cat", "cathedral", "no picture with the stem of in/cat.png"),
        ("day_a", "day_b", "no picture with the stem of in/day_a.png"),
        ("1 2 3", "1_mask 2_mask", "no picture with the stem of in/3.png"),
        ("1 2", "1_mask 2_mask 3_mask", "no picture with the stem of out/3_mask.png"),
        ("1x2 1x3", "1", "no picture with the stem of in/1x"),
    ],
)
def test_a_doubtful_pairing_stops(bary, inputs, outputs, message):
    save_pairs(inputs, outputs)
    assert message in bary.error(CLASSES)


def test_a_transparent_index_is_a_void(bary):
    save_pairs("0", "")
    save("out/0.png", labels(0), COLOURS, transparency=2)
    bary(CLASSES)
    bary("predict in -m model -o predicted")
    assert np.array_equal(np.array(Image.open("predicted/0.png")) == labels(0), labels(0) != 2)


@pytest.mark.parametrize(("suffix", "tolerance"), [("pgm", 0), ("pbm", 0), ("jpg", 12)])
def test_pillow_reads_what_is_predicted(bary, suffix, tolerance):
    picture = 255 * (labels(0) % 2)
    save("in/0.png", picture)
    save("out/0.png", picture)
    bary(TRAIN, "--kernel linear --lambda 1e-9")
    bary("predict in/0.png -m model -o", f"predicted.{suffix}")
    assert np.array(Image.open(f"predicted.{suffix}").convert("L"), float) == pytest.approx(picture, abs=tolerance)

"""Pictures are read as Pillow shows them."""

from pathlib import Path

import numpy as np
import picture_bytes as build
import pytest
from PIL import Image, ImageOps

GREY = np.kron(np.arange(6).reshape(2, 3) * 50, np.ones((8, 8))).astype("u1")
COLOUR = np.stack([GREY, 255 - GREY, GREY // 2], axis=-1)
NOISE = np.random.default_rng(0).integers(256, size=(19, 21, 5), dtype="u1")
LABELS = "--set pixel=classes"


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


def mismatch_of(bary, content, expected, *options):
    Path("built").write_bytes(content)
    return mismatch(bary, "built", expected, *options)


def refusal(bary, name):
    return bary.error("train", name, "--outputs", name, "--space patches -m model")


@pytest.mark.parametrize("layout", [{}, {"planes": True}, {"tiles": True}, {"planes": True, "tiles": True}])
@pytest.mark.parametrize(
    ("meaning", "extras", "kept"),
    [
        (build.GREY_LEVELS, [0], [0, 1]),
        (build.RGB, [0], [0, 1, 2, 3]),
        (build.GREY_LEVELS, [2], [0]),
        (build.RGB, [0, 2], [0, 1, 2, 3]),
        (build.RGB, [2, 0], [0, 1, 2, 4]),
    ],
)
def test_every_band_is_kept_unless_it_is_called_alpha(bary, meaning, extras, kept, layout):
    pixels = NOISE[..., : len(extras) + (3 if meaning == build.RGB else 1)]
    content = build.tiff(pixels, meaning, {build.EXTRA_SAMPLES: extras}, **layout)
    assert mismatch_of(bary, content, pixels[..., kept]) < 1e-6


def test_bands_that_are_not_described_are_kept_and_those_beside_inks_refused(bary):
    assert mismatch_of(bary, build.tiff(NOISE[..., :4], build.RGB), NOISE[..., :4]) < 1e-6
    Path("inks.tif").write_bytes(build.tiff(NOISE, build.INKS, {build.EXTRA_SAMPLES: [0]}))
    assert "further bands" in refusal(bary, "inks.tif")


@pytest.mark.parametrize("meaning", [build.WHITE_IS_ZERO, build.GREY_LEVELS])
@pytest.mark.parametrize(("bits", "layout"), [(1, {}), (2, {"tiles": True}), (4, {}), (8, {}), (12, {"order": ">"})])
def test_labels_are_the_stored_numbers_and_light_is_what_shows(bary, bits, layout, meaning):
    stored = NOISE[..., 0].astype("u2") % min(2**bits, 6)
    content = build.tiff(stored, meaning, bits=bits, **layout)
    assert mismatch_of(bary, content, stored, LABELS) == 0
    light = stored * 255.0 / (2**bits - 1)
    assert mismatch_of(bary, content, 255 - light if meaning == build.WHITE_IS_ZERO else light) < 1e-6


@pytest.mark.parametrize(("bits", "factor"), [(1, 257), (4, 257), (8, 256), (8, 1)])
def test_the_palette_of_a_tiff_of_any_depth(bary, bits, factor):
    """With a factor of 1, its levels have 8 bits where 16 are due."""
    indices, palette = NOISE[..., 0] % min(2**bits, 6), NOISE.reshape(-1, 3)[: 2**bits].astype(int)
    content = build.tiff(indices, build.PALETTE, {build.COLOUR_MAP: factor * palette.T.ravel()}, bits)
    assert mismatch_of(bary, content, indices, LABELS) == 0
    assert mismatch_of(bary, content, palette[indices]) < 1e-6


def test_colours_that_were_multiplied_by_alpha(bary):
    pixels = NOISE[..., :4].copy()
    pixels[..., :3] = pixels[..., :3] * (pixels[..., 3:] / 255)
    Path("a.tif").write_bytes(build.tiff(pixels, build.RGB, {build.EXTRA_SAMPLES: [1]}))
    assert mismatch(bary, "a.tif", np.array(Image.open("a.tif"))[..., :3]) < 1e-6


@pytest.mark.parametrize(("kind", "order"), [("i1", "<"), ("i2", "<"), ("i2", ">")])
def test_signed_samples_are_scaled_to_their_white(bary, kind, order):
    white = np.iinfo(kind).max
    stored = ((GREY / 200 - 0.25) * white).astype(kind)
    assert mismatch_of(bary, build.tiff(stored, order=order), stored * 255.0 / white) < 1e-6
    assert mismatch_of(bary, build.tiff(stored, order=order), stored, LABELS) == 0


@pytest.mark.parametrize("options", [{"os2": True}, {}, {"downwards": True}])
@pytest.mark.parametrize("bits", [1, 4, 8])
def test_every_colour_of_a_bmp_palette(bary, bits, options):
    indices, palette = NOISE[..., 0] >> (8 - bits), NOISE.reshape(-1, 3)[: 2**bits]
    assert mismatch_of(bary, build.bmp(indices, palette, bits, **options), palette[indices]) < 1e-6


@pytest.mark.parametrize("header", [b"P5\n24 16#7\n255\n", b"P5#1\n24#2\n#3\r16 255\n", b"P5 24 16 255#9\n"])
def test_a_netpbm_comment_may_touch_a_number(bary, header):
    assert mismatch_of(bary, header + GREY.tobytes(), GREY) < 1e-6


def test_plain_and_deep_netpbm(bary):
    assert mismatch_of(bary, b"P1 3 2 01#1\n1 1 00", [[255, 0, 0], [0, 255, 255]]) < 1e-6
    assert mismatch_of(bary, b"P2 3 1 5 0#4\n1 5", [[0, 51, 255]]) < 1e-6
    assert mismatch_of(bary, b"P6 24 16 510\n" + (COLOUR * 2.0).astype(">u2").tobytes(), COLOUR) < 1e-6
    Path("bright.pgm").write_bytes(b"P2 2 1 5 0 6")
    assert "damaged" in refusal(bary, "bright.pgm")


def test_a_png_that_is_interlaced_lacks_its_end_or_is_turned_after_its_pixels(bary):
    grey = NOISE[..., 0]
    content = build.interlaced_png(grey)
    assert mismatch_of(bary, content, grey) < 1e-6
    assert mismatch_of(bary, content[:-12], grey) < 1e-6
    exif = Image.Exif()
    exif[0x0112] = 6
    late = content[:-12] + build.png_chunk(b"eXIf", exif.tobytes()[6:]) + content[-12:]
    assert mismatch_of(bary, late, np.rot90(grey, -1)) < 1e-6


def test_stacks_of_other_kinds_are_refused(bary):
    picture, small = Image.fromarray(GREY), Image.fromarray(GREY[:4, :4])
    for name, text in [("imagej.tif", b"ImageJ=1.11a\nimages=2\n\0"), ("short.tif", b'{"truncated": true}\0')]:
        Path(name).write_bytes(build.tiff(GREY, tags={build.DESCRIPTION: text}) + GREY.tobytes())
    picture.save("thumbnails.tif", save_all=True, append_images=[small, picture])
    picture.save("film.png", save_all=True, append_images=[Image.fromarray(255 - GREY)])
    Path("two.pgm").write_bytes(2 * (b"P5 24 16 255\n" + GREY.tobytes()))
    for name in ["imagej.tif", "short.tif", "thumbnails.tif", "film.png", "two.pgm"]:
        assert "stack of pages" in refusal(bary, name)
    picture.save("pyramid.tif", save_all=True, append_images=[small], description="ImageJ=1.11a\nimages=1\n")
    assert mismatch(bary, "pyramid.tif", GREY) < 1e-6


@pytest.mark.parametrize("copies", [1, 8])
def test_a_jpeg_with_a_bad_code_is_refused(bary, copies):
    """In the larger one the code is far from the end, where libjpeg-turbo would not look."""
    Image.fromarray(np.tile(NOISE[..., 0], (copies, copies))).save("a.jpg", quality=100, comment=bytes(1000))
    content = Path("a.jpg").read_bytes()
    assert mismatch(bary, "a.jpg", Image.open("a.jpg")) < 1e-6
    at = content.index(b"\xff\xda") + 60
    Path("bad.jpg").write_bytes(content[:at] + b"\xff\x00" * 5 + content[at:])
    assert "bad.jpg: the JPEG data is damaged" in refusal(bary, "bad.jpg")
    assert mismatch_of(bary, content[:-2] + bytes(9) + content[-2:], Image.open("a.jpg")) < 1e-6


@pytest.mark.parametrize(("mode", "compression"), [("L", "jpeg"), ("1", "group4"), ("1", "group3")])
def test_damage_inside_a_tiff_is_refused(bary, mode, compression):
    Image.fromarray(NOISE[..., 0]).convert(mode).save("a.tif", compression=compression)
    picture, content = Image.open("a.tif"), bytearray(Path("a.tif").read_bytes())
    assert mismatch(bary, "a.tif", picture.convert("L")) < 1e-6
    middle = picture.tag_v2[273][0] + picture.tag_v2[279][0] // 2
    content[middle : middle + 6] = b"\xff\xd9\0\0\0\1"
    Path("bad.tif").write_bytes(content)
    assert "the TIFF data is damaged" in refusal(bary, "bad.tif")

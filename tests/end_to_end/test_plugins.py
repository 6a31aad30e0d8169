"""Plugins built outside the project, against sdk/ alone."""

import subprocess
from pathlib import Path

import numpy as np
import pytest

DECODE = "decode numbers --space median --plugin-path built"
LIBRARY = Path("built/median.so")


@pytest.fixture
def build(bary, root):
    Path("numbers").write_text("1\n20\n3\n")
    LIBRARY.parent.mkdir()

    def compile_plugin(command):
        *words, source = command.split()
        flags = ["-shared", "-fPIC", "-Wall", "-Wextra", "-Werror", "-I", root / "sdk/include", "-o", LIBRARY]
        subprocess.run([*words, *flags, Path(__file__).parent / "plugins" / source], check=True)

    return compile_plugin


@pytest.mark.parametrize(
    "command",
    [
        "gcc -std=c99 -pedantic plain.c",
        "clang++ -std=c++20 wrapped.cpp",
        "g++ -std=c++20 -D_GLIBCXX_USE_CXX11_ABI=0 wrapped.cpp",
    ],
)
def test_other_toolchains_work(bary, bearings, build, command):
    build(command)
    assert bary(DECODE) == "3\n"
    bary("train train.csv --target east --space median --plugin-path built -m model")
    assert "'median'" in bary.error("eval test.csv -m model")
    assert bary.json("eval test.csv -m model --plugin-path built")["loss"] < 0.3


@pytest.mark.parametrize(
    ("flag", "damage", "reason"),
    [
        ("-DMAJOR=999", None, "interface 999.0"),
        ("-Dbary_plugin_entry=other", None, "does not export"),
        ("", lambda _: b"just text", "not a shared library"),
        ("", lambda whole: whole[:5000], "truncated"),
    ],
)
def test_unusable_files_are_refused(bary, build, flag, damage, reason):
    build(f"gcc {flag} plain.c")
    if damage:
        LIBRARY.write_bytes(damage(LIBRARY.read_bytes()))
    message = bary.error(DECODE)
    assert str(LIBRARY) in message
    assert reason in message
    assert "circle" in bary("spaces --plugin-path built")


def test_the_working_directory_is_never_searched(bary, build):
    build("gcc plain.c")
    assert bary("decode numbers --space median", environment={"BARY_PLUGIN_PATH": "built"}) == "3\n"
    LIBRARY.rename("median.so")
    bary.run("decode numbers --space median", environment={"BARY_PLUGIN_PATH": ":"}, status=2)


def test_bundled_plugins_export_one_symbol(root):
    libraries = list((root / "build/lib/bary").glob("*.so"))
    assert libraries
    for library in libraries:
        symbols = subprocess.check_output(["nm", "--dynamic", "--defined-only", library], text=True)
        assert symbols.split()[2:] == ["bary_encoder_entry" if ".encoder" in library.name else "bary_plugin_entry"]


def test_a_space_with_a_loss_alone_serves_as_a_pixel(bary, build):
    build("gcc plain.c")
    picture = np.random.default_rng(0).integers(4, size=(12, 12))
    np.save("in.npy", picture)
    np.save("out.npy", picture**2)
    bary("train in.npy --outputs out.npy --space patches --set pixel=median --set size=1 --plugin-path built -m model")
    bary("predict in.npy -m model --plugin-path built -o predicted.npy")
    assert np.array_equal(np.load("predicted.npy"), picture**2)

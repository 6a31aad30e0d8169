"""The path of someone who embeds bary or installs it, from outside the checkout."""

import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest
from conftest import ROOT, shell


def check_search_paths(*folders):
    """The loader looks for an empty or a relative entry of a binary's search path in the working folder."""
    files = [file for folder in folders for file in folder.rglob("*") if file.is_file()]
    binaries = [file for file in files if re.search(r"\.so[.\d]*$", file.name) or file.parent.name == "bin"]
    assert binaries
    for binary in binaries:
        dynamic = shell("readelf", "--dynamic", binary)
        for path in re.findall(r"\((?:RUNPATH|RPATH)\).*\[(.*)\]", dynamic):
            assert all(entry.startswith(("/", "$ORIGIN")) for entry in path.split(":")), f"{binary} searches {path}"


def test_no_binary_searches_the_working_folder(bary, prefix, examples):
    build = bary.path.parents[1]
    check_search_paths(build / "bin", build / "lib", prefix, examples)


def test_libraries_in_the_working_folder_are_not_loaded(bary, prefix, bearings):
    for library in re.findall(r"(\S+) => ", shell("ldd", bary.path)):
        Path(library).write_text("no library")
    assert Path("libz.so.1").exists()
    for program in [bary.path, prefix / "bin/bary"]:
        shell(program, "train", "train.csv", "--space", "circle", "-m", "model")


def test_hosts_build_against_a_moved_installation(examples):
    assert float(shell(examples / "bary_example_host").split()[2]) == pytest.approx(315, abs=5)
    cancelled, *answers = shell(examples / "bary_example_server").splitlines()
    assert cancelled.startswith("cancelled")
    for x, answer in enumerate(answers, 1):
        value, radius = map(float, answer.split("±"))
        assert abs(value - x * x) < radius < 1
    assert len(answers) == 4


def test_nothing_installed_points_into_the_checkout_or_needs_boost(prefix):
    for file in prefix.rglob("*"):
        if file.suffix in [".cmake", ".pc", ".hpp", ".h"]:
            assert str(ROOT) not in file.read_text()
            assert not re.search("#include <(boost|Eigen)", file.read_text())
    assert str(ROOT) not in shell("ldd", prefix / "bin/bary")


def test_a_host_through_pkg_config_is_left_undisturbed(installed, prefix, bearings):
    (file,) = prefix.rglob("bary.pc")
    flags = shell("pkg-config", "--cflags", "--libs", "bary", env={**os.environ, "PKG_CONFIG_PATH": str(file.parent)})
    shell("c++", "-std=c++20", ROOT / "tests/end_to_end/hosts/quiet.cpp", *shlex.split(flags), "-o", "host")
    done = subprocess.run(["./host"], capture_output=True, check=True)
    assert (done.stdout, done.stderr) == (b"", b"")
    assert installed.json("eval test.csv -m host.bary")["metrics"]["angular_error"] < 10


def test_the_debian_package_holds_a_working_copy(bary):
    shell("cpack", "--config", ROOT / "build/CPackConfig.cmake", "-B", Path.cwd())
    (package,) = Path().glob("bary_*.deb")
    depends = shell("dpkg-deb", "--field", package, "Depends")
    assert "libopenblas" in depends
    assert not re.search("mpi|cublas", depends)
    shell("dpkg-deb", "--extract", package, "root")
    assert str(Path("root/usr").resolve()) in shell("root/usr/bin/bary", "spaces", "circle")
    check_search_paths(Path("root"))


def test_fetch_content_from_a_git_url(bary):
    if not (ROOT / ".git").exists():
        pytest.skip("this is no git checkout")
    commit = shell("git", "-C", ROOT, "rev-parse", "HEAD").strip()
    Path("CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.22)
        project(host CXX)
        include(FetchContent)
        FetchContent_Declare(bary GIT_REPOSITORY file://{ROOT} GIT_TAG {commit})
        FetchContent_MakeAvailable(bary)
        add_executable(host ${{bary_SOURCE_DIR}}/apps/examples/host.cpp)
        target_link_libraries(host PRIVATE bary::bary)
    """)
    shell("cmake", "-B", "build", "-G", "Ninja", "-DCMAKE_BUILD_TYPE=None", "-DBARY_CUDA=OFF")
    shell("cmake", "--build", "build", "--target", "host", "--parallel", os.cpu_count())
    assert float(shell("build/host").split()[2]) == pytest.approx(315, abs=5)
    check_search_paths(Path("build"))


def test_the_manual_page_has_every_option(installed, prefix):
    page = shell("groff", "-man", "-ww", "-Tascii", "-P-cbou", prefix / "share/man/man1/bary.1")
    for command in ["train", "predict", "serve", "eval", "plugin"]:
        assert all(option in page for option in re.findall(r"^  (--\S+)", installed(command, "--help"), re.MULTILINE))


@pytest.mark.parametrize(
    ("line", "offers"),
    [
        ("bary pr", "predict"),
        ("bary train a.csv --space sp", "spd sphere"),
        ("bary train a.csv --space circle --set ", "loss= unit= period= unwrapped= grid="),
        ("bary train a.csv --space circle --set loss=", "geodesic arc chordal"),
        ("bary train --learner ssvm --learner-set form=s", "slack soft"),
        ("bary predict --cov", "--coverage"),
        ("bary plugin c", "check"),
    ],
)
def test_completion_knows_the_spaces_and_their_options(installed, prefix, line, offers):
    script = 'source "$1"; COMP_WORDBREAKS=" ="; COMP_LINE=$2; COMP_POINT=${#2}; _bary; echo "${COMPREPLY[@]}"'
    assert shell("bash", "-c", script, "-", prefix / "share/bash-completion/completions/bary", line).strip() == offers

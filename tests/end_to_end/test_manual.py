"""The manual's commands run, its links lead somewhere, and the options that it names exist.

A fenced block holds commands, one a line, unless it names a language. In a `console` block they follow `$ `, each with
its exact standard output below it. Their files come from manual_data.py.
"""

import contextlib
import os
import re
import shlex
import shutil
from pathlib import Path

import pytest
from conftest import ROOT, shell
from manual_data import FILES, OF_PAGE
from servers import serving

PAGES = ["README.md", *sorted(str(path.relative_to(ROOT)) for path in ROOT.glob("docs/**/*.md"))]
FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
# Python runs in tests/python. The tutorial's C++ is compiled by test_authors.py, and the other below.
NOT_COMMANDS = {"text", "csv", "python", "cpp", "c", "json"}
PROGRAMS = {"bary", "c++", "cat", "cd", "cmake", "curl", "echo", "head", "mkdir", "mpirun", "printf", "tail", "zcat"}

# Commands that install, build or measure, each with a check that runs in the checkout instead.
NOT_RUN = {
    "apps/quickstart.sh": "test -x apps/quickstart.sh",
    "apps/networks.sh": "test -x apps/networks.sh",
    "apps/arrow.sh": "test -x apps/arrow.sh",
    "apps/wheel.sh": "test -x apps/wheel.sh",
    "pip install dist/bary-*.whl": "test -x apps/wheel.sh",  # tests/python/test_wheel.py runs these two
    'pip install "$(ls dist/bary-*.whl)[networks,parquet]"': "grep -q '^parquet = ' pyproject.toml",
    "tests/run.sh": "test -x tests/run.sh",
    "BARY_DATA=FOLDER tests/benchmarks/run.sh": "test -x tests/benchmarks/run.sh",
    "BARY_DATA=FOLDER tests/benchmarks/run.sh kernel_ridge": "test -f tests/benchmarks/kernel_ridge.py",
    "source apps/setup.sh && install_packages python3-dev": "source apps/setup.sh && declare -F install_packages",
    "pip install .": "test -f pyproject.toml",  # tests/run.sh runs it, for tests/python
}
# Words that need a GPU, never end or open a port to others, and what runs in their place.
REPLACED = {"--device cuda": "--device cpu", "tail -f": "tail -n +1", "--host 0.0.0.0": "--host 127.0.0.1"}
LOCAL_MPI = "mpirun --allow-run-as-root --oversubscribe --bind-to none --timeout 120"
LOCAL_MPI += " --mca btl self,vader --mca plm isolated --mca pml ob1"
OPTIONS_OF_OTHERS = {"--bind-to", "--build", "--cflags", "--config", "--install", "--libs", "--local-dir", "--prefix"}


def read(page):
    return (ROOT / page).read_text()


def prose(page):
    return FENCE.sub("", read(page))


def commands(page):
    """Each with the output that the page shows, or None."""
    for language, block in FENCE.findall(read(page)):
        if language == "console":
            for step in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
                yield tuple(step.split("\n", 1))
        elif language not in NOT_COMMANDS and not re.search("[\t─]", block):  # a file with tabs, or a diagram
            for line in filter(None, block.replace("\\\n", "").splitlines()):
                yield re.sub(r" +# .*", "", line).strip(), None


def runnable(command, prefix):
    for words, instead in REPLACED.items():
        command = command.replace(words, instead)
    if shutil.which("mpirun") and any(prefix.rglob("libbary_mpi.so")):
        return command.replace("mpirun", LOCAL_MPI)
    return re.sub(r"mpirun -n \d+", "", command)


def write_files(page, words):
    writers = FILES | OF_PAGE.get(page, {})
    for path in (Path(word.split("=")[-1]) for word in words):
        if str(path) in writers and not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            writers[str(path)](path)


@pytest.fixture
def servers():
    with contextlib.ExitStack() as stack:
        yield stack


@pytest.mark.parametrize("page", [page for page in PAGES if any(commands(page))])
def test_the_commands_of_a_page_run_in_order(installed, prefix, tmp_path, servers, page):
    """A server runs on a free port until the page ends, and later commands go to the newest."""
    port = None
    for command, shown in commands(page):
        if command in NOT_RUN:
            shell("bash", "-c", NOT_RUN[command], cwd=ROOT)
            continue
        words = shlex.split(command)
        programs = {word for before, word in zip(["|", *words], words, strict=False) if before in ["|", "&&"]}
        assert programs <= PROGRAMS, f"add `{command}` to NOT_RUN, or mark its block as text"
        write_files(page, words)
        script = runnable(command, prefix).replace("localhost:8080", f"localhost:{port}")
        if words[:2] == ["bary", "serve"]:
            port = servers.enter_context(serving("bary", *shlex.split(script)[2:])).port
            continue
        script = f'set -o pipefail; {script} && echo "$PWD" >"$0"'
        output = shell("bash", "-c", script, tmp_path / "folder", input="", timeout=300)
        assert shown in [None, output], command
        assert words[0] != "curl" or '"error"' not in output, output
        os.chdir((tmp_path / "folder").read_text().rstrip("\n"))


def test_no_exception_outlives_its_command():
    shown = [command for page in PAGES for command, _ in commands(page)]
    assert set(NOT_RUN) <= set(shown)
    assert all(words in "\n".join(shown) for words in REPLACED)
    assert set(OF_PAGE) <= set(PAGES)


def test_the_hosts_in_the_manual_compile(prefix):
    blocks = FENCE.findall(read("docs/embedding.md"))
    given = "bary::Rows rows, std::vector<bary::Cells> targets, bary::Rows queries"
    source = "#include <cstdio>\n#include <bary/bary.h>\n#include <bary/bary.hpp>\n"
    source += "".join(
        f"void host{k}({given}) {{\n{block}}}\n" for k, (kind, block) in enumerate(blocks) if kind in ["c", "cpp"]
    )
    assert source.count("void host") == 3
    shell("c++", "-std=c++20", "-fsyntax-only", "-I", prefix / "include", "-x", "c++", "-", input=source)


def test_the_page_on_embedding_names_every_public_header():
    headers = re.findall(r"#include <bary/(\S+)>", read("core/bary.hpp"))
    assert [header for header in headers if f"`{header}`" not in read("docs/embedding.md")] == []


def links(path):
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose(path)):
        name, _, anchor = link.partition("#")
        yield link, (path.parent / name).resolve() if name else path, anchor


def anchors(page):
    """As GitHub spells them."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_resolves_here_and_in_the_installed_copy(prefix):
    broken = [
        f"{folder / page}: {link}"
        for folder in [ROOT, prefix / "share/doc/bary"]
        for page in [*PAGES, "CHANGELOG.md"]
        for link, path, anchor in links(folder / page)
        if not path.exists() or (anchor and anchor not in anchors(path))
    ]
    assert broken == []


def test_the_readme_links_every_page():
    assert {ROOT / page for page in PAGES[1:]} <= {path for _, path, _ in links(ROOT / "README.md")}


def test_every_option_is_in_the_help(bary):
    def options(text):
        return set(re.findall(r"(?<![\w-])--[a-z][\w-]*", text))

    overview = bary("--help")
    helps = [bary(command, "--help") for command in set(re.findall(r"^  bary (\w+)", overview, re.MULTILINE))]
    known = options("".join([overview, *helps])) | OPTIONS_OF_OTHERS
    assert [f"{page}: {option}" for page in PAGES for option in options(read(page)) - known] == []

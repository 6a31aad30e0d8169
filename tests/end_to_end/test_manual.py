"""The manual's commands run, its links lead somewhere, and the options that it names exist.

A fenced block holds commands, one a line, unless it names a language. In a `console` block they follow `$ `, each with
its exact standard output below it. Their files come from manual_data.py.
"""

import os
import re
import shlex
import shutil
from pathlib import Path

import pytest
from conftest import ROOT, shell
from manual_data import FILES, OF_PAGE

PAGES = ["README.md", *sorted(str(path.relative_to(ROOT)) for path in ROOT.glob("docs/**/*.md"))]
FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
# Python runs in tests/python. The tutorial's C++ is compiled by test_authors.py, and the other below.
NOT_COMMANDS = {"text", "csv", "python", "cpp"}
PROGRAMS = {"bary", "c++", "cat", "cd", "cmake", "echo", "head", "mkdir", "mpirun", "printf", "tail", "zcat"}

# Commands that install, build or measure, each with a check that runs in the checkout instead.
NOT_RUN = {
    "apps/quickstart.sh": "test -x apps/quickstart.sh",
    "apps/networks.sh": "test -x apps/networks.sh",
    "tests/run.sh": "test -x tests/run.sh",
    "BARY_DATA=FOLDER tests/benchmarks/run.sh": "test -x tests/benchmarks/run.sh",
    "BARY_DATA=FOLDER tests/benchmarks/run.sh kernel_ridge": "test -f tests/benchmarks/kernel_ridge.py",
    "source apps/setup.sh && install_packages python3-dev": "source apps/setup.sh && declare -F install_packages",
    "pip install .": "test -f pyproject.toml",  # tests/run.sh runs it, for tests/python
}
# Words that need a GPU, or never end, and what runs in their place.
REPLACED = {"--device cuda": "--device cpu", "tail -f": "tail -n +1"}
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


@pytest.mark.parametrize("page", [page for page in PAGES if any(commands(page))])
def test_the_commands_of_a_page_run_in_order(installed, prefix, tmp_path, page):
    for command, shown in commands(page):
        if command in NOT_RUN:
            shell("bash", "-c", NOT_RUN[command], cwd=ROOT)
            continue
        words = shlex.split(command)
        programs = {word for before, word in zip(["|", *words], words, strict=False) if before in ["|", "&&"]}
        assert programs <= PROGRAMS, f"add `{command}` to NOT_RUN, or mark its block as text"
        write_files(page, words)
        script = f'set -o pipefail; {runnable(command, prefix)} && echo "$PWD" >"$0"'
        output = shell("bash", "-c", script, tmp_path / "folder", input="", timeout=300)
        assert shown in [None, output], command
        os.chdir((tmp_path / "folder").read_text().rstrip("\n"))


def test_no_exception_outlives_its_command():
    shown = [command for page in PAGES for command, _ in commands(page)]
    assert set(NOT_RUN) <= set(shown)
    assert all(words in "\n".join(shown) for words in REPLACED)
    assert set(OF_PAGE) <= set(PAGES)


def test_the_host_in_the_manual_compiles(prefix):
    (block,) = [block for language, block in FENCE.findall(read("docs/embedding.md")) if language == "cpp"]
    source = "#include <bary/bary.hpp>\n"
    source += f"void host(bary::Rows rows, std::vector<bary::Cells> targets, bary::Rows queries) {{\n{block}}}\n"
    shell("c++", "-std=c++20", "-fsyntax-only", "-I", prefix / "include", "-x", "c++", "-", input=source)


def links(page):
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose(page)):
        name, _, anchor = link.partition("#")
        yield link, ((ROOT / page).parent / name).resolve() if name else ROOT / page, anchor


def anchors(page):
    """As GitHub spells them."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_resolves():
    broken = [
        f"{page}: {link}"
        for page in PAGES
        for link, path, anchor in links(page)
        if not path.exists() or (anchor and anchor not in anchors(path))
    ]
    assert broken == []


def test_the_readme_links_every_page():
    assert {ROOT / page for page in PAGES[1:]} <= {path for _, path, _ in links("README.md")}


def test_every_option_is_in_the_help(bary):
    def options(text):
        return set(re.findall(r"(?<![\w-])--[a-z][\w-]*", text))

    overview = bary("--help")
    helps = [bary(command, "--help") for command in set(re.findall(r"^  bary (\w+)", overview, re.MULTILINE))]
    known = options("".join([overview, *helps])) | OPTIONS_OF_OTHERS
    assert [f"{page}: {option}" for page in PAGES for option in options(read(page)) - known] == []

"""The path of someone who writes a space, against an installed copy."""

import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from conftest import ROOT, shell
from test_scale import peak_megabytes


def compile_plugin(prefix, source, library, *flags):
    compiler = ["cc", "-std=c99"] if source.suffix == ".c" else ["c++", "-std=c++20"]
    shell(*compiler, "-shared", "-fPIC", "-I", prefix / "include", *flags, source, "-o", library)


def test_the_printed_commands_lead_from_nothing_to_a_model(installed):
    commands = [line.strip() for line in installed("plugin new my-loss").splitlines() if line.startswith("  ")]
    assert len(Path("my-loss/my-loss.cpp").read_text().splitlines()) <= 30
    shell("bash", "-e", "-c", "\n".join(commands))
    shell("ctest", "--test-dir", "my-loss/build", "--no-tests=error")
    assert installed.json("eval my-loss/example.csv -m my-loss/example.bary")["loss"] < 0.4
    assert "data/bary/plugins/my-loss.so" in installed("spaces")
    assert "is shadowed by my-loss/build/my-loss.so" in installed.run("spaces --plugin-path my-loss/build").stderr
    assert "exists already" in installed.error("plugin new my-loss")
    assert "cannot name a space" in installed.error("plugin new a.b", status=2)


def test_a_build_tree_serves_as_the_package(bary):
    bary("plugin new own")
    shell("cmake", "-S", "own", "-B", "own/build", f"-Dbary_DIR={ROOT / 'build'}")
    shell("cmake", "--build", "own/build")
    assert "checks pass" in bary("plugin check own")


@pytest.mark.parametrize(
    ("flaw", "complaint"),
    [
        ("clips", r"exact beats brute force: .*weights -?[\d.]+ on \[\d+\], -?[\d.]+ on \[\d+\]\n"),
        ("disagrees", r"folded equals weighted: .*weights 1 on \[\d+\]\n"),
        ("races", "threads equal single calls: a threaded batch"),
        ("crashes", "it crashed: Segmentation fault"),
        ("hangs", "it timed out"),
    ],
)
def test_flaws_are_found_in_their_smallest_case(installed, prefix, flaw, complaint):
    compile_plugin(prefix, ROOT / "tests/end_to_end/plugins/flawed.cpp", "mean.so", f"-DFLAW={flaw}")
    report = installed.run("plugin check mean.so --time-limit", "2" if flaw == "hangs" else "60", status=1).stdout
    assert re.search(complaint, report), report
    assert "ok      text round trip" in report


def test_the_check_lists_what_it_found_and_what_it_could_not_test(installed, prefix):
    compile_plugin(prefix, ROOT / "tests/end_to_end/plugins/namesakes.cpp", "namesakes.so")
    report = installed("plugin check namesakes.so")
    assert "has     samples/1\n" in report
    assert "skipped merged equals observed: the space observes nothing\n" in report
    assert "skipped exact beats brute force: the space has no decoder\n" in report
    assert report.endswith("3 checks pass, and 4 are skipped\n")
    unused = re.findall(r"unused .* (\w+)\(", report)
    assert {"freeze", "traits", "cuts", "predicted_columns", "search"} <= set(unused)
    assert "sample" not in unused


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("Traits traits()", "Traits trait()", "`Traits traits() const` must name the form"),
        ("void freeze()", "void freese()", "training never saw the tag"),
        ("Sample sample(", "Sample samples(", "it has none; give it `sample`"),
        (
            "struct Tags {",
            """struct Tags {
              static constexpr std::array option{sdk::number("cost", "1", "")};
              explicit Tags(const sdk::Settings& settings) { settings.number("cost"); }""",
            "the option cost is not declared",
        ),
    ],
)
def test_a_misspelling_that_compiles_fails_the_check(installed, prefix, old, new, complaint):
    source = (ROOT / "apps/examples/spaces/tagger.cpp").read_text().partition("struct Tokens")[0]
    Path("tags.cpp").write_text(source.replace(old, new) + "BARY_EXPORT_SPACE(Tags)\n")
    compile_plugin(prefix, Path("tags.cpp"), "tags.so")
    assert complaint in installed("plugin check tags.so", status=1)


def test_a_plugin_that_crashes_as_it_loads_is_only_refused(installed, prefix):
    compile_plugin(prefix, ROOT / "tests/end_to_end/plugins/flawed.cpp", "mean.so", "-DFLAW=crashes_on_loading")
    done = installed.run("spaces --plugin-path .")
    assert "circle" in done.stdout
    assert "mean.so is refused as a plugin: it crashed" in done.stderr
    assert "crashed" in installed.error("plugin install mean.so")
    assert not Path("data/bary/plugins/mean.so").exists()


def test_a_bundled_plugin_passes_under_each_choice(installed, prefix):
    (library,) = prefix.glob("lib*/**/bary/circle.so")
    assert "with loss=chordal" in installed("plugin check", library)


def test_the_tutorial_shows_the_code_that_is_tested():
    source = "".join((ROOT / f"apps/examples/spaces/{name}.cpp").read_text() for name in ["rotation", "tagger"])
    blocks = re.findall(r"```cpp\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(), re.DOTALL)
    assert len(blocks) >= 8
    assert all(block in source for block in blocks)


def test_each_step_of_the_tutorial_learns_rotations(installed, prefix):
    random = np.random.default_rng(0)
    for name in ["train.csv", "test.csv"]:
        turns = random.uniform(-1.5, 1.5, (300, 3))
        angles = np.linalg.norm(turns, axis=1, keepdims=True)
        quaternions = np.c_[np.cos(angles / 2), np.sin(angles / 2) * turns / angles] * random.choice([-1, 1], (300, 1))
        np.savetxt(name, np.c_[turns, quaternions], delimiter=",")
    losses = {}
    for step in ["Plain", "Weighted", "Folding"]:
        compile_plugin(prefix, ROOT / "apps/examples/spaces/rotation.cpp", "rotation.so", "-O1", f"-DSTEP={step}")
        installed("plugin check rotation.so")
        installed("plugin install rotation.so")
        installed("train train.csv --target last:4 --space rotation --gamma 0.2 --lambda 1e-5 --scale none -m model")
        losses[step] = installed.json("eval test.csv -m model")["loss"]
    assert losses["Weighted"] < 0.1 * losses["Plain"] < 0.003
    assert losses["Folding"] == pytest.approx(losses["Weighted"], rel=1e-4)


def test_the_tagger_of_the_tutorial_gains_from_its_chain(installed, prefix):
    """Only the tag before it shows whether "walk" is a noun or a verb."""
    random = np.random.default_rng(0)

    def sentence():
        first, second = [(("the", "DET"), "NOUN"), (("they", "PRON"), "VERB")][random.integers(2)]
        tokens = [first, (random.choice(["walk", "talk", "fish"]), second), (random.choice(["now", "here"]), "ADV")]
        return "".join(f"{t + 1}\t{word}\t_\t{tag}" + "\t_" * 6 + "\n" for t, (word, tag) in enumerate(tokens)) + "\n"

    for name in ["train.conllu", "test.conllu"]:
        Path(name).write_text("".join(sentence() for _ in range(100)))
    losses = {}
    for step, law in [("Tokens", "parts reassemble the truth"), ("Chain", "searches beat brute force")]:
        compile_plugin(prefix, ROOT / "apps/examples/spaces/tagger.cpp", "tagger.so", f"-DSTEP={step}")
        assert f"ok      {law}" in installed("plugin check tagger.so")
        installed("plugin install tagger.so")
        installed("train train.conllu --space tagger -m model")
        losses[step] = installed.json("eval test.conllu -m model")["loss"]
    assert 0.3 < losses["Tokens"] < 0.7
    assert installed("predict test.conllu -m model") == Path("test.conllu").read_text()


def test_strings_in_plain_c(installed, examples):
    installed("plugin check", examples / "spaces/words.so")
    installed("plugin install", examples / "spaces/words.so")
    Path("words").write_text("kitten\nsitting\nkittén\n")
    done = installed.run("decode words --space words --weights 0.6,0.2,0.2")
    assert (done.stdout, done.stderr.split()[-2]) == ("kitten\n", f"{0.2 * 3 + 0.2 * 1:g}")
    assert installed("decode words --space words --weights 0,0,1") == "kittén\n"


@pytest.mark.parametrize("nodes", [8, 30])
def test_a_graph_learns_from_its_edges(installed, examples, nodes):
    """Two rings, each of one label. Alone, a node's clue is right four times in five."""
    random = np.random.default_rng(0)

    def graph():
        half, labels = nodes // 2, random.choice(["red", "blue"], 2)
        for v in range(nodes):
            label = labels[v // half]
            clue = label if random.random() < 0.8 else {"red": "blue", "blue": "red"}[label]
            yield (
                f"n{v} " + "|".join(f"n{v // half * half + (v + k) % half}" for k in [1, 2]) + f" says-{clue} {label}\n"
            )

    for name in ["train.txt", "test.txt"]:
        Path(name).write_text("\n".join("".join(graph()) for _ in range(80)))
    installed("plugin check", examples / "spaces/graph.so")
    installed("plugin install", examples / "spaces/graph.so")
    assert peak_megabytes(installed, "train train.txt --space graph -m model") < 100  # with 2^26 hashed features
    assert installed.json("eval test.txt -m model")["loss"] / nodes < 0.15
    assert ",heuristic," in installed("predict test.txt -m model --risk --top 2")


@pytest.fixture
def integers(installed):
    def build(*flags):
        folder = ROOT / "tests/frozen/v1"
        shell(
            "cc",
            "-std=c99",
            "-pedantic",
            "-shared",
            "-fPIC",
            "-I",
            folder,
            *flags,
            folder / "integers.c",
            "-o",
            "integers.so",
        )
        installed("plugin install integers.so")

    Path("rows.csv").write_text("".join(f"{i % 4 + i / 1000},{i % 4}\n" for i in range(100)))
    return build


@pytest.mark.parametrize("learner", ["ridge", "ssvm", "logistic"])
def test_a_plugin_of_interface_1_works(installed, integers, learner):
    integers()
    installed("plugin check integers.so")
    installed("train rows.csv --space integers --set cost=2 --calibrate 0.2 -m model --learner", learner)
    result = installed.json("eval rows.csv -m model --report page.html --draw drawn")
    assert (result["loss"], result["metrics"]) == (0, {"training_rows": 80, "zeros": 25})
    assert "an integer" in Path("page.html").read_text()
    assert "set,top1" in installed("predict rows.csv -m model --coverage 0.9 --top 2")


def test_a_state_that_is_too_new_names_both_versions(installed, integers):
    integers("-DSTATE=2", '-DVERSION="2.5"')
    installed("train rows.csv --space integers -m model")
    integers()
    message = installed.error("predict rows.csv -m model")
    assert "version 2.5" in message
    assert "version 1.0 is installed" in message
    shutil.rmtree("data")
    assert "'integers', version 2.5" in installed.error("predict rows.csv -m model")

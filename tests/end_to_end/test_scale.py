"""Streaming, pipes, several files, MPI and devices: each must give what the plain way gives."""

import gzip
import os
import re
import select
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

SETTINGS = "--space circle --set loss=chordal --kernel gaussian --gamma 0.2 --lambda 1e-4 --scale standard --centers 60"


def table(count, seed):
    random = np.random.default_rng(seed)
    points = (random.normal(size=(count, 4)) * [1, 2, 3, 4] + 10).round(4)
    noise = 5 * random.normal(size=count)
    return np.c_[points, (np.degrees(np.arctan2(points[:, 0] - 10, points[:, 1] - 9)) + noise).round(2) % 360]


def save(name, rows):
    if name.endswith(".npy"):
        return np.save(name, rows)
    if ".svm" in name:
        lines = [f"{r[4]} " + " ".join(f"{j + 1}:{x}" for j, x in enumerate(r[:4])) for r in rows.tolist()]
    else:
        head = ["@relation r", *(f"@attribute {c} numeric" for c in "abcde"), "@data"]
        lines = (head if ".arff" in name else ["a,b,c,d,e"]) + [",".join(map(str, r)) for r in rows.tolist()]
    text = ("\r\n".join(lines) + "\r\n").encode()
    return Path(name).write_bytes(gzip.compress(text) if name.endswith(".gz") else text)


def angle_gap(a, b):
    return np.abs((a - b + 180) % 360 - 180).max()


def peak_megabytes(bary, words):
    """GNU time starts the program, since a child of Python would inherit Python's peak."""
    return int(bary.run(words, before=["/usr/bin/time", "--format=%M"]).stderr.split()[-1]) / 1024


@pytest.mark.parametrize("name", ["t.csv", "t.csv.gz", "t.npy", "t.svm", "t.arff"])
def test_a_streamed_file_gives_the_model_of_one_in_memory(bary, name):
    save(name, table(30000, 0))
    save("q" + name, table(50, 1))
    assert "pieces" not in bary.run("train", name, SETTINGS, "-m whole.bary").stderr
    assert "30000 rows, read in pieces" in bary.run("train", name, SETTINGS, "--memory 4M -m part.bary").stderr
    whole, part = (bary.numbers("predict", "q" + name, "-m", model) for model in ["whole.bary", "part.bary"])
    assert angle_gap(whole, part) < 0.05


def test_streaming_arrays_with_their_targets_in_a_second_file(bary):
    rows = table(30000, 0)
    np.save("x.npy", np.asfortranarray(rows[:, :4]))
    np.save("y.npy", rows[:, 4])
    np.save("short.npy", rows[1:, 4])
    for memory in ["4G", "4M"]:
        bary("train x.npy --outputs y.npy", SETTINGS, "--solver cg --memory", memory, "-m", memory)
    whole, part = (bary.json("eval x.npy --outputs y.npy -m", model) for model in ["4G", "4M"])
    assert part["examples"] == 30000
    assert part["loss"] == pytest.approx(whole["loss"], rel=1e-3)
    assert "fewer targets" in bary.error("train x.npy --outputs short.npy", SETTINGS, "--memory 4M -m m")


def test_memory_is_honoured_and_prediction_does_not_grow(bary):
    np.save("large.npy", np.tile(table(100_000, 0), (20, 1)))
    np.save("small.npy", table(400_000, 0))
    assert peak_megabytes(bary, f"train large.npy {SETTINGS} --memory 150M -m m") < 150
    small, large = (peak_megabytes(bary, f"predict {name}.npy -m m -o out.csv") for name in ["small", "large"])
    assert large < 1.2 * small
    assert len(Path("out.csv").read_text().splitlines()) == 2_000_001


def test_what_cannot_stream_is_refused_with_the_reason(bary):
    save("t.csv", table(30000, 0))
    message = bary.error("train t.csv --space circle --set grid=0 --memory 4M -m m")
    assert "does not fold" in message
    assert "--memory" in message


def test_a_late_fault_names_its_line_and_leaves_the_old_output(bary, bearings):
    bary("train train.csv --space circle -m m")
    Path("long.csv").write_text("east,north\n" + '0.123456789,"0.987654321"\n' * 300_000 + "1,oops\n")
    Path("out.csv").write_text("old")
    assert "long.csv:300002" in bary.error("predict long.csv -m m -o out.csv")
    assert Path("out.csv").read_text() == "old"
    assert not list(Path().glob(".bary-*"))


def converse(bary, model, exchanges):
    """Sends each text, and waits for that many lines before the next."""
    with subprocess.Popen([bary.path, "predict", "-", "-m", model], stdin=-1, stdout=-1, bufsize=0) as process:
        answers = []
        for text, lines in exchanges:
            process.stdin.write(text.encode())
            answer = b""
            while answer.count(b"\n") < lines:
                assert select.select([process.stdout], [], [], 30)[0], f"no answer to {text!r}"
                piece = os.read(process.stdout.fileno(), 4096)
                assert piece
                answer += piece
            answers.append(answer.decode())
        process.stdin.close()
        assert process.wait() == 0
    return "".join(answers)


def test_a_pipe_is_answered_line_by_line(bary, bearings):
    bary("train train.csv --space circle -m m")
    exchanges = [("east,north\n", 0), ("1,0\n", 2), ("0,-", 0), ("1\n", 1), ('"-1\n",0\n', 1)]
    answer = converse(bary, "m", exchanges).split()
    assert answer[0] == "bearing"
    assert angle_gap(np.array(answer[1:], float), [90, 180, 270]) < 10


def test_a_pipe_of_sentences_is_answered_sentence_by_sentence(bary):
    Path("t.conll").write_text("the D\ndog N\nruns V\n\n" * 20)
    bary("train t.conll --space sequence -m m")
    answer = converse(bary, "m", [("the dog runs\n", 4), ("the dog\n", 3)])
    assert answer.split("\n\n")[:2] == ["the D\ndog N\nruns V", "the D\ndog N"]


@pytest.fixture
def shards(bary):
    """Five files, each with a class, a category and an offset that the others lack."""
    Path("shards").mkdir()
    for k in range(6):
        rows = table(400 + 100 * k, k)
        lines = [f"{a + k},{b},{'xyz'[i % 3] if i % 7 else f'own{k}'},{k if a > 11 else int(b > 10) + 10}"
                 for i, (a, b, *_) in enumerate(rows.tolist())]  # fmt: skip
        Path(f"shards/{k}.csv" if k < 5 else "new.csv").write_text("a,b,colour,kind\n" + "\n".join(lines) + "\n")


def test_several_files_are_one_table(bary, shards):
    texts = [path.read_text().partition("\n") for path in sorted(Path("shards").iterdir())]
    Path("all.csv").write_text(texts[0][0] + "\n" + "".join(text[2] for text in texts))
    for learner in ["ridge", "one-vs-all"]:
        settings = f"--space classes --kernel linear --scale standard --lambda 1e-3 --learner {learner}"
        bary("train all.csv", settings, "-m one")
        bary("train shards/*.csv", settings, "-m many")
        assert bary("predict new.csv -m many") == bary("predict new.csv -m one")
    assert "would overwrite" in bary.error("train shards/*.csv --space classes -m shards/3.csv", status=2)


@pytest.fixture
def mpirun(bary):
    if not shutil.which("mpirun") or not (bary.path.parents[1] / "lib/libbary_mpi.so").exists():
        pytest.skip("bary was built without MPI")
    local = ["--mca", "btl", "self,vader", "--mca", "plm", "isolated", "--mca", "pml", "ob1"]
    launcher = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "--timeout", "120", *local]
    return lambda ranks, *words, **options: bary.run(
        *words, "--threads 1", before=[*launcher, "-n", str(ranks)], **options
    )


@pytest.mark.parametrize("solver", ["direct", "cg"])
def test_any_number_of_ranks_gives_the_model_of_one_process(bary, shards, mpirun, solver):
    settings = f"--space vector --target b --centers 80 --precision double --solver {solver}"
    bary("train shards/*.csv", settings, "-m alone")
    expected = bary.numbers("predict new.csv -m alone")
    for ranks in [1, 2, 4]:
        assert mpirun(ranks, "train shards/*.csv", settings, "-m team").stderr.count("saved team") == 1
        assert bary.json("info -m team")["examples"] == 3000
        # Another order of summation moves the iteration within its tolerance.
        np.testing.assert_allclose(
            bary.numbers("predict new.csv -m team"), expected, atol=1e-2 if solver == "cg" else 1e-4
        )


@pytest.fixture
def many_shards():
    """More rows than are ever factorised unasked."""
    Path("shards").mkdir()
    for k in range(3):
        save(f"shards/{k}.csv", table(7000 + k, k))
    save("new.csv", table(200, 9))


def test_ranks_share_the_whole_system(bary, many_shards, mpirun):
    settings = "shards/*.csv " + SETTINGS.replace("--centers 60", "")
    assert "exact solver, 21003 rows" in bary.run("train", settings, "-m alone").stderr
    assert "exact solver, 21003 rows" in mpirun(2, "train", settings, "-m team").stderr
    alone, team = (bary.numbers("predict new.csv -m", model) for model in ["alone", "team"])
    # The noise is 5°, and each iteration stops within a few hundredths of it.
    assert np.mean(np.abs((alone - team + 180) % 360 - 180)) < 0.25


def test_ranks_agree_on_labels_and_some_may_be_idle(bary, shards, mpirun):
    settings = "shards/[0-2].csv --space classes --centers 80 --gamma 0.3 --lambda 1e-4 --scale standard"
    bary("train", settings, "-m alone")
    mpirun(4, "train", settings, "-m team")
    predictions = bary("predict shards/2.csv -m team")
    assert predictions == bary("predict shards/2.csv -m alone")
    assert "2" in predictions.split()


def test_a_bad_line_in_one_rank_ends_the_job_without_a_model(bary, shards, mpirun):
    with Path("shards/3.csv").open("a") as file:
        file.write("1,2,x,3,4,5\n")
    message = mpirun(4, "train shards/*.csv --space classes -m m", status=1).stderr
    assert "rank 3: shards/3.csv:702" in message
    assert not Path("m").exists()


def test_a_path_of_lambda_takes_the_best(bary, bearings):
    done = bary.run("train train.csv --space circle --set loss=chordal --lambda 10,1e-4,1 --validation test.csv -m m")
    assert done.stderr.count("held-out loss") >= 3
    assert bary.json("info -m m")["lambda"] == 1e-4
    assert "decimal point" in bary.error("train train.csv --space circle --lambda 0,001 -m m", status=2)


def test_an_unknown_device_is_refused(bary, bearings):
    bary("train train.csv --space circle -m m")
    assert "there are cpu and cuda" in bary.error("predict test.csv -m m --device tpu", status=2)


WITHOUT_GPU = "no usable GPU|built without cuda|needs the CUDA toolkit"


def test_cuda_without_a_gpu_says_what_is_missing(bary, bearings):
    done = bary.run(
        "train train.csv --space circle --device cuda -m m", status=1, environment={"CUDA_VISIBLE_DEVICES": ""}
    )
    assert re.search(WITHOUT_GPU, done.stderr)
    assert not Path("m").exists()


def test_cuda_gives_the_cpus_predictions(bary, bearings):
    words = [bary.path, "train", "train.csv", "--space", "circle", "--device", "cuda", "-m", "gpu.bary"]
    done = subprocess.run(words, capture_output=True, text=True, check=False)
    if done.returncode != 0 and re.search(WITHOUT_GPU, done.stderr):
        pytest.skip(done.stderr.strip())
    assert done.returncode == 0, done.stderr
    bary("train train.csv --space circle -m cpu.bary")
    expected = bary.numbers("predict test.csv -m cpu.bary")
    assert angle_gap(bary.numbers("predict test.csv -m gpu.bary"), expected) < 0.1
    assert angle_gap(bary.numbers("predict test.csv -m cpu.bary --device cuda"), expected) < 0.1

"""Pretrained networks, against the packages `tokenizers` and `onnxruntime`."""

import csv
import json
import os
import pickle
import shutil
import subprocess
import unicodedata
from pathlib import Path

import bary
import numpy as np
import onnx
import onnxruntime
import pytest
from onnx import TensorProto, helper, numpy_helper
from PIL import Image
from tokenizers import Tokenizer

pytestmark = pytest.mark.skipif("network" not in bary.encoders(), reason="bary was built without ONNX Runtime")
PROGRAM = Path(os.environ.get("BARY_PROGRAM", Path(bary.__file__).parent / "bin/bary"))
TEXTS = [
    "Where is my card?",
    "Café déjà-vu, naïve ÅNGSTRÖM; cafe\u0301 İstanbul ΟΔΥΣΣΕΥΣ straße",
    "東京タワーへ行きます。한국어 문장 中文，标点！",
    "emoji 🙂👍🏽 👨‍👩‍👧 ❤️ and $5+3=8 ^_^ «quoted» — it’s",
    "tabs\tand\u00a0odd\u2003blanks\u200b, a soft\u00adhyphen, \ufffd and \x07 controls",
    "a literal [SEP] and [MASK]s, but not [sep]",
    "unbelievably " + "x" * 120 + " नमस्ते مرحبا ﬁne ①",
]


def run(*words, status=0):
    done = subprocess.run([PROGRAM, *map(str, words)], capture_output=True, text=True, check=False)
    assert done.returncode == status, done.stderr
    return done.stdout if status == 0 else done.stderr


def features(data, model, folder, block):
    lines = run("encode", data, "-m", model, "--encoder", folder).splitlines()
    return np.array([json.loads(line)[block] for line in lines])


def write_texts(name, texts):
    with open(name, "w", newline="", encoding="utf-8") as file:
        csv.writer(file, quoting=csv.QUOTE_ALL).writerows([["body", "y"], *zip(texts, "ab" * len(texts), strict=False)])
    return name


def save_graph(path, nodes, inputs, outputs, **constants):
    tensors = [numpy_helper.from_array(value, name) for name, value in constants.items()]
    graph = helper.make_graph(nodes, "test", inputs, outputs, tensors)
    path.parent.mkdir(parents=True, exist_ok=True)
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8), path)


def tiny_text_network(folder, seed=0, lowercase=True, positions=64, kind=TensorProto.INT64):
    """A token's output is its own vector plus the mean of its window's, and its id comes first."""
    letters = sorted(set("".join(TEXTS) + "".join(TEXTS).lower() + "αυσοδε한") - set("行🙂 \t"))
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "card", "cafe", "un", "##believ", "##ably", "where"]
    vocabulary = {piece: k for k, piece in enumerate([*pieces, *letters, *(f"##{letter}" for letter in letters)])}
    flags = {"single_word": False, "lstrip": False, "rstrip": False, "normalized": False, "special": True}
    normalizer = {"clean_text": True, "handle_chinese_chars": True, "strip_accents": None, "lowercase": lowercase}
    wordpiece = {"unk_token": "[UNK]", "continuing_subword_prefix": "##", "max_input_chars_per_word": 100}
    tokenizer = {
        "version": "1.0",
        "added_tokens": [{"id": k, "content": piece, **flags} for k, piece in enumerate(pieces[:5])],
        "normalizer": {"type": "BertNormalizer", **normalizer},
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 2], "sep": ["[SEP]", 3]},
        "model": {"type": "WordPiece", "vocab": vocabulary, **wordpiece},
    }
    table = np.random.default_rng(seed).normal(size=(len(vocabulary), 8)).astype(np.float32)
    context = table * np.float32(np.arange(8) > 0)
    table[:, 0] = np.arange(len(vocabulary))
    nodes = [
        helper.make_node("Gather", ["table", "input_ids"], ["own"]),
        helper.make_node("Gather", ["context", "input_ids"], ["others"]),
        helper.make_node("ReduceMean", ["others"], ["mean"], axes=[1]),
        helper.make_node("Add", ["own", "mean"], ["last_hidden_state"]),
    ]
    inputs = [helper.make_tensor_value_info(name, kind, ["batch", "t"]) for name in ["input_ids", "attention_mask"]]
    output = helper.make_tensor_value_info("last_hidden_state", TensorProto.FLOAT, ["batch", "t", 8])
    save_graph(Path(folder, "model.onnx"), nodes, inputs, [output], table=table, context=context)
    Path(folder, "tokenizer.json").write_text(json.dumps(tokenizer))
    Path(folder, "config.json").write_text(json.dumps({"max_position_embeddings": positions}))
    return Path(folder)


class Peer:
    def __init__(self, folder):
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        tokenizer.truncation = tokenizer.padding = None
        self.tokenizer = tokenizer.compile()
        self.session = onnxruntime.InferenceSession(next(folder.rglob("model.onnx")))

    def ids(self, text):
        return [int(token) for token in self.tokenizer.encode(text).ids]

    def tokens(self, ids):
        given = {"input_ids": [ids], "attention_mask": [[1] * len(ids)], "token_type_ids": [[0] * len(ids)]}
        kinds = {put.name: put.type.removeprefix("tensor(")[:-1] for put in self.session.get_inputs()}
        return self.session.run(None, {name: np.array(given[name], kind) for name, kind in kinds.items()})[0][0]

    def vector(self, text):
        return unit(self.tokens(self.ids(text)).mean(axis=0))

    def words(self, sentence):
        first, last = self.ids("")
        pieces = [self.ids(word)[1:-1] for word in sentence]
        tokens = self.tokens([first, *(piece for word in pieces for piece in word), last])[1:-1]
        return [part.mean(axis=0) for part in np.split(tokens, np.cumsum([len(word) for word in pieces])[:-1])]


def unit(vector):
    return vector / np.linalg.norm(vector)


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))


def check_texts_and_words(folder, tolerance):
    peer = Peer(folder)
    run("train", write_texts("texts.csv", TEXTS), "--space", "classes", "--encoder", folder, "-m", "m")
    found = features("texts.csv", "m", folder, f"body.{folder.name}")
    np.testing.assert_allclose(found, [peer.vector(text) for text in TEXTS], atol=tolerance)

    sentences = [unicodedata.normalize("NFC", text).split(" ") for text in TEXTS[:4]]
    Path("words.conll").write_text("\n".join("".join(f"{w}\t{len(w) % 2}\n" for w in words) for words in sentences))
    run("train", "words.conll", "--space", "sequence", "--encoder", folder, "-m", "m")
    expected = [vector for sentence in sentences for vector in peer.words(sentence)]
    np.testing.assert_allclose(features("words.conll", "m", folder, f"words.{folder.name}"), expected, atol=1e-4)


@pytest.mark.parametrize(("lowercase", "kind"), [(True, TensorProto.INT64), (False, TensorProto.INT32)])
def test_ids_and_vectors_are_those_of_the_packages(lowercase, kind):
    check_texts_and_words(tiny_text_network("tiny", lowercase=lowercase, positions=512, kind=kind), 1e-6)


def test_so_are_those_of_minilm(minilm):
    check_texts_and_words(minilm, 1e-5)
    assert "checks pass" in run("plugin", "check", library(), "--folder", minilm)


def library():
    return run("encoders", "network").split("library")[1].strip()


def test_minilm_knows_words_that_training_never_saw(minilm):
    texts = ["my dog barks", "the cat sleeps", "a horse runs", "fresh bread", "hot tomato soup", "cheese on toast"]
    model = bary.Estimator("classes", encoder=minilm).fit(texts, ["animal"] * 3 + ["food"] * 3)
    assert list(model.predict(["puppy", "pizza"])) == ["animal", "food"]


def test_a_long_text_is_windowed_and_no_token_is_lost():
    folder = tiny_text_network("tiny", positions=12)
    peer = Peer(folder)
    words = list(np.random.default_rng(0).choice(["card", "cafe", "where", "un", "a"], 45))
    texts = write_texts("texts.csv", [" ".join(words), "where is my card today"])
    run("train", texts, "--space", "classes", "--encoder", folder, "-m", "m")
    windows = [peer.tokens(peer.ids(" ".join(part))).mean(axis=0) for part in np.split(np.array(words), 5)]
    np.testing.assert_allclose(features(texts, "m", folder, "body.tiny")[0], unit(sum(windows)), atol=1e-6)

    Path("long.conll").write_text("".join(f"{word} {len(word) % 2}\n" for word in words))
    run("train", "long.conll", "--space", "sequence", "--encoder", folder, "-m", "m")
    assert list(features("long.conll", "m", folder, "words.tiny")[:, 0]) == peer.ids(" ".join(words))[1:-1]


def test_a_model_knows_its_network_by_name_and_hash(tmp_path):
    folder = tiny_text_network("somewhere/tiny")
    run("train", write_texts("texts.csv", TEXTS), "--space", "classes", "--encoder", folder.resolve(), "-m", "m")
    assert b"somewhere" not in Path("m").read_bytes()
    expected = run("predict", "texts.csv", "-m", "m", "--encoder", folder)
    assert "needs the network 'tiny'; name its folder with --encoder" in run(
        "predict", "texts.csv", "-m", "m", status=1
    )

    other = tiny_text_network("other/tiny", seed=1)
    assert "it is another network" in run("predict", "texts.csv", "-m", "m", "--encoder", other, status=1)
    shutil.copytree(folder, "renamed")
    Path("renamed/config.json").unlink()
    assert run("predict", "texts.csv", "-m", "m", "--encoder", "renamed") == expected
    shutil.copytree(folder, tmp_path / "data/bary/networks/tiny")
    assert run("predict", "texts.csv", "-m", "m") == expected
    assert "not one that the model" in run("predict", "texts.csv", "-m", "m", "--encoder", other, status=2)


@pytest.mark.parametrize(
    ("part", "replacement", "complaint"),
    [
        ("model", {"type": "BPE", "vocab": {}, "merges": []}, "the model 'BPE'"),
        ("model", {"vocab": [["a", 0.0]], "unk_id": 0}, "the model 'Unigram'"),
        ("normalizer", {"type": "Precompiled"}, "the normalizer 'Precompiled'"),
        ("pre_tokenizer", {"type": "Metaspace"}, "the pre-tokenizer 'Metaspace'"),
        ("model", {"type": "WordPiece"}, "is not as expected"),
    ],
    ids=["bpe", "unigram", "normalizer", "pre-tokenizer", "no-vocabulary"],
)
def test_another_kind_of_tokenizer_is_refused_by_name(part, replacement, complaint):
    file = tiny_text_network("tiny") / "tokenizer.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | {part: replacement}))
    texts = write_texts("texts.csv", TEXTS)
    assert complaint in run("train", texts, "--space", "classes", "--encoder", "tiny", "-m", "m", status=2)


def test_a_damaged_network_is_refused():
    file = tiny_text_network("tiny") / "model.onnx"
    file.write_bytes(file.read_bytes()[:300])
    texts = write_texts("texts.csv", TEXTS)
    assert "cannot be loaded" in run("train", texts, "--space", "classes", "--encoder", "tiny", "-m", "m", status=2)


@pytest.mark.parametrize(
    ("config", "scaled", "corner"),
    [
        ({"size": {"shortest_edge": 20}, "do_center_crop": True, "crop_size": 16, "resample": 3}, (33, 20), (8, 2)),
        ({"size": 16, "crop_pct": 0.875, "resample": 3}, (30, 18), (7, 1)),
        ({"size": {"height": 16, "width": 16}, "resample": 2}, (16, 16), (0, 0)),
    ],
    ids=["dinov2", "resnet", "vit"],
)
def test_a_picture_is_prepared_as_its_processor_says(config, scaled, corner):
    random = np.random.default_rng(0)
    weights = random.normal(size=(3 * 16 * 16, 6)).astype(np.float32)
    nodes = [
        helper.make_node("Flatten", ["pixel_values"], ["flat"]),
        helper.make_node("MatMul", ["flat", "weights"], ["pooler_output"]),
    ]
    pixels = helper.make_tensor_value_info("pixel_values", TensorProto.FLOAT, ["batch", 3, 16, 16])
    output = helper.make_tensor_value_info("pooler_output", TensorProto.FLOAT, ["batch", 6])
    save_graph(Path("eye/onnx/model.onnx"), nodes, [pixels], [output], weights=weights)
    mean, deviation = [0.5, 0.4, 0.3], [0.2, 0.3, 0.4]
    config |= {"do_normalize": True, "image_mean": mean, "image_std": deviation}
    Path("eye/preprocessor_config.json").write_text(json.dumps(config))

    expected = []
    for k in range(10):
        picture = Image.fromarray(random.integers(256, size=(30, 50, 3), dtype=np.uint8)).convert(
            "L" if k % 3 else "RGB"
        )
        Path(f"set/{k // 5}").mkdir(parents=True, exist_ok=True)
        picture.save(f"set/{k // 5}/{k}.png")
        resized = picture.convert("RGB").resize(scaled, config["resample"])
        levels = np.array(resized.crop((*corner, corner[0] + 16, corner[1] + 16))) / 255
        expected.append(unit(((levels - mean) / deviation).transpose(2, 0, 1).ravel() @ weights))
    run("train", "set", "--space", "classes", "--encoder", "eye", "-m", "m")
    np.testing.assert_allclose(features("set", "m", "eye", "file.eye"), expected, atol=1e-5)
    assert "for pictures" in run("plugin", "check", library(), "--folder", "eye")
    texts = write_texts("texts.csv", TEXTS)
    assert "tokenizer.json is missing" in run(
        "train", texts, "--space", "classes", "--encoder", "eye", "-m", "m", status=2
    )


def test_python_takes_a_network_for_texts_and_for_sentences():
    folder = tiny_text_network("tiny", positions=512)
    model = bary.Estimator("classes", encoder={0: folder}).fit(TEXTS, list("abababa"))
    expected = list(model.predict(TEXTS))
    assert list(pickle.loads(pickle.dumps(model)).predict(TEXTS)) == expected
    model.save("m")
    assert list(bary.load("m", encoder=folder).predict(TEXTS)) == expected
    with pytest.raises(bary.Error, match="needs the network 'tiny'"):
        bary.load("m").predict(TEXTS)

    sentences = [["where", "card"], ["card", "cafe", "where"], ["cafe"]] * 4
    tags = [[word.upper() for word in sentence] for sentence in sentences]
    tagger = bary.Estimator("sequence", encoder=folder).fit(sentences, tags)
    assert "words.tiny" in tagger.settings_["block_weights"]
    assert [list(one) for one in pickle.loads(pickle.dumps(tagger)).predict(sentences)] == tags


def test_a_tagger_of_python_reads_every_column_of_a_file():
    folder = tiny_text_network("tiny")
    sentences = [[("card", "a"), ("card", "b")], [("card", "b"), ("card", "a")]] * 6
    tags = [[column.upper() for _, column in sentence] for sentence in sentences]
    bary.Estimator("sequence", encoder=folder).fit(sentences, tags).save("m")
    Path("test.conll").write_text("card b B\ncard a A\n\ncard a A\ncard b B\n")
    assert json.loads(run("eval", "test.conll", "-m", "m", "--encoder", folder, "--json"))["loss"] == 0

"""Fashion-MNIST as folders of PNG: beside the same pictures as an array, and with few of them and a network."""

import json
import tempfile
from pathlib import Path

import numpy as np
import onnx
from fashion import export
from harness import ROOT, bary, print_table
from huggingface_hub import hf_hub_download
from onnx import TensorProto, helper, numpy_helper
from PIL import Image
from safetensors.numpy import load_file

TRAINING, TEST, FEW = 3000, 3000, 20


def export_resnet(folder):
    """timm's ResNet-18 up to its last feature map. Writing the graph out spares installing PyTorch."""
    repository = "timm/resnet18.a1_in1k"
    weights = load_file(hf_hub_download(repository, "model.safetensors"))
    config = json.loads(Path(hf_hub_download(repository, "config.json")).read_text())["pretrained_cfg"]
    nodes = []

    def add(operation, *inputs, **attributes):
        nodes.append(helper.make_node(operation, inputs, [f"node{len(nodes)}"], **attributes))
        return nodes[-1].output[0]

    def convolve(x, convolution, norm, stride=1):
        padding = weights[f"{convolution}.weight"].shape[-1] // 2
        x = add("Conv", x, f"{convolution}.weight", strides=[stride] * 2, pads=[padding] * 4)
        return add("BatchNormalization", x, *(f"{norm}.{k}" for k in ["weight", "bias", "running_mean", "running_var"]))

    x = add("Relu", convolve("pixel_values", "conv1", "bn1", 2))
    x = add("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
    for block in [f"layer{layer}.{k}" for layer in range(1, 5) for k in range(2)]:
        stride = 2 if f"{block}.downsample.0.weight" in weights else 1
        y = add("Relu", convolve(x, f"{block}.conv1", f"{block}.bn1", stride))
        shortcut = convolve(x, f"{block}.downsample.0", f"{block}.downsample.1", 2) if stride == 2 else x
        x = add("Relu", add("Add", convolve(y, f"{block}.conv2", f"{block}.bn2"), shortcut))

    used = [numpy_helper.from_array(weights[name], name) for node in nodes for name in node.input if name in weights]
    pixels = helper.make_tensor_value_info("pixel_values", TensorProto.FLOAT, ["batch", *config["input_size"]])
    features = helper.make_tensor_value_info(x, TensorProto.FLOAT, ["batch", 512, 7, 7])
    graph = helper.make_graph(nodes, "resnet18", [pixels], [features], used)
    folder.mkdir(parents=True, exist_ok=True)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 15)], ir_version=8)
    onnx.save(model, folder / "model.onnx")
    processor = {"size": config["input_size"][1], "crop_pct": config["crop_pct"], "resample": 3}
    processor |= {"image_mean": config["mean"], "image_std": config["std"]}
    (folder / "preprocessor_config.json").write_text(json.dumps(processor))
    return folder


def write_folders(root, pictures, labels, most=None):
    for label in set(labels):
        (root / str(label)).mkdir(parents=True)
        for k in np.flatnonzero(labels == label)[:most]:
            Image.fromarray((255 * pictures[k]).round().astype(np.uint8).reshape(28, 28)).save(
                root / f"{label}/{k}.png"
            )


def rows(scratch):
    export(scratch, max(TRAINING, TEST), np.float32)
    for name, source, most in [("train", "train", None), ("test", "test", None), ("few", "train", FEW)]:
        arrays = np.load(scratch / f"{source}.npy"), np.load(scratch / f"{source}-labels.npy")
        write_folders(scratch / name, *arrays, most)

    def measure(title, train, test, *both):
        both = ["-m", scratch / "model.bary", *both]
        seconds = bary("train", *train, "--space", "classes", *both).seconds
        evaluation = bary("eval", *test, "--json", *both)
        return [
            title,
            f"{evaluation.json()['metrics']['accuracy']:.1%}",
            f"{seconds:.1f} s",
            f"{evaluation.seconds:.1f} s",
        ]

    train, test = ([scratch / f"{name}.npy", "--outputs", scratch / f"{name}-labels.npy"] for name in ["train", "test"])
    yield measure(f"{TRAINING:,}, as an array", train, test)
    yield measure(f"{TRAINING:,}, as folders", [scratch / "train"], [scratch / "test"])
    yield measure(f"{FEW} a class", [scratch / "few"], [scratch / "test"])
    network = export_resnet(ROOT / "build/models/resnet18")
    yield measure(f"{FEW} a class, with ResNet-18", [scratch / "few"], [scratch / "test"], "--encoder", network)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        print_table(["Pictures", "Accuracy", "`train`", "`eval`"], rows(Path(folder)))

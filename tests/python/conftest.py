import pytest
from huggingface_hub import snapshot_download


@pytest.fixture(scope="session")
def minilm(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models") / "minilm"
    files = ["onnx/model.onnx", "tokenizer.json", "config.json"]
    try:
        snapshot_download("Xenova/all-MiniLM-L6-v2", allow_patterns=files, local_dir=folder)
    except Exception as cause:  # the hub's client raises many kinds
        pytest.skip(f"MiniLM cannot be downloaded: {cause}")
    return folder

"""A local sentence embedder on ONNX Runtime. It needs no key, no service and no PyTorch."""

import contextlib
import os
from collections.abc import Mapping
from typing import Any

from hardwon import ProviderError
from hardwon.plugin import Workspace
from hardwon_mem0._backend import import_required

_PACKAGES = 'onnxruntime "tokenizers<1" huggingface-hub'
_MAX_TOKENS = 256


class OnnxEmbedder:
    """A Mem0 embedder for a model with `tokenizer.json` and `onnx/model.onnx`, by mean pooling.

    Attributes:
        size: The length of a vector.
    """

    def __init__(self, workspace: Workspace, config: Mapping[str, Any]) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
        runtime = import_required("onnxruntime", _PACKAGES)
        tokenizers = import_required("tokenizers", _PACKAGES)
        model = str(config["model"])
        self._tokenizer = tokenizers.Tokenizer.from_file(
            _model_file(workspace, model, "tokenizer.json")
        )
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MAX_TOKENS)
        options = runtime.SessionOptions()
        options.intra_op_num_threads = 1  # For one short text, more threads only waste CPU.
        self._session = runtime.InferenceSession(
            _model_file(workspace, model, "onnx/model.onnx"), options, ["CPUExecutionProvider"]
        )
        self.size = len(self.embed("size"))

    def embed(self, text: str, memory_action: str | None = None) -> list[float]:
        tokens = self._tokenizer.encode(text)
        inputs = {
            "input_ids": [tokens.ids],
            "attention_mask": [tokens.attention_mask],
            "token_type_ids": [tokens.type_ids],
        }
        wanted = {each.name: inputs[each.name] for each in self._session.get_inputs()}
        mean = self._session.run(None, wanted)[0][0].mean(axis=0)
        vector: list[float] = (mean / (mean @ mean) ** 0.5).tolist()
        return vector

    def embed_batch(self, texts: list[str], memory_action: str = "add") -> list[list[float]]:
        return [self.embed(text) for text in texts]


def _model_file(workspace: Workspace, model: str, name: str) -> str:
    """Return the path of a model's file, downloading it from Hugging Face if it is not on disk."""
    folder = workspace.root / os.path.expanduser(model)
    if (folder / name).is_file():
        return str(folder / name)
    hub = import_required("huggingface_hub", _PACKAGES)
    try:
        with contextlib.suppress(FileNotFoundError):
            return str(hub.hf_hub_download(model, name, local_files_only=True))
        return str(hub.hf_hub_download(model, name))
    except Exception as error:
        raise ProviderError(
            f'cannot get {name} of the model "{model}" ({type(error).__name__}); check the '
            "network, or set the embedder's `model` to a folder that holds it"
        ) from error

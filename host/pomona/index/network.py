"""Running a transformer from its ONNX file. fastembed could do it too, but importing that takes a third of a second."""

from __future__ import annotations

import json
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pomona.index.vectors import Dense

MAX_TOKENS = 256  # what the default model was trained on; longer input only costs time
QUANTISED = "onnx/model_quantized.onnx"
_NEEDED = (QUANTISED, "tokenizer.json", "tokenizer_config.json", "special_tokens_map.json", "config.json")


class Network:
    def __init__(self, folder: Path, weights: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        settings = json.loads((folder / "tokenizer_config.json").read_bytes())
        limits = (settings.get(name) or MAX_TOKENS for name in ("model_max_length", "max_length"))
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(min(MAX_TOKENS, *limits))
        options = onnxruntime.SessionOptions()
        # One thread a call and several calls at once is faster than the reverse, and needs no padding.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
        self._inputs = [each.name for each in self._session.get_inputs()]

    def run(self, text: str, second: str | None = None) -> Dense:
        """Its first output: a vector for each token, or the scores of a pair of texts."""
        tokens = self.tokenizer.encode(text, second)
        given = {"input_ids": tokens.ids, "attention_mask": tokens.attention_mask, "token_type_ids": tokens.type_ids}
        output: Dense = self._session.run(None, {name: [given[name]] for name in self._inputs})[0][0]
        return output


def open_network(name: str, default: str, cache: Path) -> Network | None:
    """For a model setting that names a folder, or the default. None for any other name, which is one of fastembed's."""
    if folder := local_folder(name):
        if not (files := list(folder.rglob("*.onnx"))):
            raise ValueError(f"{folder} holds no .onnx file")
        return Network(folder, min(files, key=lambda file: file.stat().st_size))
    if name != default:
        return None
    folder = _downloaded(name, cache)
    return Network(folder, folder / QUANTISED)


def local_folder(name: str) -> Path | None:
    """The folder that a model setting names, unless it is a name on the hub."""
    folder = Path(name).expanduser()
    return folder if name.startswith(("/", "~", ".")) or folder.is_dir() else None


def _downloaded(name: str, cache: Path) -> Path:
    """In the hub's cache a file appears only once it is whole. The hub's library is slow to import, too."""
    for folder in cache.glob(f"models--{name.replace('/', '--')}/snapshots/*"):
        if all((folder / file).exists() for file in _NEEDED):
            return folder
    from huggingface_hub import snapshot_download

    return Path(snapshot_download(name, cache_dir=cache, allow_patterns=list(_NEEDED)))

"""`python -m benchmarks.export_models FOLDER`: the multilingual model and the reranker as ONNX folders.

For measuring where fastembed's own copies cannot be downloaded. It needs torch, transformers, onnx and onnxruntime,
which `make bench-models` puts in an environment of their own.
"""

from __future__ import annotations

import json
import shutil
import sys
from pathlib import Path

import torch
from onnxruntime.quantization import quantize_dynamic
from transformers import AutoModel, AutoModelForSequenceClassification, AutoTokenizer

INPUTS = ["input_ids", "attention_mask", "token_type_ids"]


class FirstOutput(torch.nn.Module):
    def __init__(self, model: torch.nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, *inputs: torch.Tensor) -> torch.Tensor:
        return self.model(**dict(zip(INPUTS, inputs, strict=True)))[0]


def export(name: str, kind: type, folder: Path) -> None:
    tokenizer, model = AutoTokenizer.from_pretrained(name), kind.from_pretrained(name, attn_implementation="eager")
    tokenizer.save_pretrained(folder)
    model.config.save_pretrained(folder)
    (folder / "special_tokens_map.json").write_text(json.dumps(tokenizer.special_tokens_map))
    sample = tokenizer(["one", "two words"], padding=True, return_tensors="pt", return_token_type_ids=True)
    path = folder / "model.onnx"
    torch.onnx.export(
        FirstOutput(model).eval(),
        tuple(sample[each] for each in INPUTS),
        path,
        input_names=INPUTS,
        dynamic_axes={each: {0: "batch", 1: "tokens"} for each in INPUTS},
        dynamo=False,
    )


if __name__ == "__main__":
    root = Path(sys.argv[1])
    multilingual = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    export(multilingual, AutoModel, root / "multilingual")
    export("cross-encoder/ms-marco-MiniLM-L6-v2", AutoModelForSequenceClassification, root / "rerank-float32")
    quantised = shutil.copytree(root / "rerank-float32", root / "rerank", dirs_exist_ok=True) / "model.onnx"
    quantize_dynamic(root / "rerank-float32" / "model.onnx", quantised, per_channel=True, reduce_range=True)

"""What embedding is compared with: the bare model, and the baseline that a first attempt would use."""

from __future__ import annotations

import random
import sqlite3
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
import onnxruntime
from fastembed import TextEmbedding
from fastembed.common.model_description import ModelSource, PoolingType
from huggingface_hub import hf_hub_download
from qdrant_client import QdrantClient, models
from qdrant_edge import Bm25
from tokenizers import Tokenizer

from benchmarks.harness import BenchMac, Timings, model_cache, report
from pomona.index.chunking import embedding_text
from pomona.index.embedder import DEFAULT_MODEL, Model
from pomona.index.embedding import WORKERS
from pomona.index.network import MAX_TOKENS
from pomona.index.vectors import Point, PointFilter, Sparse, open_vector_store
from pomona.testing import SampleMac


def chunk_texts(data_dir: Path, count: int, surface: str = "%") -> list[str]:
    """An even sample of what the index embedded."""
    with closing(sqlite3.connect(f"file:{data_dir}/index/catalogue.sqlite?mode=ro", uri=True)) as catalogue:
        rows = catalogue.execute(
            """SELECT title, substr(text, start + 1, end - start), context FROM chunks JOIN texts USING (item)
               JOIN items ON items.id = item WHERE chunks.surface LIKE ? ORDER BY digest LIMIT ?""",
            [surface, count],
        )
        return [embedding_text(*row) for row in rows]


def bare_model(texts: Sequence[str]) -> np.ndarray:
    """onnxruntime alone, in its fastest arrangement: one text at a time on each core."""
    tokenizer = Tokenizer.from_file(hf_hub_download(DEFAULT_MODEL, "tokenizer.json", cache_dir=model_cache()))
    tokenizer.no_padding()
    tokenizer.enable_truncation(MAX_TOKENS)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    file = hf_hub_download(DEFAULT_MODEL, "onnx/model_quantized.onnx", cache_dir=model_cache())
    session = onnxruntime.InferenceSession(file, options)

    def embed(ids: np.ndarray) -> np.ndarray:
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        return session.run(None, inputs)[0][0].mean(axis=0)

    tokens = [np.array([each.ids]) for each in tokenizer.encode_batch(list(texts))]
    started = time.perf_counter()
    with ThreadPoolExecutor(WORKERS) as pool:
        vectors = np.array(list(pool.map(embed, tokens)))
    report("Bare ONNX model", f"{len(texts) / (time.perf_counter() - started):.0f} chunks/s")
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def fill_with_stand_ins(mac: BenchMac) -> None:
    """Finish an index through its usual job, with each missing vector a mixture of two real ones.

    They take the same room and the same time to scan, but mean nothing: never judge a ranking by them.
    """
    real = bare_model(chunk_texts(mac.data_dir, 1000))
    chance = random.Random(0)

    def mixture(*_: object) -> np.ndarray:
        vector = 0.8 * real[chance.randrange(len(real))] + 0.2 * real[chance.randrange(len(real))]
        return vector / np.linalg.norm(vector)

    settings = {"POMONA_MODEL": DEFAULT_MODEL, "POMONA_MODEL_CACHE": str(model_cache())}
    with (
        patch.object(Model, "embed", mixture),
        patch("pomona.index.embedding.BATCH_CHUNKS", 250),
        SampleMac(mac.home.parent, **settings) as sample,
    ):
        sample.client().index()


def recall(vectors: np.ndarray, queries: Sequence[str]) -> None:
    """Of the index's quantised vectors, against an exact search of the same ones in float32."""
    model = Model(DEFAULT_MODEL, model_cache())
    with TemporaryDirectory() as folder, closing(open_vector_store("edge", Path(folder, "shard"))) as store:
        store.place([Point(number, [], None, Sparse([], [])) for number in range(len(vectors))])
        store.reset_dense(model.size)
        store.set_dense(dict(enumerate(vectors)))
        found = [
            len(store.search(query, PointFilter(), 10).keys() & np.argsort(-vectors @ query)[:10].tolist())
            for query in map(model.embed_query, queries)
        ]
    report(f"Recall@10 against exact float32, {len(vectors):,} chunks", f"{np.mean(found) / 10:.3f}")


def baseline(texts: Sequence[str], queries: Sequence[str]) -> None:
    """The same model as fastembed runs it by default (float32, batches of 256), local mode, and plain RRF."""
    TextEmbedding.add_custom_model("baseline", PoolingType.MEAN, True, ModelSource(hf=DEFAULT_MODEL), 384)
    folder = Path(hf_hub_download(DEFAULT_MODEL, "onnx/model.onnx", cache_dir=model_cache())).parents[1]
    model, bm25 = TextEmbedding("baseline", specific_model_path=str(folder)), Bm25()

    def sparse(vector) -> models.SparseVector:
        return models.SparseVector(indices=vector.indices, values=vector.values)

    started = time.perf_counter()
    vectors = list(model.embed(list(texts)))
    report(f"Baseline: embedding {len(texts):,} chunks", f"{len(texts) / (time.perf_counter() - started):.0f} chunks/s")
    with TemporaryDirectory() as path, closing(QdrantClient(path=path)) as client:
        dense = {"d": models.VectorParams(size=384, distance=models.Distance.COSINE)}
        client.create_collection("c", dense, {"s": models.SparseVectorParams(modifier=models.Modifier.IDF)})
        points = [
            models.PointStruct(id=number, vector={"d": vector.tolist(), "s": sparse(bm25.embed_document(text))})
            for number, (text, vector) in enumerate(zip(texts, vectors, strict=True))
        ]
        client.upsert("c", points)
        milliseconds = []
        for query in queries:
            started = time.perf_counter()
            lanes = {"d": next(iter(model.query_embed(query))).tolist(), "s": sparse(bm25.embed_query(query))}
            prefetch = [models.Prefetch(query=vector, using=name, limit=32) for name, vector in lanes.items()]
            client.query_points("c", models.FusionQuery(fusion=models.Fusion.RRF), prefetch=prefetch)
            milliseconds.append((time.perf_counter() - started) * 1000)
        report("Baseline: hybrid search, in process", Timings(milliseconds))

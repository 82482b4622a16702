"""The learned model's network beside ONNX Runtime's float and int8 runs of the same weights.

    pip install numpy onnx onnxruntime safetensors
    python3 backbone_bench.py BENCH_BACKBONE model.safetensors [BENCH_CAMERA DATA]

The contenders take turns, and the best of five counts. Errors are against the float run.
With `bench_camera`, its mean over whole photos is also set beside the int8 network's mean.
"""

from __future__ import annotations

import importlib
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

onnx: Any = importlib.import_module("onnx")
runtime: Any = importlib.import_module("onnxruntime")
quantization: Any = importlib.import_module("onnxruntime.quantization")
safetensors: Any = importlib.import_module("safetensors.numpy")

PATCH, WIDTH, HEAD, BLOCKS, TRAINED_SIDE = 14, 384, 64, 12, 37


class Graph:
    """DINOv2-S from its embedded patches on."""

    def __init__(self, weights: dict[str, Any]) -> None:
        self.weights = weights
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def op(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        names = [x if isinstance(x, str) else self.constant(x) for x in inputs]
        output = f"node{len(self.nodes)}"
        self.nodes.append(onnx.helper.make_node(kind, names, [output], output, **attributes))
        return output

    def constant(self, value: Any) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(onnx.numpy_helper.from_array(np.ascontiguousarray(value), name))
        return name

    def linear(self, x: str, name: str, scale: Any = 1) -> str:
        product = self.op("MatMul", x, self.weights[name + ".weight"].T * scale)
        return self.op("Add", product, self.weights[name + ".bias"] * scale)

    def norm(self, x: str, name: str) -> str:
        gain, bias = self.weights[name + ".weight"], self.weights[name + ".bias"]
        return self.op("LayerNormalization", x, gain, bias, epsilon=1e-6)

    def attention(self, x: str, name: str) -> str:
        def heads(part: str, order: list[int], scale: float = 1) -> str:
            shape = np.array([-1, WIDTH // HEAD, HEAD])
            split = self.op("Reshape", self.linear(x, name + part, scale), shape)
            return self.op("Transpose", split, perm=order)

        logits = self.op("MatMul", heads("query", [1, 0, 2], HEAD**-0.5), heads("key", [1, 2, 0]))
        mixed = self.op("MatMul", self.op("Softmax", logits), heads("value", [1, 0, 2]))
        return self.op(
            "Reshape", self.op("Transpose", mixed, perm=[1, 0, 2]), np.array([-1, WIDTH])
        )

    def block(self, x: str, name: str) -> str:
        first, second = (self.weights[f"{name}layer_scale{i}.lambda1"] for i in (1, 2))
        mixed = self.attention(self.norm(x, name + "norm1"), name + "attention.attention.")
        x = self.op("Add", x, self.linear(mixed, name + "attention.output.dense", first))
        hidden = self.op("Gelu", self.linear(self.norm(x, name + "norm2"), name + "mlp.fc1"))
        return self.op("Add", x, self.linear(hidden, name + "mlp.fc2", second))

    def save(self, path: Path) -> None:
        x = "tokens"
        for block in range(BLOCKS):
            x = self.block(x, f"encoder.layer.{block}.")
        ends = [
            [onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, ["n", WIDTH])]
            for name in ("tokens", self.norm(x, "layernorm"))
        ]
        graph = onnx.helper.make_graph(self.nodes, "dinov2", *ends, self.constants)
        opset = [onnx.helper.make_opsetid("", 20)]
        onnx.save(onnx.helper.make_model(graph, opset_imports=opset, ir_version=9), path)


def cubic_matrix(size: int) -> Any:
    """Resizes the trained positions along one axis."""
    sources = np.arange(-2, TRAINED_SIDE + 2)
    x = np.abs(((np.arange(size) + 0.5) * TRAINED_SIDE / size - 0.5)[:, None] - sources)
    near, far = np.polyval([1.25, -2.25, 0, 1], x), np.polyval([-0.75, 3.75, -6, 3], x)
    kernel = np.where(x <= 1, near, far * (x < 2))
    return kernel @ np.eye(TRAINED_SIDE)[sources.clip(0, TRAINED_SIDE - 1)]


def embed(weights: dict[str, Any], pixels: Any, columns: int, rows: int) -> Any:
    patches = pixels.reshape(3, rows, PATCH, columns, PATCH).transpose(1, 3, 0, 2, 4)
    name = "embeddings.patch_embeddings.projection."
    tokens = patches.reshape(rows * columns, -1) @ weights[name + "weight"].reshape(WIDTH, -1).T
    positions = weights["embeddings.position_embeddings"][0]
    grid = positions[1:].reshape(TRAINED_SIDE, TRAINED_SIDE, WIDTH)
    grid = cubic_matrix(columns) @ np.tensordot(cubic_matrix(rows), grid, 1)
    tokens = tokens + weights[name + "bias"] + grid.reshape(-1, WIDTH)
    return np.vstack([weights["embeddings.cls_token"][0] + positions[0], tokens]).astype("f4")


def open_session(path: Path) -> Any:
    options = runtime.SessionOptions()
    options.intra_op_num_threads = 1
    return runtime.InferenceSession(path, options)


def compare(binary: str, model: str, folder: Path, columns: int, rows: int) -> None:
    smooth = np.random.default_rng(0).normal(size=(3, rows * 2, columns * 2))
    pixels = np.kron(smooth, np.ones((PATCH // 2, PATCH // 2))).astype("f4")
    pixels.tofile(folder / "pixels")
    feed = {"tokens": embed(safetensors.load_file(model), pixels, columns, rows)}
    sessions = {kind: open_session(folder / kind) for kind in ("float", "int8")}
    times: dict[str, list[Any]] = {}
    tokens = {}
    for _ in range(5):
        for kind, session in sessions.items():
            start = np.array([time.perf_counter(), time.process_time()])
            tokens[f"ONNX Runtime, {kind}"] = session.run(None, feed)[0][1:]
            spent = np.array([time.perf_counter(), time.process_time()]) - start
            times.setdefault(f"ONNX Runtime, {kind}", []).append(1e3 * spent)
        for threads in (1, 2):
            words = [binary, model, threads, columns, rows, folder / "pixels", folder / "tokens"]
            printed = subprocess.check_output([str(word) for word in words])
            name = f"changedet, {threads} thread(s)"
            times.setdefault(name, []).append([float(word) for word in printed.split()])
            tokens[name] = np.fromfile(folder / "tokens", "f4").reshape(WIDTH, -1).T
    exact, base = tokens["ONNX Runtime, float"], np.min(times["ONNX Runtime, float"], axis=0)
    for name, runs in times.items():
        wall, cpu = np.min(runs, axis=0)
        error = np.linalg.norm(tokens[name] - exact) / np.linalg.norm(exact)
        print(
            f"{columns * rows} patches, {name}: {wall:.0f} ms ({wall / base[0]:.2f}), "
            f"{cpu:.0f} ms of CPU ({cpu / base[1]:.2f}), relative error {error:.1e}"
        )


def compare_whole_photo(binary: str, data: str, model: str, folder: Path) -> None:
    session = open_session(folder / "int8")
    feed = {"tokens": np.random.default_rng(0).normal(size=(1 + 53 * 20, WIDTH)).astype("f4")}

    def network_ms(runs: int) -> float:
        start = time.process_time()
        for _ in range(runs):
            session.run(None, feed)
        return 1e3 * (time.process_time() - start) / runs

    network_ms(2)  # The first runs allocate.
    before = network_ms(10)
    flags = ["--benchmark_filter=speed/route", "--benchmark_format=json"]
    printed = subprocess.check_output([binary, data, f"backbone={model}", *flags])
    ours = json.loads(printed)["benchmarks"][0]["changedet_ms"]
    theirs = (before + network_ms(10)) / 2
    print(f"a whole photo: {ours:.0f} ms of CPU, {ours / theirs:.2f} of the int8 network's")


def main() -> None:
    binary, model, *whole = sys.argv[1:]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        Graph(safetensors.load_file(model)).save(folder / "float")
        quantization.quantize_dynamic(
            folder / "float", folder / "int8", op_types_to_quantize=["MatMul"], per_channel=True
        )
        for columns, rows in ((53, 20), (37, 14)):
            compare(binary, model, folder, columns, rows)
        if whole:
            compare_whole_photo(whole[0], whole[1], model, folder)


if __name__ == "__main__":
    main()

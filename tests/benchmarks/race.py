"""race.py CLI tflite|onnxruntime MODEL[:SHAPE]...: times opscope beside a peer, on one thread and the same input.

The two take turns, and their fastest runs are compared. SHAPE, such as 1,3,320,320, is that of the first input.
"""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import numpy as np

ROUNDS = 6
ROUND_SECONDS = 0.6
Feeds = dict[str, np.ndarray]


def pattern(shape: list[Any], dtype: Any) -> np.ndarray:
    """The fixed pattern of opscope-cli. An open size is taken as 1."""
    sizes = [size if isinstance(size, int) and size > 0 else 1 for size in shape]
    values = (np.arange(np.prod(sizes, dtype=int)) * 7919 % 251).reshape(sizes)
    return np.asarray(values / 250 if np.issubdtype(dtype, np.floating) else values).astype(dtype)


def tflite(model: str, _shape: list[int]) -> tuple[Feeds, Callable[[], object]]:
    """With XNNPACK, which is on by default."""
    import tensorflow

    interpreter = tensorflow.lite.Interpreter(model, num_threads=1)
    interpreter.allocate_tensors()
    feeds = {}
    for given in interpreter.get_input_details():
        feeds[given["name"]] = pattern(given["shape"].tolist(), given["dtype"])
        interpreter.set_tensor(given["index"], feeds[given["name"]])
    return feeds, interpreter.invoke


def onnx_runtime(model: str, shape: list[int]) -> tuple[Feeds, Callable[[], object]]:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model, options)
    feeds: Feeds = {}
    for given in session.get_inputs():
        dtype = given.type.removeprefix("tensor(").removesuffix(")")
        feeds[given.name] = pattern(shape if shape and not feeds else given.shape, "f4" if dtype == "float" else dtype)
    return feeds, lambda: session.run(None, feeds)


def peer_round(infer: Callable[[], object]) -> list[float]:
    times: list[float] = []
    while sum(times) < 1000 * ROUND_SECONDS or len(times) < 5:
        start = time.perf_counter()
        infer()
        times.append(1000 * (time.perf_counter() - start))
    return times


def race(cli: str, model: str, feeds: Feeds, infer: Callable[[], object]) -> tuple[float, float]:
    """The fastest runs of opscope and of the peer, in milliseconds."""
    own = peer = float("inf")
    with tempfile.TemporaryDirectory() as folder:
        command = [cli, "profile", model, "--threads", "1", "--json"]
        for index, (name, array) in enumerate(feeds.items()):
            np.save(f"{folder}/{index}.npy", array)
            command += ["--input", f"{name}={folder}/{index}.npy"]
        for _ in range(ROUNDS):
            times = peer_round(infer)
            printed = subprocess.run([*command, "--runs", str(len(times))], stdout=subprocess.PIPE, check=True).stdout
            own, peer = min(own, json.loads(printed)["min_ms"]), min(peer, *times)
    return own, peer


def main() -> None:
    cli, peer, *models = sys.argv[1:]
    load = {"tflite": tflite, "onnxruntime": onnx_runtime}[peer]
    ratios = []
    for model, _, shape in (word.partition(":") for word in models):
        own_ms, peer_ms = race(cli, model, *load(model, [int(size) for size in shape.split(",") if size]))
        ratios.append(peer_ms / own_ms)
        print(
            f"{Path(model).name:32} opscope {own_ms:7.2f} ms  {peer} {peer_ms:7.2f} ms  {ratios[-1]:.2f}x", flush=True
        )
    print(f"{len(ratios)} models: least {min(ratios):.2f}x, geometric mean {geometric_mean(ratios):.2f}x")


main()

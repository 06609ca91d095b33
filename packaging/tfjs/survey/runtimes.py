"""Installs releases of TensorFlow.js, and runs cases on their backends in opscope's own hosts."""

import json
import os
import shutil
import signal
import socket
import struct
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from cases import THROWS, Case, Outcome, Tensor
from places import ROOT, WORK
from registry import is_published

SCRIPTS = ROOT / "resources/scripts"
GPU_BACKENDS = ("webgl", "webgl-f16", "webgpu")


class Limits(NamedTuple):
    batch: int
    cases_per_host: int  # a browser slows down as its shaders pile up, and old wasm builds never free a heap
    patience_s: int  # how long a batch may take before one of its cases is taken to hang


IN_NODE, IN_BROWSER = Limits(100, 8000, 20), Limits(25, 1500, 120)


def limits_of(backend: str) -> Limits:
    return IN_BROWSER if backend in GPU_BACKENDS else IN_NODE


def install(release: str) -> Path:
    folder = WORK / "releases" / release
    if not (folder / "installed").exists():
        backends = [f"backend-{name}" for name in ("cpu", "wasm", "webgl", "webgpu") if is_published(name, release)]
        packages = [f"@tensorflow/tfjs-{name}@{release}" for name in ("core", "converter", *backends)]
        options = ["--ignore-scripts", "--no-audit", "--no-fund", "--legacy-peer-deps"]
        subprocess.run(["npm", "install", "--prefix", str(folder), *options, *packages], check=True)
        (folder / "installed").touch()
    return folder


class HostEndedError(Exception):
    pass


class Host:
    """A process that runs survey.js. core/hosts/wire.hpp describes the messages."""

    def __init__(self, backend: str, release: str) -> None:
        launch = [str(SCRIPTS / "hosts/in_node.js")]
        if backend in GPU_BACKENDS:
            browser = os.environ.get("OPSCOPE_BROWSER") or shutil.which("chromium") or "google-chrome"
            launch = [str(SCRIPTS / "hosts/in_browser.js"), browser]
        self.pipe, theirs = socket.socketpair()
        self.pipe.settimeout(IN_BROWSER.patience_s)
        self.served = 0
        command = ["node", *launch, str(SCRIPTS / "tfjs/survey.js"), str(install(release)), backend]
        with theirs:
            moved = ["sh", "-c", 'exec "$@" 3<&0 </dev/null', "sh", *command]
            self.process = subprocess.Popen(
                moved, stdin=theirs.fileno(), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
            )
        self.receive()
        self.pipe.settimeout(limits_of(backend).patience_s)

    def read(self, size: int) -> bytes:
        data = b""
        while len(data) < size:
            piece = self.pipe.recv(size - len(data))
            if not piece:
                raise HostEndedError("the process ended")
            data += piece
        return data

    def receive(self) -> dict[str, Any]:
        count = struct.unpack("<4sI", self.read(8))[1]
        parts = [self.read(size) for size in struct.unpack(f"<{count}I", self.read(4 * count))]
        header: dict[str, Any] = json.loads(parts[0])
        if "error" in header:
            raise HostEndedError(header["error"])
        return header

    def ask(self, header: dict[str, Any], rest: list[bytes]) -> dict[str, Any]:
        parts = [json.dumps(header).encode(), *rest]
        self.pipe.sendall(b"OPSC" + struct.pack(f"<{len(parts) + 1}I", len(parts), *map(len, parts)) + b"".join(parts))
        return self.receive()

    def run(self, cases: list[Case]) -> list[Outcome]:
        parts: list[bytes] = []

        def file_of(data: bytes) -> int:
            parts.append(data)
            return len(parts) - 1

        def sent(tensors: dict[str, Tensor]) -> list[dict[str, Any]]:
            return [
                {"name": name, "dtype": one.dtype, "shape": one.shape, "file": file_of(one.data)}
                for name, one in tensors.items()
            ]

        entries = [
            {"modelTopology": case.topology, "weightSpecs": case.weight_specs(), "weights": file_of(case.weight_data())}
            | {"feeds": sent(case.feeds), "expected": sent(case.expected), "isRandom": case.is_random}
            for case in cases
        ]
        file_of(json.dumps(entries).encode())
        self.ask(
            {"load": 1, "keep": [], "files": [{"name": "", "part": part + 1} for part in range(len(parts))]}, parts
        )
        self.served += len(cases)
        return [Outcome(*outcome) for outcome in self.ask({"run": 1, "inputs": []}, [])["outcomes"]]

    def close(self) -> None:
        self.pipe.close()
        self.process.send_signal(signal.SIGKILL)
        self.process.wait()


class Runtime:
    """One backend at one release. Its host starts on first use, and again after a crash."""

    def __init__(self, backend: str, release: str) -> None:
        self.backend, self.release = backend, release
        self.target = f"tfjs-{backend}@{release}"
        self.host: Host | None = None

    def __enter__(self) -> "Runtime":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self.host:
            self.host.close()
        self.host = None

    def run_batch(self, cases: list[Case]) -> list[Outcome]:
        if self.host and self.host.served > limits_of(self.backend).cases_per_host:
            self.close()
        was_fresh = self.host is None
        self.host = self.host or Host(self.backend, self.release)
        try:
            return self.host.run(cases)
        except (HostEndedError, OSError) as error:
            self.close()
            if len(cases) == 1 and was_fresh:
                return [Outcome(THROWS, "It hangs." if isinstance(error, TimeoutError) else f"It crashes: {error}")]
            return [outcome for case in cases for outcome in self.run_batch([case])]

    def run(self, cases: list[Case]) -> Iterator[tuple[Case, Outcome]]:
        size = limits_of(self.backend).batch
        for first in range(0, len(cases), size):
            batch = cases[first : first + size]
            yield from zip(batch, self.run_batch(batch), strict=True)

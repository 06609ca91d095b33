"""A case of the survey, and what became of it on a runtime."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

NODE = "out"
LONGEST_SYMPTOM = 110
RIGHT, WRONG, THROWS = "right", "wrong", "throws"


class Tensor(NamedTuple):
    dtype: str
    shape: list[int]
    data: bytes


class Outcome(NamedTuple):
    kind: str
    detail: str = ""

    @property
    def symptom(self) -> str:
        """The first sentence, without what belongs to this one case."""
        if re.search("parsing WGSL|Invalid ComputePipeline", self.detail):
            return "WebGPU refuses the shader, and leaves the output unwritten"
        text = re.split(r"\n|(?<=[a-z])\. |[,.:]? (?:[Bb]ut )?(?:[Gg]ot|received|was) ", self.detail.strip())[0]
        text = re.sub(r"-?\b\d[\d,.]*\b|\bNaN\b", "N", re.sub(r" ?(\([-\d, ]*\)|\[[-\d, ]*\])", "", text))
        return text.rstrip(".: ")[:LONGEST_SYMPTOM]


@dataclass
class Case:
    name: str
    op: str
    topology: dict[str, Any]
    weights: dict[str, Tensor]
    feeds: dict[str, Tensor]
    expected: dict[str, Tensor]
    is_random: bool = False
    written_weights: tuple[list[dict[str, Any]], bytes] | None = None  # of a repaired model, in place of `weights`

    def weight_specs(self) -> list[dict[str, Any]]:
        if self.written_weights:
            return self.written_weights[0]
        return [{"name": name, "dtype": one.dtype, "shape": one.shape} for name, one in self.weights.items()]

    def weight_data(self) -> bytes:
        if self.written_weights:
            return self.written_weights[1]
        return b"".join(one.data for one in self.weights.values())

    def write(self, folder: Path) -> Path:
        manifest = [{"paths": [f"{self.name}.bin"], "weights": self.weight_specs()}]
        (folder / f"{self.name}.bin").write_bytes(self.weight_data())
        file = folder / f"{self.name}.json"
        file.write_text(
            json.dumps({"format": "graph-model", "modelTopology": self.topology, "weightsManifest": manifest})
        )
        return file

"""write_cases.py OUT.zip [SEED...]: small ONNX models with random settings, and ONNX Runtime's answers."""

import io
import sys
import zipfile
from collections import Counter
from typing import Any

import numpy as np
import onnxruntime
from onnx.reference import ReferenceEvaluator

import classical
import control
import layers
import networks
import plain
import quantised
import transformers
from cases import Case, Draws

MODULES = (plain, layers, quantised, transformers, classical, control, networks)


def answers_to(case: Case) -> dict[str, Any]:
    names = [output.name for output in case.model.graph.output]
    if case.asks_onnx:
        return dict(zip(names, ReferenceEvaluator(case.model).run(names, case.inputs), strict=True))
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    session = onnxruntime.InferenceSession((case.twin or case.model).SerializeToString(), options)
    return dict(zip(names, session.run(names, case.inputs), strict=True))


def packed(arrays: dict[str, Any]) -> bytes:
    """As an .npz file, without the dates that would make each run's differ."""
    result = io.BytesIO()
    with zipfile.ZipFile(result, "w") as archive:
        for name, array in arrays.items():
            with archive.open(zipfile.ZipInfo(name + ".npy"), "w") as member:
                np.save(member, array)
    return result.getvalue()


def main() -> None:
    onnxruntime.set_default_logger_severity(4)
    counts: Counter[str] = Counter()
    families = [family for module in MODULES for family in module.FAMILIES]
    with zipfile.ZipFile(sys.argv[1], "w") as archive:
        for case in (
            case for seed in sys.argv[2:] or ["0"] for family in families for case in family(Draws(int(seed)))
        ):
            try:
                answers = answers_to(case)
            except Exception as error:  # ONNX Runtime's errors share no base class
                print(f"ONNX Runtime refuses a {case.name}: {str(error)[-150:]}", file=sys.stderr)
                continue
            counts[case.name] += 1
            for ending, data in (("onnx", case.model.SerializeToString()), ("npz", packed(case.inputs | answers))):
                archive.writestr(
                    zipfile.ZipInfo(f"{case.name}-{counts[case.name]}.{ending}"), data, zipfile.ZIP_DEFLATED
                )
    print(f"{counts.total()} cases")


if __name__ == "__main__":
    main()

"""write_cases.py OUT.tar.xz NODE_MODULES [--all]: the models of models.py as each library saves them, with its answers.

Without --all, the models take turns at being an .h5 and a .keras file.
"""

import json
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path
from typing import Any

import keras
import numpy as np
import tf_keras

from models import Models


def inputs_for(model: Any, random: np.random.Generator) -> list[Any]:
    """A batch of two. The first token is never 0, and so never masked."""
    arrays: list[Any] = []
    for tensor in model.inputs:
        shape = [2, *(size or 6 for size in tensor.shape[1:])]
        if "int" in str(tensor.dtype):
            arrays.append(np.maximum(random.integers(0, 3, shape), np.arange(6) == 0).astype("int32"))
        else:
            arrays.append(random.uniform(-2, 2, shape).astype("float32"))
    return arrays


def randomise(model: Any, random: np.random.Generator) -> None:
    for weight in model.weights:
        if "float" in str(weight.dtype):
            weight.assign(
                random.uniform(0.1 if "variance" in weight.name else -0.7, 0.7, weight.shape).astype("float32")
            )
    for layer in model.layers:
        if hasattr(layer, "adapt"):
            layer.finalize_state()  # as loading does


def save_arrays(model: Path, inputs: list[Any], outputs: Any) -> None:
    outputs = outputs if isinstance(outputs, list | tuple) else [outputs]
    arrays = {f"in{i}": array for i, array in enumerate(inputs)}
    arrays |= {f"out{i}": np.asarray(array, "float32") for i, array in enumerate(outputs)}
    np.savez(f"{model}.npz", **arrays)


def write_python_cases(library: Any, folder: Path) -> dict[str, Any]:
    """Gives each model's description and inputs."""
    jobs = {}
    for number, (name, build) in enumerate(Models(library)):
        random = np.random.default_rng(number)
        try:
            model = build()
            randomise(model, random)
            inputs = inputs_for(model, random)
            outputs = model(inputs if len(inputs) > 1 else inputs[0], training=False)
            for ending in (".h5", ".keras") if "--all" in sys.argv else [(".h5", ".keras")[number % 2]]:
                path = folder / f"{library.__name__}-{name}{ending}"
                model.save(path)
                save_arrays(path, inputs, outputs)
        except Exception as error:  # Keras has errors of every class
            print(f"{library.__name__} refuses {name}: {str(error)[:100]!r}", file=sys.stderr)
            continue
        jobs[name] = {"model": json.loads(model.to_json()), "inputs": [[x.tolist(), str(x.dtype)] for x in inputs]}
    return jobs


def write_tfjs_cases(jobs: dict[str, Any], folder: Path) -> None:
    # TF.js cannot load the first once it has saved it, and its cpu kernel gets the second wrong.
    jobs = {
        name: job for name, job in jobs.items() if not name.startswith(("layer_as_activation", "BatchNormalization"))
    }
    script = Path(__file__).with_name("save_in_tfjs.js")
    done = subprocess.run(
        ["node", script, sys.argv[2], folder], input=json.dumps(jobs), stdout=subprocess.PIPE, text=True, check=True
    )
    for name, outputs in json.loads(done.stdout).items():
        save_arrays(folder / f"tfjs-{name}.json", [np.array(*given) for given in jobs[name]["inputs"]], outputs)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, tarfile.open(sys.argv[1], "w:xz") as archive:
        folder = Path(scratch)
        write_python_cases(keras, folder)
        write_tfjs_cases(write_python_cases(tf_keras, folder), folder)
        for path in sorted(folder.iterdir()):
            member = tarfile.TarInfo(path.name)
            member.size = path.stat().st_size
            with path.open("rb") as content:
                archive.addfile(member, content)


if __name__ == "__main__":
    main()

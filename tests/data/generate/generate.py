"""Writes tests/data/the generated folders of tests/data, with the answers of the real TensorFlow and TFLite."""

import argparse
import warnings
from pathlib import Path

import loops
import tensorflow_ops
import tflite_ops
import trained_models
import values

DATA = Path(__file__).resolve().parent.parent


def main() -> None:
    known = [*tensorflow_ops.FAMILIES, *tflite_ops.MODELS, "trained", "loops"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fixtures", nargs="*", metavar="FIXTURE", help=f"any of {', '.join(known)}; all by default")
    names = parser.parse_args().fixtures or known
    if unknown := sorted(set(names) - set(known)):
        parser.error(f"there is no fixture called {', '.join(unknown)}; --help lists them")

    warnings.filterwarnings("ignore", module="tensorflow")  # its notices about later releases
    for name in names:
        print(name, flush=True)
        values.reseed(name)
        if name in tensorflow_ops.FAMILIES:
            tensorflow_ops.write(name, DATA / "ops")
        elif name == "trained":
            trained_models.write(DATA / "tensorflow_files")
        elif name == "loops":
            loops.write(DATA / "loops")
        else:
            tflite_ops.write(name, DATA / "tflite_ops")


if __name__ == "__main__":
    main()

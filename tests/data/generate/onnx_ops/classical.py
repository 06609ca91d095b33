"""The ops of ai.onnx.ml."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from onnx import numpy_helper

from cases import Case, Draws, case, graph_case, longs, node

TESTS = ("BRANCH_LEQ", "BRANCH_LT", "BRANCH_GTE", "BRANCH_GT")


def forest(d: Draws, votes: str, targets: list[int], low: float) -> dict[str, Any]:
    """Three trees, each of a root, one more split and three leaves."""
    leaves = [(tree, leaf, target) for tree in range(3) for leaf in (2, 3, 4) for target in targets]
    return {
        "nodes_treeids": [tree for tree in range(3) for _ in range(5)],
        "nodes_nodeids": [0, 1, 2, 3, 4] * 3,
        "nodes_modes": [d.pick(*TESTS), d.pick(*TESTS), "LEAF", "LEAF", "LEAF"] * 3,
        "nodes_truenodeids": [1, 3, 0, 0, 0] * 3,
        "nodes_falsenodeids": [2, 4, 0, 0, 0] * 3,
        "nodes_featureids": d.numbers(15, 0, 2),
        "nodes_values": d.floats(15, low=-0.5, high=0.5).tolist(),
        "nodes_missing_value_tracks_true": d.numbers(15, 0, 1),
        f"{votes}_treeids": [leaf[0] for leaf in leaves],
        f"{votes}_nodeids": [leaf[1] for leaf in leaves],
        f"{votes}_ids": [leaf[2] for leaf in leaves],
        f"{votes}_weights": d.floats(len(leaves), low=low, high=0.33).tolist(),
    }


def trees(d: Draws) -> Iterator[Case]:
    x = d.floats(6, 3)
    x[0, 0] = x[1, 1] = np.nan
    how = d.pick("SUM", "AVERAGE", "MIN", "MAX")
    settings = forest(d, "target", [0, 1], -0.3)
    yield case("ml.TreeEnsembleRegressor", x, n_targets=2, aggregate_function=how, base_values=[0.5, 1.0], **settings)
    # As random forests, boosted trees and classifiers of many classes are converted.
    kinds = [([0], 0.0, "NONE"), ([0], -0.3, "LOGISTIC"), ([0], -0.3, "NONE"), ([0, 1], 0.0, "NONE")]
    for classes, low, transform in [*kinds, ([0, 1, 2], -0.3, d.pick("SOFTMAX", "SOFTMAX_ZERO", "LOGISTIC"))]:
        base = d.pick(None, d.floats(len(classes), low=0, high=0.2).tolist()) if low < 0 else None
        labels = [10, 20, 30] if len(classes) > 2 else [0, 1]
        settings = forest(d, "class", classes, low) | {"post_transform": transform, "base_values": base}
        result = case("ml.TreeEnsembleClassifier", x, outputs=2, classlabels_int64s=labels, **settings)
        yield result.as_onnx_has_it(low == 0)  # it takes two classes' probabilities for margins
    links = {
        "truenodeids": [1, 0],
        "trueleafs": [0, 1],
        "falsenodeids": [1, 2],
        "falseleafs": [1, 1],
        "featureids": [0, 2],
    }
    tensors = {"nodes_splits": d.floats(2), "nodes_modes": np.array([0, 3], "uint8"), "leaf_weights": d.floats(3)}
    settings = {f"nodes_{name}": value for name, value in links.items()}
    settings |= {name: numpy_helper.from_array(value) for name, value in tensors.items()}
    yield case("ml.TreeEnsemble", x, n_targets=2, tree_roots=[0], leaf_targetids=[0, 1, 0], opset=22, **settings)


def linear(d: Draws) -> Iterator[Case]:
    x = d.floats(4, 3)
    for rows, labels in ((1, [0, 1]), (2, [3, 7]), (3, [3, 7, 9])):
        settings = {"coefficients": d.floats(3 * rows).tolist(), "intercepts": d.floats(rows).tolist()}
        transform = d.pick("NONE", "LOGISTIC", "SOFTMAX")
        yield case("ml.LinearClassifier", x, outputs=2, classlabels_ints=labels, post_transform=transform, **settings)
    weights = d.floats(6, low=-0.1, high=0.1).tolist()
    for transform in ("NONE", "PROBIT"):
        yield case(
            "ml.LinearRegressor", x, targets=2, coefficients=weights, intercepts=[0.5, 0.4], post_transform=transform
        )


def features(d: Draws) -> Iterator[Case]:
    x, codes = d.floats(4, 3), d.ints(4, 1, high=4)
    yield case("ml.Scaler", x, offset=[0.1, 0.2, 0.3], scale=[2.0, 3.0, 4.0])
    yield from (case("ml.Normalizer", x, norm=norm) for norm in ("MAX", "L1", "L2"))
    yield case("ml.Binarizer", x, threshold=0.2)
    gaps = np.where(x > 0, x, np.float32("nan"))
    yield case("ml.Imputer", gaps, imputed_value_floats=[1.0, 2.0, 3.0], replaced_value_float=float("nan"))
    yield case("ml.OneHotEncoder", codes, cats_int64s=[3, 1, 0])
    yield case("ml.LabelEncoder", codes, keys_int64s=[1, 3], values_floats=[0.5, 2.0], default_float=-4.0)
    yield case("ml.FeatureVectorizer", x, d.floats(4, 1), inputdimensions=[2, 2])
    yield case("ml.ArrayFeatureExtractor", x, longs(2, 0))
    there_and_back = [
        node("ml.CategoryMapper", "x", "words", cats_int64s=[0, 1, 2], cats_strings=["a", "b", "c"]),
        node("ml.CategoryMapper", "words", "y", cats_int64s=[7, 8], cats_strings=["c", "a"]),
    ]
    yield graph_case("CategoryMapper", there_and_back, "y", x=codes)


FAMILIES = [trees, linear, features]

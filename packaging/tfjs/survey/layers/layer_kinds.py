"""The layers that are surveyed, with the options that decide what TF.js does.

An option is given as words, of which the first stands for an option that is left out. A number is "0", "1" or "n" for
any other. core/frameworks/tfjs/targets/layers/layer_words.cpp finds the same words for a node.
"""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

Words = dict[str, str]


class Kind(NamedTuple):
    options: dict[str, str]  # every combination of these words is tried
    sizes: str = ""  # options that are drawn at random, since only the kernels see them


BOTH, BIAS, RANKS = "false true", "true false", "2 3 4 5"
FORMATS, PADDINGS, WRITERS = "channels_last channels_first", "valid same", "keras tfjs"
ACTIVATIONS = (
    "linear relu relu6 elu selu sigmoid hard_sigmoid tanh softplus softsign softmax log_softmax swish mish gelu"
)
# "other" is tried with tanh. Any activation that is not fused is then judged as a layer of its own.
FUSED = "linear relu elu other"
# A row of this kind tells whether a mask gets through a layer.
MASK_THROUGH = "MaskThrough"
MASK_KEEPERS = (
    "Dense Activation ReLU LeakyReLU ELU Dropout SpatialDropout1D GaussianNoise BatchNormalization LayerNormalization "
    "LSTM GRU SimpleRNN Bidirectional TimeDistributed"
)
# What changes nothing outside training.
IGNORED = (
    "batch_input_shape dropout implementation input_length momentum noise_shape operands recurrent_dropout "
    "unit_forget_bias unroll"
)


def convolutions() -> dict[str, Kind]:
    window = {"padding": PADDINGS, "strides": "1 n", "dilation_rate": "1 n", "use_bias": BIAS, "groups": "1"}
    plain, picture = window | {"activation": "other"}, {"rank": "4", "data_format": FORMATS}
    last = {"data_format": "channels_last"}
    sizes = "filters kernel_size"
    return {
        "Conv1D": Kind(plain | last | {"rank": "3", "padding": "valid same causal"}, sizes),
        "Conv2D": Kind(window | picture | {"activation": FUSED, "groups": "1 n"}, sizes),
        "Conv3D": Kind(plain | last | {"rank": "5", "dilation_rate": "1"}, sizes),
        "Conv2DTranspose": Kind(plain | picture | last | {"output_padding": "none 0 n"}, sizes),
        "Conv3DTranspose": Kind(plain | last | {"rank": "5", "dilation_rate": "1", "output_padding": "none"}, sizes),
        "DepthwiseConv2D": Kind(plain | picture | {"depth_multiplier": "1 n"}, "kernel_size"),
        "SeparableConv2D": Kind(plain | picture | last | {"depth_multiplier": "1 n"}, sizes),
    }


def pools() -> dict[str, Kind]:
    kinds = {}
    for way, axes in itertools.product(("Max", "Average"), (1, 2, 3)):
        layout = {"rank": str(axes + 2), "data_format": FORMATS}
        kinds[f"{way}Pooling{axes}D"] = Kind(layout | {"padding": PADDINGS, "strides": "n 1"}, "pool_size")
        if axes < 3:
            mask = {"mask": BOTH} if (way, axes) == ("Average", 1) else {}
            kinds[f"Global{way}Pooling{axes}D"] = Kind(layout | mask | {"keepdims": BOTH})
    return kinds


def recurrent() -> dict[str, Kind]:
    sequence = {"rank": "3", "mask": BOTH, "return_sequences": BOTH, "return_state": BOTH}
    cell = sequence | {"inputs": "1 n", "go_backwards": BOTH, "use_bias": BIAS, "activation": "other"}
    gated = cell | {"recurrent_activation": "other"}
    return {
        "SimpleRNN": Kind(cell, "units"),
        "LSTM": Kind(gated, "units"),
        "GRU": Kind(gated | {"reset_after": BOTH}, "units"),
        "Bidirectional": Kind(sequence | {"merge_mode": "none concat sum mul ave", "writer": WRITERS}),
        "TimeDistributed": Kind({"rank": "3 4 5"}),
        MASK_THROUGH: Kind({"layer": MASK_KEEPERS}),
    }


def merges() -> dict[str, Kind]:
    several = {"rank": RANKS, "inputs": "n", "mask": BOTH}
    kinds = {name: Kind(several | {"broadcast": BOTH}) for name in ("Add", "Multiply", "Average", "Maximum", "Minimum")}
    return kinds | {
        "Concatenate": Kind(several | {"axis": "last inner"}),
        "Dot": Kind({"rank": "2 3", "inputs": "n", "axes": "last inner last,last inner,inner", "normalize": BOTH}),
    }


def movements() -> dict[str, Kind]:
    picture = {"rank": "4", "data_format": FORMATS}
    ways = {"interpolation": "nearest bilinear"}
    return {
        "Flatten": Kind({"rank": RANKS, "data_format": FORMATS}),
        "Reshape": Kind({"rank": RANKS}, "target_shape"),
        "Permute": Kind({"rank": "3 4 5"}, "dims"),
        "RepeatVector": Kind({"rank": "2"}, "n"),
        "ZeroPadding2D": Kind(picture, "padding"),
        "Cropping2D": Kind(picture, "cropping"),
        "UpSampling2D": Kind(picture | ways | {"writer": WRITERS}, "size"),
        "Resizing": Kind({"rank": "4", "interpolation": "bilinear nearest", "writer": WRITERS}, "height width"),
        "Embedding": Kind({"rank": "2 3", "type": "float32 int32", "mask_zero": BOTH}, "input_dim output_dim"),
        "Masking": Kind({"rank": "3"}, "mask_value"),
    }


def elementwise() -> dict[str, Kind]:
    ranks = {"rank": RANKS}
    norm = ranks | {"axis": "last inner", "center": BIAS, "scale": BIAS}
    return {
        "Dense": Kind(ranks | {"activation": FUSED, "use_bias": BIAS}, "units"),
        "Activation": Kind(ranks | {"activation": ACTIVATIONS}),
        "ReLU": Kind(ranks | {"max_value": "none n", "negative_slope": "0 n", "threshold": "0 n"}),
        "LeakyReLU": Kind(ranks, "alpha"),
        "PReLU": Kind(ranks, "shared_axes"),
        "ELU": Kind(ranks | {"alpha": "1 n"}),
        "ThresholdedReLU": Kind(ranks, "theta"),
        "Softmax": Kind(ranks | {"axis": "last inner"}),
        "BatchNormalization": Kind(norm, "epsilon"),
        "LayerNormalization": Kind(norm | {"axis": "last inner inner,last"}, "epsilon"),
        "Rescaling": Kind(ranks | {"type": "float32 int32"}, "scale offset"),
        "GaussianNoise": Kind(ranks, "stddev"),
        "SpatialDropout1D": Kind({"rank": "3"}, "rate"),
    } | {name: Kind(ranks, "rate") for name in ("Dropout", "GaussianDropout", "AlphaDropout")}


KINDS = convolutions() | pools() | recurrent() | merges() | movements() | elementwise()


def is_possible(words: Words) -> bool:
    if words.get("strides") == words.get("dilation_rate") == "n":
        return False
    if words.get("mask") == "true" and (words["rank"] != "3" or words.get("data_format") == "channels_first"):
        return False
    if words.get("groups") == "n" and (words["dilation_rate"] == "n" or words["data_format"] == "channels_first"):
        return False
    is_rare = words.get("inputs") == "n" or "true" in (words.get("go_backwards"), words.get("return_state"))
    if is_rare and words.get("use_bias") == "false":
        return False
    return not ("inner" in words.get("axis", words.get("axes", "")) and words["rank"] == "2")


def rows_of(name: str) -> Iterator[Words]:
    options = KINDS[name].options
    combinations = itertools.product(*(words.split() for words in options.values()))
    return filter(is_possible, (dict(zip(options, words, strict=True)) for words in combinations))

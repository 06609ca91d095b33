"""Builds a Keras 2 model for a row of layer_kinds.py, with sizes drawn at random, and asks Keras for its answer."""

import base64
import json
from random import Random
from typing import Any

import numpy as np
import tensorflow as tf
import tf_keras as keras
from layer_kinds import KINDS, MASK_THROUGH, Words

PROBE = "probe"
TOKENS = 5
NOT_OPTIONS = ("rank", "inputs", "mask", "type", "broadcast", "writer")
FIXED_WORDS = {"true": True, "false": False, "none": None, "other": "tanh", "0": 0, "1": 1}


class Builder:
    def __init__(self, random: Random) -> None:
        self.random = random
        self.inputs: list[Any] = []

    def shape(self, rank: int) -> list[int]:
        return [*(self.random.randint(5, 8) for _ in range(rank - 2)), self.random.choice((2, 4, 6))]

    def input(self, shape: list[int], words: Words) -> Any:
        if words.get("mask") != "true":
            self.inputs.append(keras.Input(shape, dtype=words.get("type", "float32")))
            return self.inputs[-1]
        return keras.layers.Embedding(TOKENS, shape[-1], mask_zero=True)(self.input(shape[:-1], {"type": "int32"}))

    def size(self, option: str, shape: list[int]) -> Any:
        random, axes = self.random, range(1, len(shape) + 1)
        if option in ("kernel_size", "pool_size", "size"):
            return [random.randint(2, 3) for _ in shape[1:]]
        if option in ("padding", "cropping"):
            return [[random.randint(0, 1), 1], [1, 0]] if shape[-1] > 2 else [[1, 0], [0, 1]]
        if option in ("alpha", "theta", "rate", "stddev", "epsilon", "scale", "offset", "mask_value"):
            return round(random.uniform(0.1, 0.9), 2)
        special = {
            "target_shape": [-1, shape[0]],
            "dims": random.sample(axes, len(axes)),
            "shared_axes": random.choice((None, list(axes[:-1]) or None)),
            "input_dim": TOKENS,
            "filters": random.choice((2, 4, 6)),
        }
        return special.get(option, random.randint(2, 6))

    def value(self, option: str, word: str, rank: int) -> Any:
        if option in ("axis", "axes"):
            axes = [rank - 1 if part == "last" else self.random.randint(1, rank - 2) for part in word.split(",")]
            return axes if len(axes) > 1 else axes[0]
        if word != "n":
            return FIXED_WORDS.get(word, word)
        whole = {"strides": self.random.randint(2, 3), "dilation_rate": 2, "groups": 2, "depth_multiplier": 2}
        return (whole | {"output_padding": 1}).get(option, round(self.random.uniform(0.2, 0.8), 2))

    def layer(self, name: str, words: Words, shape: list[int], title: str | None = None) -> Any:
        options = {key: self.value(key, word, len(shape) + 1) for key, word in words.items() if key not in NOT_OPTIONS}
        options |= {option: self.size(option, shape) for option in KINDS[name].sizes.split()}
        if name == "TimeDistributed":
            return keras.layers.TimeDistributed(keras.layers.Dense(3), name=title)
        if name != "Bidirectional":
            if options.get("activation") == "relu6":
                options["activation"] = tf.nn.relu6
            return getattr(keras.layers, name)(name=title, **options)
        mode = options.pop("merge_mode", "concat")
        layer = keras.layers.Bidirectional(keras.layers.SimpleRNN(3, **options), merge_mode=mode, name=title)
        if words.get("writer") == "tfjs":
            layer.forward_layer.zero_output_for_mask = layer.backward_layer.zero_output_for_mask = False
        return layer

    def through(self, name: str) -> Any:
        is_recurrent = "return_sequences" in KINDS[name].options
        words = {"return_sequences": "true"} if is_recurrent else {}
        words |= {"Activation": {"activation": "tanh"}, "GRU": {"reset_after": "false"}}.get(name, {})
        shape = self.shape(3)
        return keras.layers.SimpleRNN(2)(self.layer(name, words, shape, PROBE)(self.input(shape, {"mask": "true"})))

    def call(self, name: str, words: Words) -> Any:
        if name == MASK_THROUGH:
            return self.through(words["layer"])
        shape = self.shape(int(words["rank"]))
        if words.get("data_format") == "channels_first":
            shape = [shape[-1], *shape[:-1]]
        layer, first = self.layer(name, words, shape, PROBE), self.input(shape, words)
        if words.get("inputs") != "n":
            return layer(first)
        if "return_state" in words:
            return layer(first, initial_state=[self.input([layer.units], {}) for _ in layer.states])
        other = [1] * (len(shape) - 1) + shape[-1:] if len(shape) > 1 else [1]
        return layer([first, self.input(other if words.get("broadcast") == "true" else shape, words)])


def in_last_format(layer: Any) -> None:
    """TensorFlow has few kernels for channels_first on a CPU, so the layer is run between two transposes."""
    twin = type(layer).from_config(layer.get_config() | {"data_format": "channels_last"})
    rank = len(layer.input_shape)
    twin.build([None, *layer.input_shape[2:], layer.input_shape[1]])
    twin.set_weights(layer.get_weights())
    inward, outward = [0, *range(2, rank), 1], [0, rank - 1, *range(1, rank - 1)]
    layer.call = lambda x: tf.transpose(twin(tf.transpose(x, inward)), outward)


def resize_as_tfjs(layer: Any) -> None:
    """In a model that TF.js wrote, its own way to resize is the right one."""
    is_first = getattr(layer, "data_format", "") == "channels_first"
    size = layer.output_shape[2:] if is_first else layer.output_shape[1:3]

    def call(x: Any) -> Any:
        x = tf.transpose(x, [0, 2, 3, 1]) if is_first else x
        y = tf.compat.v1.image.resize(x, size, layer.interpolation, align_corners=hasattr(layer, "height"))
        return tf.transpose(y, [0, 3, 1, 2]) if is_first else y

    layer.call = call


def description_of(model: Any, activation: str | None) -> dict[str, Any]:
    description: dict[str, Any] = json.loads(model.to_json())
    for layer in description["config"]["layers"]:
        # That TF.js refuses these is a fact about the description, which would hide all others.
        if layer["class_name"] == "SeparableConv2D":
            del layer["config"]["kernel_initializer"]
        if layer["name"] == PROBE and activation:
            layer["config"]["activation"] = activation
    return description


def packed(array: Any) -> dict[str, Any]:
    array = np.asarray(array)
    return {"shape": array.shape, "dtype": str(array.dtype), "values": array.ravel().tolist()}


def case_of(builder: Builder, outputs: Any, name: str, words: Words) -> dict[str, Any]:
    """`name` and `words` are those of the layer that is called PROBE."""
    model = keras.Model(builder.inputs, outputs)
    random = np.random.default_rng(builder.random.getrandbits(32))
    weights = [
        random.uniform(0.1 if "variance" in one.name else -0.7, 0.7, one.shape).astype("f4") for one in model.weights
    ]
    for weight, values in zip(model.weights, weights, strict=True):
        weight.assign(values)
    topology = description_of(model, words["activation"] if name == "Activation" else None)
    for layer in model.layers:
        is_window = hasattr(layer, "strides")
        if is_window and layer.data_format == "channels_first":
            in_last_format(layer)
    if words.get("writer") == "tfjs" and name != "Bidirectional":
        resize_as_tfjs(model.get_layer(PROBE))
    inputs = []
    for tensor in model.inputs:
        shape = [2, *tensor.shape[1:]]
        are_tokens = tensor.dtype.is_integer or name == "Embedding"
        values = random.integers(0, TOKENS, shape) if are_tokens else random.uniform(-2, 2, shape)
        if are_tokens and shape[1] > 2:
            values[:, 0], values[:, 1], values[0, -1] = 1, 0, 0
        inputs.append(values.astype(tensor.dtype.name))
    return {
        "modelTopology": {
            "keras_version": "tfjs-layers" if words.get("writer") == "tfjs" else "2.19.0",
            "model_config": topology,
        },
        "weightSpecs": [{"name": one.name[:-2], "shape": list(one.shape), "dtype": "float32"} for one in model.weights],
        "weights": base64.b64encode(b"".join(values.tobytes() for values in weights)).decode(),
        "inputs": [packed(values) for values in inputs],
        "expected": [packed(output) for output in tf.nest.flatten(model(inputs, training=False))],
    }


def draw_case(name: str, words: Words, random: Random, later: list[tuple[str, Words]]) -> dict[str, Any] | None:
    """The layer, and then those of `later` that fit. None where Keras refuses the options."""
    keras.backend.clear_session()
    builder = Builder(random)
    try:
        outputs = tf.nest.flatten(builder.call(name, words))
        for other, its_words in later:
            shape = list(outputs[0].shape[1:])
            is_plain = all(its_words.get(key) in (None, "1", "false", "float32", "keras") for key in NOT_OPTIONS[1:])
            if is_plain and other != "Embedding" and its_words.get("rank") == str(len(shape) + 1) and min(shape) > 1:
                outputs[:1] = tf.nest.flatten(builder.layer(other, its_words, shape)(outputs[0]))
        return case_of(builder, outputs, name, words)
    except (ValueError, TypeError, tf.errors.OpError):
        return None

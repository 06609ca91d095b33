"""Models that today's converter writes: many ops side by side, for each type, rank and way to quantise."""

import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf

UNARY = (
    "abs ceil cos exp floor log negative round rsqrt sigmoid sign sin sqrt square tanh logical_not softmax log_softmax "
    "softplus cumsum"
)
ACTIVATIONS = "elu gelu leaky_relu relu relu6"
BINARY = (
    "add equal floordiv floormod greater greater_equal less less_equal logical_and logical_or maximum minimum "
    "multiply not_equal pow squared_difference subtract"
)
REDUCTIONS = "argmax argmin reduce_all reduce_any reduce_max reduce_mean reduce_min reduce_prod reduce_sum"
CASTS = (tf.float32, tf.int32, tf.int64, tf.uint8, tf.int8, tf.int16, tf.bool)
QUANTISATIONS = ("float16", "dynamic", "dynamic-per-tensor", "int8", "int8-per-tensor", "int16")

Ops = Iterator[Callable[..., Any]]


def arithmetic(x: Any, y: Any, row: Any) -> Ops:
    for name in UNARY.split():
        yield lambda name=name: getattr(tf.math, name)(x)
    for name in ACTIVATIONS.split():
        yield lambda name=name: getattr(tf.nn, name)(x)
    for op in [*(getattr(tf.math, name) for name in BINARY.split()), tf.realdiv]:
        for other in (y, row):
            yield lambda op=op, other=other: op(x, other)
    for name in REDUCTIONS.split():
        for axis in (0, -1):
            yield lambda name=name, axis=axis: getattr(tf.math, name)(x, axis)
        for axes, keeps in (([1, 2], False), ([1], True), (None, False)):
            yield lambda name=name, axes=axes, keeps=keeps: getattr(tf.math, name)(x, axes, keeps)
    # The operands are swapped, so that the converter does not share these with the plain ops.
    for op in (tf.add, tf.subtract, tf.multiply, tf.realdiv):
        yield lambda op=op: tf.nn.relu6(op(y, tf.reverse(x, [-1])))
    yield lambda: x * tf.nn.relu6(x + 3) * (1 / 6)
    yield lambda: tf.clip_by_value(y, -1, 1)
    yield lambda: tf.atan2(x, y)
    yield lambda: tf.math.l2_normalize(y, -1)
    yield lambda: tf.add_n([x, y, x])
    yield lambda: tf.matmul(x, y, transpose_b=True)


def movement(x: Any, y: Any, row: Any) -> Ops:
    rank = len(x.shape)
    spatial = 1 if rank == 3 else 2
    for dtype in CASTS:
        yield lambda dtype=dtype: tf.cast(x, dtype)
    for mode in ("CONSTANT", "REFLECT", "SYMMETRIC"):
        yield lambda mode=mode: tf.pad(x, [[0, 0]] * (rank - 1) + [[1, 1]], mode)
    for dtype in (tf.int32, tf.int64):
        yield lambda dtype=dtype: tf.gather(x, tf.constant([1, 0, 1], dtype), axis=-1)
        yield lambda dtype=dtype: tf.gather_nd(x, tf.constant([[0], [0]], dtype))
        yield lambda dtype=dtype: tf.tile(x, tf.constant([2] * rank, dtype))
    yield from (
        lambda: tf.pad(x, [[1, 0]] * rank, constant_values=tf.ones([], x.dtype)),
        lambda: tf.concat([x, y], -1),
        lambda: tf.stack([row, row + row]),
        lambda: tf.stack([x, y]),
        lambda: tf.unstack(x, axis=-1),
        lambda: tf.split(x, 2, -1),
        lambda: tf.split(x, [1, -1], -1),
        lambda: tf.reshape(x, [2, -1]),
        lambda: tf.transpose(x),
        lambda: tf.reverse(x, [rank - 1]),
        lambda: tf.slice(x, [0] * (rank - 1) + [1], [-1] * rank),
        lambda: x[..., ::2],
        lambda: x[..., 1],
        lambda: x[..., -3:-1],
        lambda: x[::-1, None],
        lambda: tf.concat([y, x], 0),
        lambda: tf.stack([y, x], -1),
        lambda: tf.unstack(y),
        lambda: tf.split(y, 2, rank - 1),
        lambda: tf.split(y, [3, 5], rank - 1),
        lambda: tf.gather(y, 0),
        lambda: tf.tile(tf.expand_dims(y, 1), [1, 2] + [1] * (rank - 1)),
        lambda: tf.where(x > y, x, y),
        lambda: tf.where(x > y, x, row),
        lambda: tf.broadcast_to(row, x.shape),
        lambda: tf.math.top_k(x, 2),
        lambda: tf.one_hot(x, 3),
        lambda: tf.nn.space_to_depth(x, 2),
        lambda: tf.nn.depth_to_space(x, 2),
        lambda: tf.space_to_batch(x, [2] * spatial, [[0, 0]] * spatial),
        lambda: tf.batch_to_space(tf.concat([x, y] * spatial, 0), [2] * spatial, [[0, 0]] * spatial),
    )


def unquantisable(x: Any) -> Ops:
    """The converter's calibration stops at these."""
    yield lambda: tf.reverse(x, [0, -1])
    yield lambda: tf.nn.conv2d_transpose(x, np.ones([2, 2, 8, 8], "f4"), x.shape, 1) + 0.1
    for dtype in (tf.int32, tf.int64):
        yield lambda dtype=dtype: tf.shape(tf.where(x), dtype)


def layers(x: Any, random: np.random.Generator) -> Ops:
    def weights(*shape: int) -> Any:
        return tf.constant(random.normal(size=shape), x.dtype)

    depth = x.shape[-1]
    yield lambda: tf.nn.relu(tf.tensordot(x, weights(depth, 160), 1) + weights(160))
    yield lambda: tf.matmul(x, weights(depth, 160))
    yield lambda: tf.nn.relu(tf.matmul(x, weights(depth, 160)))
    if len(x.shape) <= 4:
        # It becomes PRELU only where no other op shares a part of it.
        yield lambda: tf.nn.relu(own := x - 1) + weights(*[1] * (len(x.shape) - 2), depth) * tf.nn.relu(-own)
    yield lambda: tf.nn.conv3d(x, weights(2, 2, 2, depth, 4), [1] * 5, "SAME")
    if len(x.shape) != 4:
        return
    for rate in (1, 2):
        yield lambda rate=rate: tf.nn.conv2d(x, weights(3, 3, depth, 16), 1, "SAME", dilations=rate) + weights(16)
        yield lambda rate=rate: tf.nn.depthwise_conv2d(x, weights(3, 3, depth, 16), [1] * 4, "SAME", None, [rate] * 2)
    yield lambda: tf.nn.conv2d(x, weights(3, 3, depth // 2, 32), 2, "VALID")
    for strides in ([1, 2, 2, 1], [1, 2, 1, 1]):
        yield lambda strides=strides: tf.nn.relu6(tf.nn.conv2d(x, weights(3, 2, depth, 32), strides, "SAME"))
    for multiplier in (1, 16):
        yield lambda n=multiplier: tf.nn.relu(tf.nn.depthwise_conv2d(x, weights(3, 3, depth, n), [1, 2, 2, 1], "SAME"))
    for finish in (tf.identity, lambda y: y + weights(16), lambda y: tf.nn.relu(y + weights(16))):
        size = [x.shape[0], 2 * x.shape[1], 2 * x.shape[2], 16]
        yield lambda finish=finish, size=size: finish(tf.nn.conv2d_transpose(x, weights(3, 3, 16, depth), size, 2))
    for resize in (tf.compat.v1.image.resize_bilinear, tf.compat.v1.image.resize_nearest_neighbor):
        for options in ({}, {"align_corners": True}, {"half_pixel_centers": True}):
            yield lambda resize=resize, options=options: resize(x, [7, 9], **options)
    yield lambda: tf.nn.max_pool2d(x, 2, 2, "SAME")
    yield lambda: tf.nn.avg_pool2d(x, 3, 1, "VALID")
    yield lambda: tf.nn.local_response_normalization(x)
    yield lambda: tf.reduce_mean(x, [1, 2], keepdims=True)


def with_computed_shapes(x: Any, y: Any, row: Any, random: np.random.Generator) -> Ops:
    """What Keras writes for a batch of any size."""
    shape, batch = tf.shape(x), tf.shape(y)[0]
    bias = np.float32(random.normal(size=8))
    for finish in (tf.identity, lambda z: z + bias, lambda z: tf.nn.relu(z + bias)):
        weights = np.float32(random.normal(size=[4, 4, 8, 8]))
        yield lambda finish=finish, weights=weights: finish(tf.nn.conv2d_transpose(x, weights, shape, 1))
    yield from (
        lambda: tf.reshape(x, [batch, -1]),
        lambda: tf.reshape(shape, [batch, -1]),
        lambda: tf.reshape(x, [tf.reduce_prod(tf.gather(shape, [0, 1])), -1]),
        lambda: tf.fill([batch, 3], row[0]),
        lambda: tf.zeros([batch, 3], tf.int32),
        lambda: tf.range(shape[0]),
        lambda: tf.tile(x, tf.concat([[batch], tf.ones_like(shape[1:])], 0)),
        lambda: tf.broadcast_to(row, shape),
        lambda: tf.slice(x, tf.minimum(shape, 0), shape),
        lambda: x[:batch],
        lambda: x[batch - 1],
        lambda: shape[batch],
        lambda: tf.expand_dims(x, 1),
        lambda: tf.expand_dims(y, -1),
        lambda: tf.squeeze(tf.reduce_max(x, 1, keepdims=True), [1]),
        lambda: tf.gather(row, tf.minimum(shape, 0)),
        lambda: tf.gather(tf.constant(np.arange(2048.0).reshape(16, -1), x.dtype), [shape]),
        lambda: tf.gather_nd(x, [tf.minimum(shape, 0)]),
        lambda: tf.pad(x, tf.stack([tf.minimum(shape, 0), shape], 1)),
        lambda: tf.gather(x, tf.minimum(tf.shape(x, tf.int64), 0)),
        lambda: tf.gather(y, tf.minimum(shape, 0), axis=1),
        lambda: tf.gather_nd(x, [tf.minimum(tf.shape(x, tf.int64), 0)]),
        lambda: tf.compat.v1.image.resize_bilinear(x, shape[1:3] + batch),
        lambda: tf.compat.v1.image.resize_nearest_neighbor(x, shape[1:3] + batch),
    )


def quantise(converter: Any, how: str, shapes: list[list[int]], random: np.random.Generator) -> None:
    converter.optimizations = [tf.lite.Optimize.DEFAULT]
    converter._experimental_disable_per_channel = how.endswith("per-tensor")
    if how == "float16":
        converter.target_spec.supported_types = [tf.float16]
    if how.startswith("int"):
        converter.representative_dataset = lambda: [[np.float32(random.uniform(0.1, 2, shape)) for shape in shapes]]
    if how == "int16":
        converter.target_spec.supported_ops.add(
            tf.lite.OpsSet.EXPERIMENTAL_TFLITE_BUILTINS_ACTIVATIONS_INT16_WEIGHTS_INT8
        )


def convert(dtype: Any, rank: int, how: str, is_dynamic: bool, random: np.random.Generator) -> bytes:
    shape = [*[1, *random.choice([4, 6] if rank < 5 else [2, 3], 4).tolist()][: rank - 1], 8]

    def chosen_ops(x: Any, y: Any, row: Any) -> Ops:
        if is_dynamic:
            yield from with_computed_shapes(x, y, row, random)
            return
        yield from layers(x, random)
        if not how.startswith(("float16", "dynamic")):  # those change only the layers
            yield from (*arithmetic(x, y, row), *movement(x, y, row))
        if not how:
            yield from unquantisable(x)

    def all_ops(x: Any, y: Any, row: Any) -> list[Any]:
        results = []
        for op in chosen_ops(x, y, row):
            # TensorFlow refuses an op while tracing where it does not take this type or rank.
            with contextlib.suppress(TypeError, ValueError):
                results.append(op())
        return results

    declared = [None, *shape[1:]] if is_dynamic else shape
    specs = [tf.TensorSpec(each, dtype) for each in (declared, declared, shape[-1:])]
    traced = tf.function(all_ops, autograph=False).get_concrete_function(*specs)
    converter = tf.lite.TFLiteConverter.from_concrete_functions([traced])
    converter.allow_custom_ops = True
    if how:
        quantise(converter, how, [shape, shape, shape[-1:]], random)
    return bytes(converter.convert())


def kinds() -> dict[str, tuple[Any, int, str, bool]]:
    """By name, the first arguments of `convert`."""
    rows = [(dtype, rank, "", False) for dtype in CASTS for rank in (2, 4)]
    rows += [(dtype, 5, "", False) for dtype in (tf.float32, tf.int32, tf.bool)]
    rows += [(tf.float32, rank, "", False) for rank in (1, 3, 6)]
    rows += [(tf.float32, rank, how, False) for how in QUANTISATIONS for rank in (2, 3, 4)]
    rows += [(tf.float32, rank, how, True) for how in ("", "int8", "int16", "dynamic") for rank in (2, 3, 4)]
    return {f"{row[2] or 'plain-' + row[0].name}-rank{row[1]}{'-any-batch' * row[3]}": row for row in rows}


def write_samples(folder: Path, seed: int) -> list[Path]:
    """Keeps those that the folder has."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, arguments in kinds().items():
        if not (path := folder / f"{name}.tflite").exists():
            path.write_bytes(convert(*arguments, np.random.default_rng([seed, *name.encode()])))
    return [folder / f"{name}.tflite" for name in kinds()]

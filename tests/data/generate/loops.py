"""GraphDefs with loops, lists and learning phases. Each leads from x to y; its .npz has an x and TensorFlow's y."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import tensorflow as tf
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

from values import floats

Network = Callable[[tf.Tensor], tf.Tensor]
SHAPE = (4, 3)


def recurrent() -> Network:
    layers = tf.keras.layers
    tf.keras.utils.set_random_seed(1)
    model = tf.keras.Sequential([layers.Bidirectional(layers.LSTM(2, return_sequences=True)), layers.GRU(2)])
    model.build((1, *SHAPE))
    return lambda x: model(x[None])


def nested(x: tf.Tensor) -> tf.Tensor:
    return tf.map_fn(lambda row: tf.scan(lambda total, item: total * 0.5 + item, row), x)


def through_two_loops(x: tf.Tensor) -> tf.Tensor:
    items = tf.TensorArray(tf.float32, 12)
    for row in tf.range(4):
        for column in tf.range(3):
            items = items.write(row * 3 + column, x[row, column] * 2)
    return items.stack()


def growing_in_a_branch(x: tf.Tensor) -> tf.Tensor:
    items = tf.TensorArray(tf.float32, 0, dynamic_size=True)
    count = 0
    for row in tf.range(4):
        if row % 2 == 0:
            items = items.write(count, x[row] * 2)
            count += 1
    return items.stack()


def ending_early(x: tf.Tensor) -> tf.Tensor:
    items = tf.TensorArray(tf.float32, 4, element_shape=[3])
    for row in tf.range(4):
        items = items.write(row, x[row] + 1)
        if row > 0:
            break
    return items.stack()


def called_twice(x: tf.Tensor) -> tf.Tensor:
    squares = tf.function(lambda rows: tf.map_fn(tf.square, rows))
    return squares(x) - squares(x * 2)


def reading_back(x: tf.Tensor) -> tf.Tensor:
    def add(row: tf.Tensor, sums: tf.TensorArray) -> tuple[tf.Tensor, tf.TensorArray]:
        return row + 1, sums.write(row, sums.read(row - 1) + x[row])

    first = tf.TensorArray(tf.float32, 4, clear_after_read=False).write(0, x[0])
    return tf.while_loop(lambda row, _: row < 4, add, (1, first))[1].stack()


def sharing_a_list(x: tf.Tensor) -> tf.Tensor:
    old = new = tf.TensorArray(tf.float32, 4).unstack(x)
    for row in tf.range(4):
        new = new.write(row, old.read(3 - row))
    return new.stack()


def save(path: Path, graph: tf.compat.v1.GraphDef, x: np.ndarray, y: np.ndarray) -> None:
    path.with_suffix(".pb").write_bytes(graph.SerializeToString(deterministic=True))
    np.savez_compressed(path.with_suffix(".npz"), x=x, y=y)


def write_loop(path: Path, network: Network, lower: bool | None = None) -> None:
    """Unless `lower` is None the graph is frozen, and then it says whether loops become Enter and Exit."""
    function = tf.function(lambda x: tf.identity(network(x), "y")).get_concrete_function(tf.TensorSpec(SHAPE, name="x"))
    frozen = function if lower is None else convert_variables_to_constants_v2(function, lower_control_flow=lower)
    x = floats(*SHAPE)
    save(path, frozen.graph.as_graph_def(), x, function(x))


def write_in_session(path: Path, network: Network) -> None:
    with tf.Graph().as_default() as graph, tf.compat.v1.Session() as session:
        x, sample = tf.compat.v1.placeholder(tf.float32, SHAPE, "x"), floats(*SHAPE)
        answer = session.run(tf.identity(network(x), "y"), {x: sample})
        save(path, graph.as_graph_def(), sample, answer)


def write_counting(folder: Path) -> None:
    """A SavedModel that counts its calls in a variable which no output reads."""
    model = tf.Module()
    model.calls = tf.Variable(0)

    def double(x: tf.Tensor) -> tf.Tensor:
        model.calls.assign_add(1)
        return x * 2

    model.double = tf.function(double, input_signature=[tf.TensorSpec(SHAPE)])
    tf.saved_model.save(model, str(folder), signatures=model.double)
    (folder / "fingerprint.pb").unlink()


def write_learning_phase(path: Path) -> None:
    """The phase decides a branch by itself, one inside another branch, and one inside a loop."""
    v1 = tf.compat.v1
    with tf.Graph().as_default() as graph, v1.Session() as session:
        x = v1.placeholder(tf.float32, SHAPE, "x")
        phase = v1.placeholder(tf.bool, None, "phase")

        def dropped(value: tf.Tensor, otherwise: Network) -> tf.Tensor:
            return tf.cond(phase, lambda: tf.nn.dropout(value, 0.5), lambda: otherwise(value))

        first = dropped(x, tf.tanh)
        second = tf.cond(x[0, 0] > 0, lambda: dropped(first, lambda _: tf.ones(SHAPE)) + first, lambda: first * 3)
        _, last = tf.while_loop(
            lambda i, _: i < 3, lambda i, h: (i + 1, dropped(h, lambda h: h * 0.5 + 1)), (0, second)
        )
        sample = floats(*SHAPE)
        answer = session.run(tf.identity(last, "y"), {x: sample, phase: False})
        save(path, graph.as_graph_def(), sample, answer)


def write(folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    write_loop(folder / "recurrent", recurrent(), lower=False)
    write_loop(folder / "lowered", nested, lower=True)
    for network in (nested, through_two_loops, growing_in_a_branch, ending_early, called_twice, sharing_a_list):
        write_loop(folder / network.__name__, network)
    write_counting(folder / "counting")
    tf.compat.v1.disable_control_flow_v2()
    write_learning_phase(folder / "phase_v1")
    write_in_session(folder / "reading_back", reading_back)
    tf.compat.v1.enable_control_flow_v2()
    write_learning_phase(folder / "phase_v2")

"""Whole networks, as PyTorch exports them, in which the passes meet each other."""

from collections.abc import Iterator
from typing import Any

from onnx import NodeProto

from cases import Case, Draws, Weight, graph_case, longs, node, scalar


class Network:
    def __init__(self, draws: Draws) -> None:
        self.draws = draws
        self.nodes: list[NodeProto] = []
        self.weights: dict[str, Weight] = {}

    def add(self, op: str, *operands: str | Weight, **attributes: Any) -> str:
        names = [operand if isinstance(operand, str) else self.store(operand) for operand in operands]
        result = f"t{len(self.nodes)}"
        self.nodes.append(node(op, ",".join(names), result, **attributes))
        return result

    def store(self, weight: Weight) -> str:
        name = f"w{len(self.weights)}"
        self.weights[name] = weight
        return name

    def weight(self, *shape: int, fan_in: int = 4) -> Weight:
        """Scaled so that a layer keeps the size of its values."""
        bound = (3 / fan_in) ** 0.5
        return Weight(self.draws.floats(*shape, low=-bound, high=bound))

    def conv(self, x: str, inputs: int, outputs: int, size: int = 1, stride: int = 1, groups: int = 1) -> str:
        filters = self.weight(outputs, inputs // groups, size, size, fan_in=inputs // groups * size * size)
        return self.add(
            "Conv", x, filters, self.weight(outputs), strides=[stride] * 2, pads=[size // 2] * 4, group=groups
        )

    def dense(self, x: str, inputs: int, outputs: int) -> str:
        return self.add("Add", self.add("MatMul", x, self.weight(inputs, outputs, fan_in=inputs)), self.weight(outputs))

    def case(self, name: str, output: str, **inputs: Any) -> Case:
        return graph_case(name, self.nodes, output, **(inputs | self.weights))


def picture_classifier(d: Draws) -> Iterator[Case]:
    net = Network(d)
    statistics = [net.weight(8), net.weight(8), net.weight(8), Weight(d.floats(8, low=0.5))]
    x = net.add("Relu", net.add("BatchNormalization", net.conv("picture", 3, 8, 3, stride=2), *statistics))
    for size in (3, 5):
        wide = net.add("HardSwish", net.conv(x, 8, 24))
        wide = net.add("Clip", net.conv(wide, 24, 24, size, groups=24), scalar(0), scalar(6))
        gate = net.add("Sigmoid", net.conv(net.add("GlobalAveragePool", wide), 24, 24))
        x = net.add("Add", x, net.conv(net.add("Mul", wide, gate), 24, 8))
    x = net.add("Flatten", net.add("MaxPool", x, kernel_shape=[4, 4], strides=[4, 4]))
    logits = net.add("Gemm", x, net.weight(10, 72, fan_in=72), net.weight(10), transB=1)
    yield net.case("PictureClassifier", logits, picture=d.floats(1, 3, 24, 24))


def attention(net: Network, x: str) -> str:
    def heads(order: list[int]) -> str:
        return net.add("Transpose", net.add("Reshape", net.dense(x, 16, 16), longs(0, 0, 2, 8)), perm=order)

    scores = net.add("Mul", net.add("MatMul", heads([0, 2, 1, 3]), heads([0, 2, 3, 1])), scalar(8**-0.5))
    mixed = net.add("MatMul", net.add("Softmax", scores), heads([0, 2, 1, 3]))
    return net.dense(net.add("Reshape", net.add("Transpose", mixed, perm=[0, 2, 1, 3]), longs(0, 0, 16)), 16, 16)


def text_encoder(d: Draws) -> Iterator[Case]:
    net = Network(d)

    def normalised(x: str, change: str) -> str:
        return net.add("LayerNormalization", net.add("Add", x, change), Weight(d.floats(16, low=0.5)), net.weight(16))

    x = net.add("Add", net.add("Gather", net.weight(50, 16), "tokens"), net.weight(1, 7, 16))
    for _ in range(2):
        x = normalised(x, attention(net, x))
        x = normalised(x, net.dense(net.add("Gelu", net.dense(x, 16, 32)), 32, 16))
    yield net.case("TextEncoder", x, tokens=d.ints(1, 7, high=50))


FAMILIES = (picture_classifier, text_encoder)

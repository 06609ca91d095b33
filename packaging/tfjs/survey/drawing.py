"""Seeded draws of shapes and tensors, and the calls that are made of them."""

import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np
import numpy.typing as npt

Array = npt.NDArray[Any]
Shape = list[int]
T = TypeVar("T")

FLOAT, INT, BOOL, COMPLEX = "float32", "int32", "bool", "complex64"
NUMBERS = (FLOAT, FLOAT, INT)
ANY_TYPE = (FLOAT, FLOAT, FLOAT, INT, INT, BOOL)

# WebGL hands tensors under 128 elements to the CPU, and WebGPU those under 1000. Most draws are above both.
ELEMENT_COUNTS = (3, 12, 40, 300, 1100, 1100, 1100, 1100, 1300, 1600, 2500)
RANKS = (0, 1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 4, 4, 5, 5, 6, 6, 7, 7)


@dataclass
class Operand:
    array: Array
    is_constant: bool = False
    is_cast: bool = False  # from integers, by a node before it

    @property
    def shape(self) -> Shape:
        return list(self.array.shape)


@dataclass
class Call:
    """One node. An input that is a list stands for an argument that takes several tensors."""

    inputs: Sequence[Operand | list[Operand]]
    attributes: dict[str, Any] = field(default_factory=dict)
    output_count: int | None = None  # how many of the first outputs are compared; None means all
    is_random: bool = False
    may_be_large: bool = False

    @property
    def operands(self) -> list[Operand]:
        return [one for entry in self.inputs for one in (entry if isinstance(entry, list) else [entry])]


def constant(values: Any, dtype: str = INT) -> Operand:
    return Operand(np.array(values, dtype), is_constant=True)


class Draw:
    def __init__(self, op: str, seed: str) -> None:
        self.op = op
        self.random = random.Random(seed)
        self.numbers = np.random.default_rng(self.random.getrandbits(64))

    def pick(self, choices: Sequence[T]) -> T:
        return self.random.choice(choices)

    def chance(self, share: float = 0.5) -> bool:
        return self.random.random() < share

    def between(self, low: int, high: int) -> int:
        return self.random.randint(low, high)

    def shape(self, least_rank: int = 0, most_rank: int = 7, may_be_empty: bool = True) -> Shape:
        rank = self.pick([rank for rank in RANKS if least_rank <= rank <= most_rank])
        shape = [self.pick((1, 2, 2, 3, 3, 4, 5)) for _ in range(rank)]
        if not shape or self.chance(0.06):
            return [1] * rank
        count = self.pick(ELEMENT_COUNTS)
        while math.prod(shape) > 2 * count:
            shape[shape.index(max(shape))] -= 1
        axes = [self.between(0, rank - 1) for _ in range(3)]
        while math.prod(shape) < count:
            axis = self.pick(axes)
            shape[axis] += self.between(1, max(1, shape[axis] // 2))
        if self.chance(0.3):
            shape[-1] += -shape[-1] % 4
        if may_be_empty and self.chance(0.07):
            shape[self.between(0, rank - 1)] = 0
        return shape

    def axis(self, rank: int) -> int:
        """Half of them count from the end."""
        axis = rank - 1 if self.chance(0.25) else self.between(0, rank - 1)
        return axis - rank if self.chance() else axis

    def axes(self, rank: int) -> list[int]:
        count = min(rank, self.pick((0, 1, 1, 1, 1, 2, 2, 3, 7)))
        chosen = self.random.sample(range(rank), count)
        return [axis - rank if self.chance(0.3) else axis for axis in (sorted(chosen) if self.chance(0.7) else chosen)]

    def values(self, shape: Shape, dtype: str = FLOAT, low: float = -4, high: float = 4) -> Array:
        """Floats are multiples of 1/64, which float16 holds. A quarter are whole or half, so that ties occur."""
        if dtype == BOOL:
            return np.array(self.numbers.random(shape) < 0.5)
        if dtype == COMPLEX:
            return np.array(self.values(shape) + 1j * self.values(shape), COMPLEX)
        if np.issubdtype(dtype, np.integer):
            return np.array(
                self.numbers.integers(math.ceil(low * 3), math.floor(high * 3), shape, endpoint=True), dtype
            )
        fine = np.round(self.numbers.uniform(low, high, shape) * 64) / 64
        coarse = np.round(fine * 2) / 2
        is_coarse = (self.numbers.random(shape) < 0.25) & (coarse >= low) & (coarse <= high)
        return np.array(np.where(is_coarse, coarse, fine) + 0.0, dtype)

    def fed(self, shape: Shape, dtype: str = FLOAT, low: float = -4, high: float = 4) -> Operand:
        return Operand(self.values(shape, dtype, low, high))

    def weight(self, shape: Shape, dtype: str = FLOAT, low: float = -1, high: float = 1) -> Operand:
        return Operand(self.values(shape, dtype, low, high), is_constant=True)

    def either(self, array: Array) -> Operand:
        return Operand(array, is_constant=self.chance())

    def indices(self, shape: Shape, limit: int, low: int = 0) -> Array:
        return np.array(self.numbers.integers(low, max(limit, 1), shape), INT)

    def broadcast_from(self, shape: Shape) -> Shape:
        """A shape that broadcasts to the given one."""
        kind = self.pick(("same", "same", "same", "scalar", "tail", "ones", "ones", "both"))
        if kind in ("same", "scalar"):
            return list(shape) if kind == "same" else []
        tail = shape[self.between(0, len(shape)) :] if kind != "ones" else shape
        return [1 if kind != "tail" and self.chance(0.45) else size for size in tail]

    def broadcast_pair(self, shape: Shape) -> tuple[Shape, Shape]:
        other = self.broadcast_from(shape)
        if self.chance(0.2):
            return self.broadcast_from(shape), other
        return (other, shape) if self.chance(0.3) else (shape, other)


@dataclass
class Generator:
    draw: Callable[[Draw], Call]
    variety: int  # how many classes of arguments it has, where 1 is an element-wise op's


GENERATORS: dict[str, Generator] = {}


def draws(ops: str, variety: int = 1) -> Callable[[Callable[[Draw], Call]], Callable[[Draw], Call]]:
    """Registers a function as the generator of the ops that are named."""

    def register(function: Callable[[Draw], Call]) -> Callable[[Draw], Call]:
        GENERATORS.update({op: Generator(function, variety) for op in ops.split()})
        return function

    return register

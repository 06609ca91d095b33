"""Draws the ops that reshape, slice, join, gather and scatter."""

import math

import numpy as np

from drawing import ANY_TYPE, BOOL, INT, NUMBERS, Call, Draw, Operand, Shape, constant, draws


def tensor(draw: Draw, least_rank: int = 0, most_rank: int = 7) -> Operand:
    return draw.fed(draw.shape(least_rank, most_rank), draw.pick(ANY_TYPE))


def with_size(shape: Shape, axis: int, size: int) -> Shape:
    changed = list(shape)
    changed[axis] = size
    return changed


@draws("Identity Snapshot StopGradient ZerosLike OnesLike Rank")
def whole_tensor(draw: Draw) -> Call:
    return Call([tensor(draw)])


@draws("Shape Size ShapeN")
def size_of(draw: Draw) -> Call:
    operand = [tensor(draw)] * draw.between(1, 3) if draw.op == "ShapeN" else tensor(draw)
    return Call([operand], {"out_type": np.dtype(draw.pick((INT, "int64")))})


@draws("IdentityN")
def several_tensors(draw: Draw) -> Call:
    return Call([[tensor(draw) for _ in range(draw.between(1, 4))]])


@draws("EnsureShape")
def ensure_shape(draw: Draw) -> Call:
    operand = tensor(draw)
    return Call([operand], {"shape": tuple(-1 if draw.chance(0.2) else size for size in operand.shape)})


@draws("Reshape", 3)
def reshape(draw: Draw) -> Call:
    operand = tensor(draw)
    sizes = operand.shape
    draw.random.shuffle(sizes)
    while len(sizes) > 1 and draw.chance(0.5):
        sizes[:2] = [sizes[0] * sizes[1]]
    while len(sizes) < 7 and draw.chance(0.45):
        sizes.insert(draw.between(0, len(sizes)), 1)
    if sizes and draw.chance(0.4):
        sizes[draw.between(0, len(sizes) - 1)] = -1
    if operand.array.size == 1 and draw.chance():
        operand, sizes = Operand(operand.array.reshape([1] * draw.between(0, 3))), []
    return Call([operand, constant(sizes)])


@draws("ExpandDims", 2)
def expand(draw: Draw) -> Call:
    operand = tensor(draw, 0, 6)
    axis = draw.axis(operand.array.ndim + 1)
    return Call([operand, constant(axis if draw.chance(0.8) else [axis])])


@draws("Squeeze", 3)
def squeeze(draw: Draw) -> Call:
    shape = draw.shape(0, 6)
    for _ in range(min(draw.between(1, 3), 7 - len(shape))):
        shape.insert(draw.between(0, len(shape)), 1)
    axes = [axis - len(shape) * draw.chance(0.3) for axis, size in enumerate(shape) if size == 1 and draw.chance(0.6)]
    if draw.chance(0.3):
        draw.random.shuffle(axes)
    return Call([draw.fed(shape, draw.pick(ANY_TYPE))], {"squeeze_dims": axes})


@draws("Transpose", 4)
def transpose(draw: Draw) -> Call:
    operand = tensor(draw)
    return Call([operand, constant(draw.numbers.permutation(operand.array.ndim))])


@draws("ReverseV2", 3)
def reverse(draw: Draw) -> Call:
    operand = tensor(draw)
    return Call([operand, constant(draw.axes(operand.array.ndim))])


@draws("Reverse")
def reverse_by_flags(draw: Draw) -> Call:
    operand = tensor(draw)
    return Call([operand, constant(draw.values([operand.array.ndim], BOOL), BOOL)])


@draws("Tile", 3)
def tile(draw: Draw) -> Call:
    operand = tensor(draw)
    counts = [1] * operand.array.ndim
    for _ in range(2 if counts else 0):
        counts[draw.between(0, len(counts) - 1)] = draw.pick((1, 2, 2, 3)) if draw.chance(0.96) else 0
    return Call([operand, constant(counts)])


@draws("BroadcastTo", 3)
def broadcast(draw: Draw) -> Call:
    shape = draw.shape()
    return Call([draw.fed(draw.broadcast_from(shape), draw.pick(ANY_TYPE)), constant(shape)])


@draws("BroadcastArgs")
def broadcast_shapes(draw: Draw) -> Call:
    return Call([constant(shape) for shape in draw.broadcast_pair(draw.shape())])


@draws("Pad PadV2 MirrorPad", 4)
def pad(draw: Draw) -> Call:
    operand = tensor(draw, 1)
    mode = draw.pick(("REFLECT", "SYMMETRIC"))
    limits = [max(0, size - (mode == "REFLECT")) if draw.op == "MirrorPad" else 3 for size in operand.shape]
    padded = draw.random.sample(range(len(limits)), min(len(limits), draw.pick((0, 1, 1, 1, 2, 2, 2, 3))))
    pads = [[draw.between(0, min(limit, 3)) * (axis in padded) for _ in range(2)] for axis, limit in enumerate(limits)]
    if draw.op == "PadV2":
        return Call([operand, constant(pads), draw.weight([], str(operand.array.dtype), -2, 2)])
    return Call([operand, constant(pads)], {"mode": mode} if draw.op == "MirrorPad" else {})


@draws("ConcatV2", 5)
@draws("Concat", 2)
def concatenate(draw: Draw) -> Call:
    shape, dtype = draw.shape(1), draw.pick(ANY_TYPE)
    axis = draw.axis(len(shape))
    count = draw.pick((2, 2, 2, 2, 3, 3, 4, 6, 7, 8, 12, 17, 33))
    sizes = [shape[axis], *(draw.pick((shape[axis], 1, 2, 3, 4)) if count < 8 else 2 for _ in range(count - 1))]
    if draw.chance(0.05):
        sizes[draw.between(0, count - 1)] = 0
    parts = [draw.fed(with_size(shape, axis, size), dtype) for size in sizes]
    return Call([parts, constant(axis)] if draw.op == "ConcatV2" else [constant(axis), parts])


@draws("Pack", 4)
def stack(draw: Draw) -> Call:
    shape, dtype = draw.shape(0, 6), draw.pick(ANY_TYPE)
    parts = [draw.fed(shape, dtype) for _ in range(draw.pick((1, 1, 2, 2, 2, 3, 3, 4, 6, 7, 8, 17, 33)))]
    return Call([parts], {"axis": draw.axis(len(shape) + 1)})


@draws("Unpack", 3)
def unstack(draw: Draw) -> Call:
    shape = draw.shape(0, 6)
    axis = draw.axis(len(shape) + 1)
    shape.insert(axis % (len(shape) + 1), draw.between(1, 4))
    return Call([draw.fed(shape, draw.pick(ANY_TYPE))], {"axis": axis, "num": shape[axis]})


@draws("Split SplitV", 3)
def split(draw: Draw) -> Call:
    shape, count = draw.shape(1), draw.pick((1, 2, 2, 2, 3, 4))
    axis = draw.axis(len(shape))
    sizes = [-(-shape[axis] // count)] * count
    if draw.op == "SplitV":
        sizes = [draw.pick((size, size + 1, 1, 4)) if draw.chance(0.95) else 0 for size in sizes]
    operand = draw.fed(with_size(shape, axis, sum(sizes)), draw.pick(ANY_TYPE))
    if draw.op == "Split":
        return Call([constant(axis), operand], {"num_split": count})
    if draw.chance(0.3):
        sizes[draw.between(0, count - 1)] = -1
    return Call([operand, constant(sizes), constant(axis)], {"num_split": count})


@draws("Slice", 4)
def slice_by_size(draw: Draw) -> Call:
    operand = tensor(draw, 1)
    begins, sizes = [], []
    for size in operand.shape:
        is_cut = size > 1 and draw.chance(0.45)
        begins.append(draw.between(0, size - 1) if is_cut else 0)
        sizes.append(-1 if draw.chance(0.2) else draw.between(1, size - begins[-1]) if is_cut else size)
    if draw.chance(0.05):
        sizes[draw.between(0, len(sizes) - 1)] = 0
    return Call([operand, constant(begins), constant(sizes)])


def slice_entry(draw: Draw, size: int, features: set[str]) -> tuple[int, int, int, list[str]]:
    """The begin, end and step along one axis, and the masks that it is in."""
    if "shrink" in features and size > 0 and draw.chance(0.4):
        index = draw.between(-size if "negative" in features else 0, size - 1)
        return index, index + 1, 1, ["shrink_axis_mask"]
    begin = draw.between(0, max(0, size - 1))
    end, step = draw.between(begin + 1, max(size, 1)), draw.pick((1, 2, 3)) if "steps" in features else 1
    if "backward" in features and draw.chance():
        begin, end, step = end - 1, begin - 1 if begin else -size - 1, -step
    if "negative" in features:
        begin, end = (bound - size if 0 <= bound < size and draw.chance() else bound for bound in (begin, end))
    if "beyond" in features and draw.chance():
        begin, end = (begin, (size + 3) * step) if draw.chance() else (-(size + 3) * step, end)
    if "empty" in features and draw.chance():
        begin, end = end, draw.pick((begin, end))
    masks = [mask for mask in ("begin_mask", "end_mask") if "masks" in features and draw.chance(0.6)]
    return 0 if "begin_mask" in masks else begin, 0 if "end_mask" in masks else end, step, masks


@draws("StridedSlice", 14)
def strided_slice(draw: Draw) -> Call:
    operand = tensor(draw, 1)
    shares = {
        "shrink": 0.4,
        "negative": 0.3,
        "steps": 0.3,
        "backward": 0.2,
        "beyond": 0.15,
        "empty": 0.04,
        "masks": 0.7,
    }
    features = {name for name, share in shares.items() if draw.chance(share)}
    entries = [slice_entry(draw, size, features) for size in operand.shape]
    if draw.chance(0.25):
        first = draw.between(0, len(entries))
        entries[first : draw.between(first, len(entries))] = [(0, 0, 1, ["ellipsis_mask"])]
    elif draw.chance(0.25):
        del entries[draw.between(1, len(entries)) :]
    while draw.chance(0.25) and len(entries) < 7:
        entries.insert(draw.between(0, len(entries)), (0, 0, 1, ["new_axis_mask"]))
    names = ("begin_mask", "end_mask", "ellipsis_mask", "new_axis_mask", "shrink_axis_mask")
    masks = {name: sum(1 << place for place, entry in enumerate(entries) if name in entry[3]) for name in names}
    return Call([operand, *(constant([entry[part] for entry in entries]) for part in range(3))], masks)


@draws("GatherV2", 8)
@draws("Gather", 2)
def gather(draw: Draw) -> Call:
    operand = tensor(draw, 1)
    shape = operand.shape
    axis = draw.axis(len(shape)) if draw.op == "GatherV2" else 0
    place = axis % len(shape)
    batch_dims = draw.between(0, place) if draw.chance(0.4) else 0
    counts = [draw.pick((1, 2, 3, 4)) for _ in range(min(draw.pick((0, 1, 1, 1, 2, 3)), 8 - len(shape)))]
    if counts and (shape[place] == 0 or draw.chance(0.04)):
        counts[0] = 0
    indices = draw.either(draw.indices(shape[:batch_dims] + counts, shape[place]))
    if draw.op == "Gather":
        return Call([operand, indices], {"validate_indices": draw.chance()})
    if batch_dims and counts and draw.chance(0.2):
        batch_dims -= indices.array.ndim
    return Call([operand, indices, constant(axis)], {"batch_dims": batch_dims})


def places_in(draw: Draw, shape: Shape, counts: Shape, are_distinct: bool = False) -> Operand:
    """Indices into some of the first axes."""
    depth = draw.between(1, len(shape))
    total = math.prod(shape[:depth])
    flat = draw.numbers.choice(total, counts, replace=not are_distinct)
    return draw.either(np.array(np.stack(np.unravel_index(flat, shape[:depth]), axis=-1), INT))


def index_counts(draw: Draw) -> Shape:
    counts = [draw.pick((1, 2, 3, 6)) for _ in range(draw.pick((0, 1, 1, 1, 1, 2, 2, 3)))]
    return [0, *counts[1:]] if draw.chance(0.06) else counts


@draws("GatherNd", 4)
def gather_by_places(draw: Draw) -> Call:
    shape = draw.shape(1, may_be_empty=False)
    return Call([draw.fed(shape, draw.pick(ANY_TYPE)), places_in(draw, shape, index_counts(draw))])


@draws("ScatterNd TensorScatterUpdate", 4)
def scatter(draw: Draw) -> Call:
    shape, counts = draw.shape(1, may_be_empty=False), index_counts(draw)
    dtype = draw.pick(ANY_TYPE)
    indices = places_in(draw, shape, counts, are_distinct=draw.op != "ScatterNd")
    updates = draw.fed(counts + shape[indices.shape[-1] :], dtype)
    return Call(
        [indices, updates, constant(shape)] if draw.op == "ScatterNd" else [draw.fed(shape, dtype), indices, updates]
    )


@draws("SparseToDense", 3)
def sparse_to_dense(draw: Draw) -> Call:
    shape, dtype = draw.shape(1, may_be_empty=False), draw.pick(ANY_TYPE)
    flat = np.unique(draw.indices([draw.pick((0, 1, 1, 3, 8, 8))], math.prod(shape)))
    indices = np.stack(np.unravel_index(flat, shape), axis=-1)
    if len(shape) == 1 and draw.chance():
        indices = flat[0] if len(flat) == 1 else flat
    values = draw.fed([len(flat)] if draw.chance(0.7) else [], dtype)
    inputs = [draw.either(np.array(indices, INT)), constant(shape), values, draw.weight([], dtype)]
    return Call(inputs, {"validate_indices": draw.chance()})


@draws("OneHot", 5)
def one_hot(draw: Draw) -> Call:
    shape, depth, dtype = draw.shape(0, 6), draw.pick((1, 2, 3, 4, 5)), draw.pick(NUMBERS)
    on, off = (1, 0) if draw.chance() else draw.pick(((5, -1), (0, 1), (2.5, 0.25)))
    axis = -1 if draw.chance(0.6) else draw.between(0, len(shape))
    indices = Operand(draw.indices(shape, depth + 1, -1))
    return Call([indices, constant(depth), constant(on, dtype), constant(off, dtype)], {"axis": axis})

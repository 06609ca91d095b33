"""Draws the ops that make, count, sort and search, and those on sparse tensors and strings."""

import math

import numpy as np

from drawing import ANY_TYPE, FLOAT, INT, NUMBERS, Call, Draw, Operand, constant, draws

WORDS = ("a", "be", "see it", "", "x,y", "é ü", "one two  three")


def index_type(draw: Draw) -> np.dtype[np.generic]:
    return np.dtype(draw.pick((INT, "int64")))


@draws("Fill", 2)
def fill(draw: Draw) -> Call:
    return Call([constant(draw.shape()), draw.either(draw.values([], draw.pick(ANY_TYPE)))])


@draws("Ones Zeros")
def filled(draw: Draw) -> Call:
    return Call([constant(draw.shape())], {"T": np.dtype(draw.pick(ANY_TYPE))})


@draws("Range", 2)
def number_range(draw: Draw) -> Call:
    dtype = draw.pick((FLOAT, INT))
    start = draw.pick((0, 0, 3, -4) if dtype == INT else (0, 0.5, -4))
    step = draw.pick((1, 1, 2, -1, -3) if dtype == INT else (1, 0.25, 1.5, -0.5))
    limit = start + step * draw.pick((0, 1, 2, 7, 7.5, 150, 1200))
    return Call([constant(value, dtype) for value in (start, limit, step)])


@draws("LinSpace")
def even_steps(draw: Draw) -> Call:
    return Call([draw.weight([]), draw.weight([]), constant(draw.pick((1, 2, 7, 150, 1200)))])


@draws("RandomUniform RandomStandardNormal TruncatedNormal RandomUniformInt")
def random_numbers(draw: Draw) -> Call:
    seeds = {"seed": draw.pick((0, 1, 7)), "seed2": draw.pick((0, 1, 7))}
    if draw.op == "RandomUniformInt":
        return Call([constant(draw.shape()), constant(draw.pick((0, 1, -2))), constant(9)], seeds, is_random=True)
    return Call([constant(draw.shape())], seeds | {"dtype": np.dtype(FLOAT)}, is_random=True)


@draws("Multinomial")
def multinomial(draw: Draw) -> Call:
    logits = draw.fed([draw.pick((1, 3, 4)), draw.pick((1, 2, 5, 40, 400))])
    attributes = {"seed": draw.pick((0, 7)), "seed2": draw.pick((0, 7)), "output_dtype": index_type(draw)}
    return Call([logits, constant(draw.between(1, 4))], attributes, is_random=True)


@draws("TopKV2", 3)
def top_k(draw: Draw) -> Call:
    if draw.chance(0.1):  # WebGL sorts only so long an axis on the GPU
        distinct = draw.numbers.permutation(100_100).reshape([1] * draw.between(0, 1) + [-1])
        operand = Operand(np.array(distinct, draw.pick(NUMBERS)))
        return Call([operand, constant(draw.pick((1, 5, 100)))], may_be_large=True)
    shape = draw.shape(1)
    count = min(shape[-1], draw.pick((0, 1, 1, 2, 3, 5, 20, 200, shape[-1])))
    # The order of equal values depends on the data, so `check` has it as a note.
    distinct = np.array(draw.numbers.permutation(math.prod(shape)).reshape(shape) - 1000, draw.pick(NUMBERS))
    return Call([Operand(distinct), constant(count)], {"sorted": count > 1 or draw.chance(0.7)})


@draws("Where", 2)
def where(draw: Draw) -> Call:
    return Call([draw.fed(draw.shape(0, 7), draw.pick(("bool", "bool", FLOAT, INT)))])


@draws("Unique UniqueV2", 2)
def unique(draw: Draw) -> Call:
    shape = draw.shape(1, 1 if draw.op == "Unique" else 4)
    operand = Operand(np.array(draw.indices(shape, 3 if len(shape) > 1 else 40, -1), draw.pick(NUMBERS)))
    axis = [] if draw.op == "Unique" else [constant([draw.axis(len(shape))])]
    return Call([operand, *axis], {"out_idx": index_type(draw)})


@draws("ListDiff")
def set_difference(draw: Draw) -> Call:
    dtype = draw.pick(NUMBERS)
    return Call(
        [draw.fed(draw.shape(1, 1), dtype), draw.fed([draw.between(0, 6)], dtype)], {"out_idx": index_type(draw)}
    )


@draws("LowerBound UpperBound", 2)
def search_sorted(draw: Draw) -> Call:
    rows, dtype = draw.pick((1, 1, 2, 4)), draw.pick(NUMBERS)
    ordered = np.sort(draw.values([rows, draw.pick((1, 4, 7, 40, 300))], dtype))
    sought = draw.fed([rows, draw.pick((0, 1, 5, 40, 300, 1200))], dtype)
    return Call([draw.either(ordered), sought], {"out_type": index_type(draw)})


@draws("Bincount DenseBincount", 2)
def count_values(draw: Draw) -> Call:
    shape, size = draw.shape(1, 1 if draw.op == "Bincount" else 2), draw.pick((1, 4, 9))
    weights = draw.fed(shape if draw.chance() else [0], draw.pick(NUMBERS))
    attributes = {"binary_output": weights.array.size == 0 and draw.chance()} if draw.op == "DenseBincount" else {}
    return Call([Operand(draw.indices(shape, size + 2)), constant(size), weights], attributes)


@draws("SparseSegmentSum SparseSegmentMean", 2)
def sparse_segments(draw: Draw) -> Call:
    shape, count = draw.shape(1, 5, may_be_empty=False), draw.pick((0, 1, 3, 3, 8, 8))
    segments = np.sort(draw.indices([count], 4))
    return Call([draw.fed(shape), draw.either(draw.indices([count], shape[0])), draw.either(segments)])


def sparse_places(draw: Draw, shape: list[int]) -> Operand:
    flat = np.unique(draw.indices([draw.pick((0, 1, 3, 8, 8, 600))], math.prod(shape)))
    return draw.either(np.array(np.stack(np.unravel_index(flat, shape), axis=-1), "int64"))


@draws("SparseReshape")
def sparse_reshape(draw: Draw) -> Call:
    shape = draw.shape(1, 4, may_be_empty=False)
    target = draw.pick(([-1], shape[::-1], [shape[0], -1]))
    return Call([sparse_places(draw, shape), constant(shape, "int64"), constant(target, "int64")])


@draws("SparseFillEmptyRows")
def fill_empty_rows(draw: Draw) -> Call:
    shape, dtype = [draw.between(1, 9), draw.between(1, 200)], draw.pick(NUMBERS)
    places = sparse_places(draw, shape)
    return Call([places, draw.fed(places.shape[:1], dtype), constant(shape, "int64"), draw.weight([], dtype)])


def words(draw: Draw, shape: list[int]) -> Operand:
    return Operand(np.array([draw.pick(WORDS).encode() for _ in range(math.prod(shape))], object).reshape(shape))


@draws("StringToHashBucketFast StaticRegexReplace")
def map_strings(draw: Draw) -> Call:
    operand = words(draw, [draw.between(0, 4) for _ in range(draw.between(0, 3))])
    if draw.op == "StringToHashBucketFast":
        return Call([operand], {"num_buckets": draw.pick((1, 7, 1000))})
    return Call(
        [operand],
        {"pattern": draw.pick(("e", " +", "[a-o]")), "rewrite": draw.pick(("", "_")), "replace_global": draw.chance()},
    )


@draws("StringSplit")
def split_strings(draw: Draw) -> Call:
    delimiter = Operand(np.array(draw.pick((b" ", b",", b" ,")), object))
    return Call([words(draw, [draw.between(0, 5)]), delimiter], {"skip_empty": draw.chance()})


@draws("StringNGrams")
def word_groups(draw: Draw) -> Call:
    count = draw.between(1, 8)
    attributes = {
        "separator": draw.pick((" ", "")),
        "ngram_widths": draw.pick(([1], [2], [1, 3])),
        "left_pad": "<",
        "right_pad": ">",
    }
    others = {"pad_width": draw.pick((0, 1, -1)), "preserve_short_sequences": draw.chance()}
    return Call([words(draw, [count]), constant([0, draw.between(0, count), count])], attributes | others)

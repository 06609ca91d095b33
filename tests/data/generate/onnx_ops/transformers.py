"""Attention, and the other ops that ONNX Runtime's optimiser writes into transformers."""

from collections.abc import Iterator

import numpy as np

from cases import Case, Draws, Weight, case, graph_case, node, scalar


def standard(d: Draws) -> Iterator[Case]:
    past = d.floats(2, 2, 2, 4), d.floats(2, 2, 2, 4)
    keys = d.floats(2, 3, 8), d.floats(2, 3, 8)
    how = {"q_num_heads": 4, "kv_num_heads": 2, "softcap": d.pick(None, 2.0), "is_causal": d.number(0, 1)}
    masked = case("Attention", d.floats(2, 3, 16), *keys, d.floats(3, 5), *past, outputs=3, opset=23, **how)
    yield masked.as_onnx_has_it(how["softcap"] is not None)  # it caps the mask too
    mask = d.bools(3, 3) | np.eye(3, dtype=bool)
    yield case("Attention", *(d.floats(1, 2, 3, 4) for _ in range(3)), mask, scale=0.3, opset=23)
    angles = d.floats(6, 2), d.floats(6, 2)
    how = {"interleaved": d.number(0, 1), "rotary_embedding_dim": 4, "num_heads": 2}
    yield case("RotaryEmbedding", d.floats(2, 3, 12), *angles, d.ints(2, 3, high=6), opset=23, **how)
    yield case("ms.RotaryEmbedding", d.floats(2, 3, 12), d.ints(2, 3, high=6), *angles, **how)
    yield case("ms.RotaryEmbedding", d.floats(1, 2, 3, 4), np.array([2]), *angles, interleaved=d.number(0, 1))


def fused_norms(d: Draws) -> Iterator[Case]:
    x, skip = d.floats(2, 3, 4), d.floats(2, 3, 4)
    scale, shift, bias = (Weight(d.floats(4)) for _ in range(3))
    yield case("ms.SkipLayerNormalization", x, skip, scale, shift, bias)
    yield case("ms.SkipSimplifiedLayerNormalization", x, skip, scale, bias)
    words, segments = (d.ints(2, 3, high=2, dtype="int32") for _ in range(2))
    tables = (Weight(d.floats(5, 4)) for _ in range(3))
    mask = np.array([[1, 1, 0], [1, 0, 0]], "int32")
    yield case("ms.EmbedLayerNormalization", words, segments, *tables, scale, shift, mask, outputs=3)


def fused_attention(d: Draws) -> Iterator[Case]:
    x, weights, bias = d.floats(2, 3, 8), Weight(d.floats(8, 24)), Weight(d.floats(24))
    by_key = np.array([[1, 1, 0], [1, 1, 1]], "int32")
    for mask in (None, np.array([2, 3], "int32"), np.array([3, 3, 1, 0], "int32"), by_key):
        yield case("ms.Attention", x, weights, bias, mask, None, d.pick(None, d.floats(1, 2, 3, 3)), num_heads=2)
    yield case(
        "ms.Attention", x, weights, bias, None, d.floats(2, 2, 2, 2, 4), outputs=2, num_heads=2, unidirectional=1
    )
    yield case("ms.Attention", x, weights, bias, num_heads=2, qkv_hidden_sizes=[6, 6, 12])
    stored, zero = d.ints(2, 3, 8, dtype="uint8"), scalar(128, "uint8")
    operands = stored, Weight(d.ints(8, 24, dtype="uint8")), bias, scalar(0.01), scalar(0.005), by_key, zero, zero
    yield case("ms.QAttention", *operands, num_heads=2)
    heads = [d.floats(2, 3, 8) for _ in range(3)]
    yield case("ms.MultiHeadAttention", *heads, bias, by_key, num_heads=2, scale=d.pick(None, 0.4))
    past = d.floats(2, 2, 2, 4), d.floats(2, 2, 2, 4)
    yield case("ms.MultiHeadAttention", *heads, None, None, None, *past, outputs=3, num_heads=2, unidirectional=1)
    yield case("ms.MultiHeadAttention", heads[0], *past, num_heads=2)


def grouped_attention(d: Draws) -> Iterator[Case]:
    for new, old in ((3, 0), (1, 3), (2, 2)):
        queries, keys, values = d.floats(1, new, 32), d.floats(1, new, 16), d.floats(1, new, 16)
        heads = d.pick((queries, keys, values), (np.concatenate([queries, keys, values], 2), None, None))
        past = d.floats(1, 1, old, 16), d.floats(1, 1, old, 16)
        lengths = np.array([new + old - 1], "int32"), np.array(new + old, "int32")
        angles = Weight(d.floats(5, 8)), Weight(d.floats(5, 8))
        how = {"do_rotary": 1, "rotary_interleaved": d.number(0, 1), "local_window_size": d.pick(-1, 2)}
        yield case(
            "ms.GroupQueryAttention", *heads, *past, *lengths, *angles, outputs=3, num_heads=2, kv_num_heads=1, **how
        )


def fused_biases(d: Draws) -> Iterator[Case]:
    x, bias, skip = d.floats(2, 3, 8), Weight(d.floats(8)), d.floats(2, 3, 8)
    biased = node("Add", "x0,x1", "biased")
    summed = [biased, node("Add", "biased,x2", "y0")]
    yield case("ms.BiasAdd", x, bias, skip).answered_by(graph_case("", summed, "y0", x0=x, x1=bias, x2=skip))
    halves = node("Split", "biased", "left,right", axis=-1, num_outputs=2)
    gated = [biased, halves, node("Gelu", "right", "gate"), node("Mul", "left,gate", "y0")]
    yield case("ms.BiasSplitGelu", x, bias).answered_by(graph_case("", gated, "y0", x0=x, x1=bias))


FAMILIES = [standard, fused_norms, fused_attention, grouped_attention, fused_biases]

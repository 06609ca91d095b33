"""Branches, loops, sequences and local functions."""

from collections.abc import Iterator

import numpy as np
from onnx import AttributeProto, TensorProto, helper

from cases import Case, Draws, Weight, body, declared, graph_case, longs, node, scalar

COUNTER = [declared("i", np.array(0)), declared("go", np.array(True))]


def branches(d: Draws) -> Iterator[Case]:
    for flag in (True, False):
        inner = node(
            "If",
            "b",
            "t",
            then_branch=body([node("Add", "x,w", "u")], [], "u"),
            else_branch=body([node("Neg", "x", "u")], [], "u"),
        )
        outer = node(
            "If", "a", "y", then_branch=body([inner], [], "t"), else_branch=body([node("Exp", "w", "t")], [], "t")
        )
        yield graph_case("If", [outer], "y", a=np.array(flag), b=d.bools(), x=d.floats(2, 3), w=Weight(d.floats(3)))
    fits, misfits = (body([node("Reshape", f"x,{shape}", "t")], [], "t") for shape in ("good", "bad"))
    nodes = [node("Abs", "sizes", "bad"), node("If", "a", "y", then_branch=fits, else_branch=misfits)]
    yield graph_case("UntakenMisfit", nodes, "y", a=np.array(True), x=d.floats(6), good=longs(2, 3), sizes=longs(2, 4))


def loops(d: Draws) -> Iterator[Case]:
    x = d.floats(2, 3)
    turn = [node("Add", "s,x", "next"), node("Less", "i,end", "again"), node("Mul", "next,next", "seen")]
    adding = body(turn, [*COUNTER, declared("s", x)], "again,next,seen")
    for names in ("n,c,x", ",c,x"):
        operands = {"n": np.array(d.number(1, 4)), "c": np.array(True), "x": x, "end": scalar(2, "int64")}
        yield graph_case("Loop", [node("Loop", names, "y,all", body=adding)], "y,all", **operands)
    turn = [node("Concat", "s,x", "next", axis=0), node("Identity", "go", "again")]
    growing = body(turn, [*COUNTER, helper.make_tensor_value_info("s", TensorProto.FLOAT, None)], "again,next")
    nodes = [node("Loop", "n,,x", "rows", body=growing), node("Softmax", "rows", "y", axis=0)]
    yield graph_case("GrowingLoop", nodes, "y", n=np.array(d.number(0, 3)), x=x)
    row = d.floats(3)
    step = body(
        [node("Add", "s,row", "next"), node("Neg", "next", "seen")],
        [declared("s", row), declared("row", row)],
        "next,seen",
    )
    how = {
        "scan_input_directions": [d.number(0, 1)],
        "scan_output_directions": [d.number(0, 1)],
        "scan_output_axes": [d.number(0, 1)],
    }
    scan = node("Scan", "first,x", "y,all", body=step, num_scan_inputs=1, scan_input_axes=[1], **how)
    yield graph_case("Scan", [scan], "y,all", first=row, x=d.floats(3, 4))


def sequences(d: Draws) -> Iterator[Case]:
    x = d.floats(2, 5)
    nodes = [
        node("SplitToSequence", "x,each", "parts", axis=1),
        node("SequenceErase", "parts", "fewer"),
        node("SequenceInsert", "fewer,x,place", "more"),
        node("SequenceAt", "more,place", "item"),
        node("SequenceLength", "more", "length"),
        node("ConcatFromSequence", "more", "all", axis=1),
    ]
    for place in (np.array(-1), scalar(1, "int64")):
        yield graph_case("Sequence", nodes, "item,length,all", x=x, each=scalar(2, "int64"), place=place)
    nodes = [node("SequenceConstruct", "x,x", "both"), node("ConcatFromSequence", "both", "y", axis=-1, new_axis=1)]
    yield graph_case("SequenceConstruct", nodes, "y", x=x)
    turn = [node("Gather", "x,i", "row"), node("SequenceInsert", "s,row", "next"), node("Identity", "go", "again")]
    appending = body(
        turn, [*COUNTER, helper.make_tensor_sequence_value_info("s", TensorProto.FLOAT, None)], "again,next"
    )
    nodes = [node("SequenceEmpty", "", "none"), node("Loop", "n,,none", "rows", body=appending)]
    yield graph_case(
        "SequenceInLoop", [*nodes, node("ConcatFromSequence", "rows", "y", axis=0)], "y", n=np.array(2), x=x
    )


def functions(d: Draws) -> Iterator[Case]:
    leaky = node("LeakyRelu", "a", "b")
    leaky.attribute.append(AttributeProto(name="alpha", ref_attr_name="slope", type=AttributeProto.FLOAT))
    imports = [helper.make_opsetid("", 21), helper.make_opsetid("local", 1)]
    usual = [helper.make_attribute("slope", 0.5)]
    calls = [node("local.Bend", "x", "p", slope=0.1), node("local.Bend", "x,low", "q"), node("local.Twice", "x", "r")]
    result = graph_case("Functions", calls, "p,q,r", x=d.floats(9), low=scalar(-0.2))
    bend = [leaky, node("Clip", "b,least", "c")]
    result.model.functions.append(
        helper.make_function("local", "Bend", ["a", "least"], ["c"], bend, imports, attribute_protos=usual)
    )
    twice = [node("local.Bend", "a", "b", slope=0.3), node("local.Bend", "b", "c", slope=0.1)]
    result.model.functions.append(helper.make_function("local", "Twice", ["a"], ["c"], twice, imports))
    yield result


FAMILIES = [branches, loops, sequences, functions]

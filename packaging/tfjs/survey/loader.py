"""Reads the model loader's own lists of ops."""

import ast
import re
from functools import cache

from registry import RELEASES
from runtimes import install


@cache
def attributes_read() -> dict[str, set[str]]:
    """By op, the attributes that the newest loader reads."""
    read = {}
    for file in (install(RELEASES[-1]) / "node_modules/@tensorflow/tfjs-converter/dist/operations/op_list").glob(
        "*.js"
    ):
        literal = re.search(r"json = (\[.*\]);", file.read_text(), re.DOTALL)
        for op in (
            ast.literal_eval(re.sub(r"\b(true|false)\b", lambda word: word[0].title(), literal[1])) if literal else []
        ):
            supported = [entry for entry in op.get("attrs", []) if not entry.get("notSupported")]
            read[op["tfOpName"]] = {entry.get(key) for entry in supported for key in ("tfName", "tfDeprecatedName")}
    return read

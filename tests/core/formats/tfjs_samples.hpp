#pragma once

#include <string>

// Small model.json files. They are apart from the test because moc misreads raw strings.
namespace opscope::test {

inline const std::string kTwoShards = R"({
  "modelTopology": {"node": [{"name": "v", "op": "Const"}, {"name": "w", "op": "Const"}]},
  "weightsManifest": [{"paths": ["a", "b"], "weights": [
    {"name": "v", "shape": [], "dtype": "float32"}, {"name": "w", "shape": [3], "dtype": "float32"}]}]})";

inline const std::string kOtherTypes = R"({
  "modelTopology": {"node": [
    {"name": "text", "op": "Const"}, {"name": "flag", "op": "Const"}, {"name": "half", "op": "Const"}]},
  "weightsManifest": [
    {"paths": ["a"], "weights": [
      {"name": "text", "shape": [1], "dtype": "string"}, {"name": "flag", "shape": [], "dtype": "bool"}]},
    {"paths": ["b"], "weights": [
      {"name": "half", "shape": [], "dtype": "float32", "quantization": {"dtype": "float16"}}]}]})";

inline const std::string kSpellings = R"({"futureField": true, "modelTopology": {"node": [
  {"name": "n", "op": "Anything", "device": "/cpu:0", "attr": {
    "base64": {"s": "U0FNRQ=="}, "bytes": {"s": [83, 65, 77, 69]},
    "text": {"i": "-3"}, "number": {"i": -3}, "long": {"i": {"low": -3, "high": -1}},
    "int64": {"type": "DT_INT64"}, "uint8": {"type": 4}, "double": {"type": "DT_DOUBLE"},
    "wide": {"type": "DT_COMPLEX128"}, "infinity": {"f": "-Infinity"},
    "ints": {"list": {"s": [], "i": ["1", 2], "f": []}}, "strings": {"list": {"s": ["UmVsdQ==", [65]]}},
    "shapes": {"list": {"shape": [{"dim": [{"size": "-1"}, {}]}, {}, {"unknown_rank": true}]}}}}]}})";

inline const std::string kSpellingsLeftOver = R"({"attr":{"wide":{"type":"DT_COMPLEX128"}},"device":"/cpu:0"})";

inline const std::string kLinks = R"({
  "userDefinedMetadata": {"signature": {"outputs": {"z": {"name": "sum:0"}, "parts:1": {}}}},
  "modelTopology": {
    "node": [{"name": "sum", "op": "AddV2", "input": ["parts:1", "é€🖐", "^é€🖐"]},
             {"name": "parts", "op": "Unpack", "input": ["é€🖐:0"]},
             {"name": "é€🖐", "op": "Placeholder"}],
    "library": {"function": [{
      "signature": {"name": "f", "inputArg": [{"name": "x", "type": 1}], "outputArg": [{"name": "y", "type": 3}]},
      "nodeDef": [{"name": "top", "op": "TopKV2", "input": ["x", "x"]}],
      "ret": {"y": "top:indices:0"}}]}}})";

inline const std::string kDangling =
    R"({"modelTopology": {"node": [{"name": "sum", "op": "Abs", "input": ["gone"]}]}})";

inline const std::string kLayersModel = R"({"modelTopology": {"model_config": {"class_name": "Sequential"}}})";

}  // namespace opscope::test

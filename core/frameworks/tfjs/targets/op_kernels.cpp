#include "core/frameworks/tfjs/targets/op_kernels.hpp"

#include <algorithm>
#include <unordered_map>

namespace opscope::tfjs {
namespace {

using Kernels = std::vector<std::string>;
using Rule = Kernels (*)(const NodeView&);

struct Row {
  std::vector<std::string_view> ops;
  Kernels kernels;
};

/// The ops that always call the same kernels, other than just the one of their name.
std::vector<Row> fixedRows() {
  return {
      {{"Placeholder", "PlaceholderWithDefault", "NoOp", "Print", "Shape", "ShapeN", "Size", "Rank"}, {}},
      {{"If", "StatelessIf", "While", "StatelessWhile", "Exit", "EnsureShape", "ListDiff", "Ones", "Zeros"}, {}},
      {{"NonMaxSuppressionV2", "NonMaxSuppressionV3", "NonMaxSuppressionV4", "NonMaxSuppressionV5"}, {}},
      {{"RandomStandardNormal", "RandomUniform", "RandomUniformInt", "TruncatedNormal"}, {}},
      {{"HashTable", "HashTableV2", "InitializeTable", "InitializeTableV2", "LookupTableSize", "LookupTableSizeV2"},
       {}},
      {{"TensorArrayV3", "TensorArrayReadV3", "TensorArrayWriteV3", "TensorArraySizeV3", "TensorArrayCloseV3"}, {}},
      {{"EmptyTensorList", "TensorListReserve", "TensorListSetItem", "TensorListPushBack"}, {}},
      {{"TensorListLength", "TensorListResize"}, {}},
      {{"Enter", "Switch", "Merge", "LoopCond", "NextIteration"}, {"Identity"}},
      {{"IdentityN", "Snapshot", "StopGradient", "FakeQuantWithMinMaxVars"}, {"Identity"}},
      {{"LookupTableFind", "LookupTableFindV2", "TensorArrayGatherV3"}, {"Pack"}},
      {{"LookupTableImport", "LookupTableImportV2", "TensorArrayScatterV3"}, {"Unpack"}},
      {{"TensorListFromTensor", "TensorListScatter", "TensorListScatterV2"}, {"Unpack"}},
      {{"Pack", "TensorListStack", "TensorListGather"}, {"Pack", "Reshape"}},
      {{"Squeeze", "TensorListGetItem", "TensorListPopBack"}, {"Reshape"}},
      {{"ConcatV2", "TensorArrayConcatV3"}, {"Concat"}},
      {{"TensorListConcat", "TensorListConcatV2"}, {"Concat", "Reshape"}},
      {{"TensorArraySplitV3", "TensorListSplit"}, {"Slice", "Reshape"}},
      {{"AddV2", "BiasAdd"}, {"Add"}},
      {{"Mul"}, {"Multiply"}},
      {{"FloorMod"}, {"Mod"}},
      {{"MatMul", "BatchMatMulV2"}, {"BatchMatMul"}},
      {{"_FusedMatMul"}, {"_FusedMatMul", "Reshape"}},
      {{"Conv1D"}, {"Conv2D", "Reshape"}},
      {{"DepthwiseConv2d"}, {"DepthwiseConv2dNative"}},
      {{"_FusedConv2D"}, {"FusedConv2D"}},
      {{"FusedDepthwiseConv2dNative"}, {"FusedDepthwiseConv2D"}},
      {{"AvgPool"}, {"AvgPool", "Cast"}},
      {{"AvgPool3D"}, {"AvgPool3D", "Cast"}},
      {{"FusedBatchNorm", "FusedBatchNormV2", "FusedBatchNormV3"}, {"FusedBatchNorm", "Reshape"}},
      {{"LogSoftmax"}, {"Max", "Sub", "Cast", "Exp", "Sum", "Log"}},
      {{"EuclideanNorm"}, {"Pow", "Abs", "Cast", "Sum", "Sqrt", "Reshape"}},
      {{"Gather", "GatherV2"}, {"GatherV2", "Cast"}},
      {{"Where"}, {"Cast"}},
      {{"Pad"}, {"PadV2"}},
      {{"Split"}, {"SplitV"}},
      {{"ReverseV2"}, {"Reverse"}},
      {{"TopKV2"}, {"TopK"}},
      {{"UniqueV2"}, {"Unique"}},
      {{"LowerBound", "UpperBound"}, {"SearchSorted", "Reshape"}},
      {{"ImageProjectiveTransformV3"}, {"Transform"}},
      {{"RFFT"}, {"FFT", "ZerosLike", "Complex", "Reshape", "Real", "Imag", "SplitV"}},
      {{"IRFFT"}, {"IFFT", "Reshape", "Real", "Imag", "Slice", "Reverse", "Multiply", "Concat", "Complex"}},
      {{"MatrixBandPart"},
       {"Select", "Cast", "Less", "Minimum", "Identity", "Range", "Reshape", "Sub", "LessEqual", "Neg", "GreaterEqual",
        "LogicalAnd", "Unpack", "Pack"}},
  };
}

const std::unordered_map<std::string_view, Kernels>& fixedKernels() {
  static const auto kTable = [] {
    std::unordered_map<std::string_view, Kernels> table;
    for (const Row& row : fixedRows()) {
      for (const std::string_view op : row.ops) table[op] = row.kernels;
    }
    return table;
  }();
  return kTable;
}

Kernels division(const NodeView& view) {
  const bool isWhole = heldType(view.input(0)) == DType::Int32 && heldType(view.input(1)) == DType::Int32;
  return {isWhole ? "FloorDiv" : "RealDiv"};
}

Kernels divisionWithoutNan(const NodeView& view) {
  return {division(view).front(), "ZerosLike", "Equal", "Identity", "Select"};
}

Kernels absolute(const NodeView& view) { return {view.input(0).dtype == DType::Complex64 ? "ComplexAbs" : "Abs"}; }

/// The loader joins a complex weight from its two parts.
Kernels weight(const NodeView& view) {
  return view.output().dtype == DType::Complex64 ? Kernels{"Complex"} : Kernels{};
}

/// Where a shape is not known, these are all that it may call.
Kernels broadcasting(const Fact& from, const Fact& to) {
  if (!from.shape || !to.shape) return {"Tile", "Reshape", "Identity"};
  Kernels kernels{elementCount(*from.shape) == elementCount(*to.shape) ? "Identity" : "Tile"};
  if (from.shape->size() < to.shape->size()) kernels.emplace_back("Reshape");
  return kernels;
}

Kernels selection(const NodeView& view) {
  Kernels kernels{"Select"};
  for (size_t index = 0; index < 3; ++index) {
    for (std::string& kernel : broadcasting(view.input(index), view.output())) {
      if (std::ranges::count(kernels, kernel) == 0) kernels.push_back(std::move(kernel));
    }
  }
  return kernels;
}

const std::unordered_map<std::string_view, Rule>& rules() {
  static const std::unordered_map<std::string_view, Rule> kRules{
      {"Const", weight},
      {"Div", division},
      {"RealDiv", division},
      {"DivNoNan", divisionWithoutNan},
      {"Abs", absolute},
      {"ComplexAbs", absolute},
      {"Select", selection},
      {"SelectV2", selection},
      {"BroadcastTo", [](const NodeView& view) { return broadcasting(view.input(0), view.output()); }},
  };
  return kRules;
}

}  // namespace

DType heldType(const Fact& fact) {
  if (isInteger(fact.dtype)) return DType::Int32;
  return isFloating(fact.dtype) ? DType::Float32 : fact.dtype;
}

std::vector<std::string> kernelsOf(const NodeView& view) {
  const std::string& op = view.node().op;
  if (const auto fixed = fixedKernels().find(op); fixed != fixedKernels().end()) return fixed->second;
  if (const auto rule = rules().find(op); rule != rules().end()) return rule->second(view);
  return {op};
}

}  // namespace opscope::tfjs

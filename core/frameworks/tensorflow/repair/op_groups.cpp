#include "core/frameworks/tensorflow/repair/op_groups.hpp"

namespace opscope::rewrite {

const std::vector<std::string>& elementwiseOps() {
  static const std::vector<std::string> kOps{
      "Abs",        "Acos",         "Acosh",      "Add",         "AddN",
      "AddV2",      "Asin",         "Asinh",      "Atan",        "Atan2",
      "Atanh",      "BitwiseAnd",   "BitwiseOr",  "BitwiseXor",  "Cast",
      "Ceil",       "ClipByValue",  "Cos",        "Cosh",        "Div",
      "DivNoNan",   "Elu",          "Equal",      "Erf",         "Erfc",
      "Exp",        "Expm1",        "Floor",      "FloorDiv",    "FloorMod",
      "Greater",    "GreaterEqual", "Inv",        "Invert",      "IsFinite",
      "IsInf",      "IsNan",        "LeakyRelu",  "LeftShift",   "Less",
      "LessEqual",  "Log",          "Log1p",      "LogicalAnd",  "LogicalNot",
      "LogicalOr",  "Maximum",      "Minimum",    "Mod",         "Mul",
      "MulNoNan",   "Neg",          "NotEqual",   "OnesLike",    "Pow",
      "Prelu",      "RealDiv",      "Reciprocal", "Relu",        "Relu6",
      "RightShift", "Rint",         "Round",      "Rsqrt",       "SelectV2",
      "Selu",       "Sigmoid",      "Sign",       "Sin",         "Sinh",
      "Softplus",   "Softsign",     "Sqrt",       "Square",      "SquaredDifference",
      "Sub",        "Tan",          "Tanh",       "TruncateDiv", "TruncateMod",
      "Xdivy",      "Xlog1py",      "Xlogy",      "ZerosLike"};
  return kOps;
}

const std::vector<std::string>& reductionOps() {
  static const std::vector<std::string> kOps{"All", "Any",  "ArgMax", "ArgMin", "EuclideanNorm",
                                             "Max", "Mean", "Min",    "Prod",   "Sum"};
  return kOps;
}

}  // namespace opscope::rewrite

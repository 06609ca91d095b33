#include "tests/core/frameworks/tensorflow/repair/rule_cases.hpp"

#include <array>
#include <cmath>

namespace opscope::test {
namespace {

using A = Attribute;

void addElementwise(CaseMakers& m) {
  add(m,
      {"Elu", "Selu", "Softplus", "Softsign", "Erf", "LeakyRelu", "Reciprocal", "Expm1", "Sinh", "Cosh", "Asinh",
       "Atan", "Ceil", "Sign"},
      [](OpCase& c) {
        c.finish({c.feed(c.floats({3, 7}))});
      });
  add(m, {"Log1p", "Tan", "Atanh", "Asin", "Acos"}, [](OpCase& c) {
    c.finish({c.feed(c.floats({3, 7}, -0.99F, 0.99F))});
  });
  add(m, {"Acosh"}, [](OpCase& c) { c.finish({c.feed(c.floats({9}, 1, 9))}); });
  add(m, {"Neg", "Abs", "Square", "Sign", "Relu"}, [](OpCase& c) { c.finish({c.feed(c.integers({3, 7}))}); });
  add(m, {"Round"}, [](OpCase& c) {
    c.finish({c.feed(Tensor::of<float>({7}, {-2.5F, -1.5F, -0.4F, 0.5F, 1.5F, 2.5F, 2.6F}))});
  });
  add(m, {"IsNan", "IsInf", "IsFinite"}, [](OpCase& c) {
    c.finish({c.feed(Tensor::of<float>({4}, {1, NAN, INFINITY, -INFINITY}))});
  });
  add(m, {"Atan2", "FloorMod", "FloorDiv", "SquaredDifference", "Less", "GreaterEqual", "Maximum"}, [](OpCase& c) {
    c.finish({c.feed(c.floats({4, 1})), c.feed(c.floats({2, 1, 5}))});
  });
  add(m, {"Prelu"}, [](OpCase& c) { c.finish({c.feed(c.floats({4, 5})), c.weight(c.floats({5}))}); });
  add(m, {"FloorMod", "FloorDiv", "RealDiv"}, [](OpCase& c) {
    c.finish({c.feed(c.integers({6, 3}, c.coin() ? -1e9F : -20, 20)),
              c.feed(Tensor::ofInts({c.between(1, 9), -c.between(1, 9), 1000}))});
  });
  add(m, {"Mul", "Equal"}, [](OpCase& c) {
    c.finish({c.feed(c.integers({4, 1}, 0, 3)), c.feed(c.integers({5}, 0, 3))});
  });
  add(m, {"DivNoNan"}, [](OpCase& c) {
    c.finish({c.feed(c.floats({9})), c.feed(c.integers({9}, -2, 2).converted(DType::Float32))});
  });
  add(m, {"ClipByValue"}, [](OpCase& c) {
    c.finish({c.feed(c.floats({9})), c.weight(c.floats({}, -2, 0)), c.weight(c.floats({}, 0, 2))});
  });
  add(m, {"LinSpace"}, [](OpCase& c) {
    c.finish({c.feed(c.floats({})), c.feed(c.floats({})), c.integer(c.between(1, 6))});
  });
  add(m, {"Sin"}, [](OpCase& c) { c.finish({c.weight(c.floats({5}))}); });
}

void addLogic(CaseMakers& m) {
  add(m, {"LogicalNot"}, [](OpCase& c) { c.finish({c.feed(c.bools({9}))}); });
  add(m, {"LogicalOr", "LogicalAnd"}, [](OpCase& c) { c.finish({c.feed(c.bools({4, 1})), c.feed(c.bools({5}))}); });
  add(m, {"Any", "All"}, [](OpCase& c) {
    c.finish({c.feed(c.bools({4, 2, 3})), c.ints({c.between(0, 2)})}, {A::ofBool("keep_dims", c.coin())});
  });
  add(m, {"EuclideanNorm", "ArgMin"}, [](OpCase& c) {
    c.finish({c.feed(c.floats({4, 2, 3})), c.integer(c.between(0, 2))});
  });
  add(m, {"Sum", "ArgMax"}, [](OpCase& c) { c.finish({c.feed(c.integers({4, 3})), c.integer(c.between(0, 1))}); });
  add(m, {"Cast"}, [](OpCase& c) {
    c.finish({c.feed(Tensor::of<float>({5}, {0, 0.5F, 1, 256, -1}))}, {A::ofType("DstT", DType::Bool)});
  });
  add(m, {"SelectV2"}, [](OpCase& c) {
    c.finish({c.feed(c.bools({5})), c.feed(c.floats({4, 1})), c.feed(c.floats({}))});
  });
  add(m, {"BroadcastTo"}, [](OpCase& c) {
    c.finish({c.feed(c.coin() ? c.bools({3, 1}) : c.integers({3, 1})), c.ints({2, 3, 4})});
  });
  add(m, {"Select"}, [](OpCase& c) { c.finish({c.feed(c.bools({7})), c.feed(c.bools({7})), c.feed(c.bools({7}))}); });
  add(m, {"OneHot"}, [](OpCase& c) {
    c.finish({c.feed(c.integers({2, 3}, -1, 5)), c.integer(4), c.weight(c.floats({})), c.weight(c.floats({}))});
  });
  add(m, {"EnsureShape"}, [](OpCase& c) { c.finish({c.feed(c.floats({3}))}, {A::ofShape("shape", Shape{3})}); });
  add(m, {"BatchMatMulV2"}, [](OpCase& c) {
    c.finish({c.feed(c.integers({2, 3, 4})), c.feed(c.integers({2, 4, 5}))});
  });
}

void addArithmetic(CaseMakers& m) {
  add(m, {"Mod", "TruncateMod", "TruncateDiv", "Div"}, [](OpCase& c) {
    const DType dtype = c.coin() ? DType::Float32 : DType::Int32;
    c.finish({c.feed(c.floats({4, 3}, -20, 20).converted(dtype)), c.feed(Tensor::ofInts({2, -3, 7}).converted(dtype))});
  });
  add(m, {"BitwiseAnd", "BitwiseOr", "BitwiseXor"}, [](OpCase& c) {
    const auto words = [&] {
      return Tensor::ofInts(
          {INT32_MIN, INT32_MAX, -1, c.between(-99, 99), c.between(INT32_MIN, INT32_MAX), c.between(0, INT32_MAX)});
    };
    c.finish({c.feed(words().reshaped({6, 1})), c.feed(words())});
  });
  add(m, {"LeftShift", "RightShift"}, [](OpCase& c) {
    c.finish({c.feed(c.integers({4, 1})), c.feed(Tensor::ofInts({0, 1, 5, 17, c.op == "LeftShift" ? 20 : 31}))});
  });
  add(m, {"Invert", "Relu6", "ZerosLike", "OnesLike"}, [](OpCase& c) { c.finish({c.feed(c.integers(c.shape()))}); });
  add(m, {"Erfc", "Rint", "Softmax", "LogSoftmax"}, [](OpCase& c) { c.finish({c.feed(c.floats(c.shape()))}); });
  add(m, {"Xdivy", "Xlogy", "Xlog1py", "MulNoNan"}, [](OpCase& c) {
    c.finish({c.feed(Tensor::of<float>({3}, {0, 2, -1})), c.feed(Tensor::of<float>({2, 3}, {0, 1, 3, -1, 2, 0.5F}))});
  });
  add(m, {"RealDiv"}, [](OpCase& c) { c.finish({c.feed(c.floats({})), c.feed(c.floats({}, 1, 2))}); });
  add(m, {"Transpose"}, [](OpCase& c) {
    const NodeId cast =
        c.graph.add({.name = "cast",
                     .op = "Cast",
                     .inputs = {c.feed(c.integers({2, 3, 4}))},
                     .attributes = {A::ofType("SrcT", DType::Int32), A::ofType("DstT", DType::Float32)}});
    c.finish({{cast}, c.ints({2, 0, 1})});
  });
  add(m, {"Pow"}, [](OpCase& c) { c.finish({c.feed(c.integers({9}, -5, 5)), c.feed(c.integers({9}, 0, 4))}); });
  add(m, {"FakeQuantWithMinMaxVars"}, [](OpCase& c) {
    c.finish({c.feed(c.floats({30})), c.weight(c.floats({}, -2, 0)), c.weight(c.floats({}, 1, 2))},
             {A::ofInt("num_bits", c.between(3, 8)), A::ofBool("narrow_range", c.coin())});
  });
  add(m, {"Cast"}, [](OpCase& c) {
    c.finish({c.feed(c.integers({20}, -1e5F, 1e5F))},
             {A::ofType("DstT", c.pick({DType::UInt8, DType::Int8, DType::Int16, DType::UInt16}))});
  });
  add(m, {"Cast"}, [](OpCase& c) {
    c.finish({c.feed(c.floats({20}, 0, c.pick({3.0F, 200.0F, 1e-4F})))},
             {A::ofType("DstT", c.pick({DType::Float16, DType::UInt8}))});
  });
  add(m, {"AddV2", "Less"}, [](OpCase& c) {
    const Shape shape = c.shape();
    c.finish({c.feed(c.floats(c.partOf(shape))), c.feed(c.floats(c.coin() ? shape : c.partOf(shape)))});
  });
  add(m, {"ClipByValue"}, [](OpCase& c) {
    const Shape shape = c.shape();
    const Shape bounds = c.coin() ? shape : Shape{};
    c.finish({c.feed(c.floats(shape)), c.weight(c.floats(bounds, -2, 0)), c.weight(c.floats(bounds, 0, 2))});
  });
  add(m, {"AddN"}, [](OpCase& c) {
    std::vector<TensorRef> terms(c.between(1, 12));
    for (TensorRef& term : terms) term = c.feed(c.floats({2, 3}));
    c.finish(terms);
  });
  add(m, {"Sum", "Mean", "Max"}, [](OpCase& c) {
    const Shape shape = c.shape();
    Shape axes;
    for (int64_t axis = std::ssize(shape) - 1; axis >= 0 && c.seed != 2; --axis) {
      if (c.coin()) axes.push_back(c.coin() ? axis : axis - std::ssize(shape));
    }
    c.finish({c.feed(c.numbers(shape)), c.ints(axes)}, {A::ofBool("keep_dims", c.coin())});
  });
  add(m, {"ArgMax", "Cumsum"}, [](OpCase& c) {
    const Shape shape = c.shape();
    c.finish({c.feed(c.numbers(shape)), c.integer(c.axisOf(shape))},
             {A::ofBool("exclusive", c.coin()), A::ofBool("reverse", c.coin())});
  });
  add(m, {"Sum"}, [](OpCase& c) { c.finish({c.feed(c.floats({2, 0, 3})), c.integer(c.between(0, 2))}); });
}

void addMatrices(CaseMakers& m) {
  add(m, {"BatchMatMulV2", "BatchMatMulV3"}, [](OpCase& c) {
    const Shape batch = c.shape(1, 4);
    const std::array flips{c.coin(), c.coin()};
    const auto matrices = [&](int64_t rows, int64_t columns, bool isFlipped) {
      Shape shape = c.partOf(batch);
      shape.insert(shape.end(), {isFlipped ? columns : rows, isFlipped ? rows : columns});
      return c.feed(c.floats(shape));
    };
    c.finish({matrices(2, 3, flips[0]), matrices(3, 4, flips[1])},
             {A::ofBool("adj_x", flips[0]), A::ofBool("adj_y", flips[1])});
  });
  add(m, {"Einsum"}, [](OpCase& c) {
    c.finish({c.feed(c.floats({2, 1, 3, 3})), c.feed(c.floats({1, 2, 3, 4}))},
             {A::ofString("equation",
                          c.pick({"...ab,...bc->...ac", "...aa,...ac->c...", "xyaa,zwac->wxc", "...ab,...bc->..."}))});
  });
  add(m, {"MatrixBandPart"}, [](OpCase& c) {
    c.finish({c.feed(c.anyType(c.shape(2))), c.integer(c.between(-1, 1)), c.integer(c.between(-1, 1))});
  });
  add(m, {"MatrixDiag", "MatrixDiagPart"}, [](OpCase& c) { c.finish({c.feed(c.numbers(c.shape(2, 4)))}); });
  add(m, {"MatrixDiagV3"}, [](OpCase& c) {
    c.finish(
        {c.feed(c.floats({2, 3})), c.integer(0), c.integer(c.pick({-1, 5})), c.integer(-1), c.weight(c.floats({}))});
  });
  add(m, {"MatrixSetDiagV3"}, [](OpCase& c) {
    c.finish({c.feed(c.floats(c.coin() ? Shape{2, 3, 4} : Shape{2, 5, 3})), c.feed(c.floats({2, 3})), c.integer(0)});
  });
}

}  // namespace

const CaseMakers& ruleCases() {
  static const CaseMakers kMakers = [] {
    CaseMakers makers;
    for (const auto family : {addElementwise, addLogic, addArithmetic, addMatrices, addMovementCases, addWindowCases})
      family(makers);
    return makers;
  }();
  return kMakers;
}

}  // namespace opscope::test

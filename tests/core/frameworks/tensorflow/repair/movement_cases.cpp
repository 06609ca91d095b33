// Cases of the ops that move elements.
#include <array>
#include <numeric>

#include "tests/core/frameworks/tensorflow/repair/rule_cases.hpp"

namespace opscope::test {
namespace {

using A = Attribute;

void addIndexing(CaseMakers& m) {
  add(m, {"ResizeNearestNeighbor"}, [](OpCase& c) {
    const int64_t mode = c.between(0, 2);
    c.finish({c.feed(c.coin() ? c.floats(c.picture()) : c.integers(c.picture())),
              c.ints({c.between(1, 15), c.between(1, 15)})},
             {A::ofBool("align_corners", mode == 1), A::ofBool("half_pixel_centers", mode == 2)});
  });
  add(m, {"MirrorPad"}, [](OpCase& c) {
    c.finish(
        {c.feed(c.floats(c.picture())), c.pairs({0, 0, c.between(0, 3), c.between(0, 3), c.between(0, 3), 1, 0, 0})},
        {A::ofString("mode", c.coin() ? "REFLECT" : "SYMMETRIC")});
  });
  add(m, {"SparseToDense"}, [](OpCase& c) {
    const TensorRef indices =
        c.pairs(c.between(0, 3) == 0 ? std::vector<int64_t>{} : std::vector<int64_t>{0, c.between(0, 3), 2, 1});
    const bool isEmpty = c.graph.node(indices.node).value.size() == 0;
    c.finish(
        {indices, c.ints({3, 4}), c.feed(c.floats(c.coin() || isEmpty ? Shape{} : Shape{2})), c.feed(c.floats({}))});
  });
  add(m, {"TensorScatterUpdate", "TensorScatterAdd"}, [](OpCase& c) {
    c.finish({c.feed(c.floats({3, 4, 2})), c.pairs({0, 3, 2, 1}), c.feed(c.floats({2, 2}))});
  });
  add(m, {"SpaceToBatchND"}, [](OpCase& c) {
    c.finish({c.feed(c.floats({2, 5, 4, c.between(1, 3)})), c.ints({2, 3}), c.pairs({1, 0, 2, 3})});
  });
  add(m, {"SpaceToBatchND", "BatchToSpaceND"}, [](OpCase& c) {
    c.finish({c.feed(c.floats(c.coin() ? Shape{12, 3, 2, 4} : Shape{12, 3, 2, 4, 2})), c.ints({2, 3, 2}),
              c.pairs({1, 0, 0, 1, 0, 0})});
  });
  add(m, {"BatchToSpaceND"}, [](OpCase& c) {
    c.finish({c.feed(c.floats({12, 3, 2, c.between(1, 3)})), c.ints({2, 3}), c.pairs({1, 0, 2, c.between(0, 2)})});
  });
  add(m, {"SpaceToDepth", "DepthToSpace"}, [](OpCase& c) {
    c.finish({c.feed(c.floats({2, 4, 6, 8}))}, {A::ofInt("block_size", 2)});
  });
  add(m, {"LowerBound", "UpperBound"}, [](OpCase& c) {
    c.finish({c.feed(Tensor::of<float>({1, 4}, {-1, 0, 0, 2})),
              c.feed(c.integers({1, 6}, -3, 3).converted(DType::Float32))});
  });
  add(m, {"Bincount"}, [](OpCase& c) {
    c.finish({c.feed(c.integers({9}, 0, 6)), c.integer(5), c.weight(c.floats({c.coin() ? 9 : 0}))});
  });
  add(m, {"Cumprod"}, [](OpCase& c) {
    c.finish({c.feed(c.floats({3, 5}, -1, 1)), c.integer(c.between(0, 1))},
             {A::ofBool("exclusive", c.coin()), A::ofBool("reverse", c.coin())});
  });
  add(m, {"MatrixBandPart"}, [](OpCase& c) {
    c.finish({c.feed(c.floats({2, 4, 5})), c.integer(c.between(-1, 2)), c.integer(c.between(-1, 2))});
  });
  add(m, {"Einsum"}, [](OpCase& c) {
    const std::array equations{"abc,cbd->da", "abc,cbd->bad", "...c,cbd->...d", "abc,cbd->"};
    c.finish({c.feed(c.floats({2, 3, 4})), c.feed(c.floats({4, 3, 5}))},
             {A::ofString("equation", equations.at(c.between(0, 3)))});
  });
}

void stridedSlice(OpCase& c) {
  Shape shape = c.shape(1, 6);
  for (int64_t& size : shape) size += 1;
  std::array<Shape, 3> bounds;
  std::map<std::string, int64_t> masks;
  const auto addEntry = [&](int64_t begin, int64_t end, int64_t step, const char* mask) {
    if (mask != nullptr) masks[mask] |= int64_t{1} << bounds[0].size();
    bounds[0].push_back(begin);
    bounds[1].push_back(end);
    bounds[2].push_back(step);
  };
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    const int64_t size = shape[axis];
    const int64_t kind = c.between(0, 7);
    if (c.between(0, 5) == 0) addEntry(0, 0, 1, "new_axis_mask");
    if (kind == 0 && !masks.contains("ellipsis_mask")) {
      addEntry(0, 0, 1, "ellipsis_mask");
      ++axis;
    } else if (kind == 1) {
      addEntry(c.between(-size, size - 1), 0, 1, "shrink_axis_mask");
    } else if (kind < 4) {
      addEntry(c.pick({size + 2, int64_t{-1}, int64_t{1}}), c.pick({-size - 3, int64_t{0}}), -c.between(1, 2),
               c.pick<const char*>({nullptr, "begin_mask", "end_mask"}));
    } else {
      addEntry(c.pick({-size - 2, int64_t{-2}, int64_t{1}}), c.pick({size + 3, size, int64_t{-1}}), c.between(1, 2),
               c.pick<const char*>({nullptr, "begin_mask", "end_mask"}));
    }
  }
  std::vector<Attribute> attributes;
  attributes.reserve(masks.size());
  for (const auto& [name, bits] : masks) attributes.push_back(A::ofInt(name, bits));
  c.finish({c.feed(c.anyType(shape)), c.ints(bounds[0]), c.ints(bounds[1]), c.ints(bounds[2])}, attributes);
}

void addSlicing(CaseMakers& m) {
  for (int kind = 0; kind < 4; ++kind) {
    add(m, {"StridedSlice"}, [kind](OpCase& c) {
      c.random.discard(100ULL * kind);
      stridedSlice(c);
    });
  }
  add(m, {"Slice"}, [](OpCase& c) {
    const Shape shape = c.shape();
    Shape begins;
    Shape counts;
    for (const int64_t size : shape) {
      begins.push_back(c.between(0, size - 1));
      counts.push_back(c.coin() ? -1 : c.between(1, size - begins.back()));
    }
    c.finish({c.feed(c.anyType(shape)), c.ints(begins), c.ints(counts)});
  });
  add(m, {"ReverseV2"}, [](OpCase& c) {
    const Shape shape = c.shape();
    c.finish({c.feed(c.anyType(shape)), c.ints({c.axisOf(shape)})});
  });
  add(m, {"Reverse"}, [](OpCase& c) { c.finish({c.feed(c.floats({2, 3, 4})), c.weight(c.bools({3}))}); });
  add(m, {"Roll"}, [](OpCase& c) {
    c.finish({c.feed(c.floats({2, 3, 4})), c.ints({c.between(-5, 5), 1}), c.ints({-1, 1})});
  });
  add(m, {"ReverseSequence"}, [](OpCase& c) {
    c.finish({c.feed(c.floats({4, 2, 3})), c.feed(c.integers({3}, 0, 5))},
             {A::ofInt("seq_dim", 0), A::ofInt("batch_dim", 2)});
  });
  add(m, {"GatherV2"}, [](OpCase& c) {
    const Shape shape = c.shape(1, 6);
    const int64_t axis = c.between(0, std::ssize(shape) - 1);
    const int64_t batchAxes = c.between(0, axis);
    Shape places(shape.begin(), shape.begin() + batchAxes);
    places.resize(batchAxes + c.between(0, 2), 2);
    c.finish({c.feed(c.anyType(shape)), c.feed(c.integers(places, 0, static_cast<float>(shape[axis]))),
              c.integer(axis - (c.coin() ? std::ssize(shape) : 0))},
             {A::ofInt("batch_dims", batchAxes)});
  });
  add(m, {"GatherNd"}, [](OpCase& c) {
    c.finish({c.feed(c.anyType({3, 4, 3})), c.feed(c.integers({2, 2, c.between(1, 3)}, 0, 3))});
  });
  add(m, {"ScatterNd"}, [](OpCase& c) {
    c.finish({c.feed(c.integers({2, 2, 2}, 0, 3)), c.feed(c.numbers({2, 2, 5})), c.ints({3, 4, 5})});
  });
  add(m, {"UnsortedSegmentSum"}, [](OpCase& c) {
    c.finish({c.feed(c.floats({6, 2})), c.feed(c.integers({6}, -2, 3)), c.integer(4)});
  });
  add(m, {"Where"}, [](OpCase& c) { c.finish({c.feed(Tensor::of<float>({2, 2}, {0, 0.5F, 256, -1}))}); });
  add(m, {"Bucketize"}, [](OpCase& c) {
    c.finish({c.feed(c.integers({3, 4}, -3, 4))}, {A::ofFloats("boundaries", {-1, 0.5, 2})});
  });
}

void addShaping(CaseMakers& m) {
  add(m, {"Transpose"}, [](OpCase& c) {
    const Shape shape = c.shape();
    Shape order(shape.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::shuffle(order, c.random);
    c.finish({c.feed(c.anyType(shape)), c.ints(order)});
  });
  add(m, {"Tile"}, [](OpCase& c) {
    const Shape shape = c.shape();
    Shape counts(shape.size());
    for (int64_t& count : counts) count = c.between(1, 2);
    c.finish({c.feed(c.anyType(shape)), c.ints(counts)});
  });
  add(m, {"Tile"}, [](OpCase& c) { c.finish({c.feed(c.floats({})), c.ints({})}); });
  add(m, {"Pad", "PadV2", "MirrorPad"}, [](OpCase& c) {
    const Tensor x = c.numbers(c.shape());
    Shape margins(2 * x.rank());
    for (int64_t& margin : margins) margin = c.between(0, 2) / 2;
    std::vector inputs{c.feed(x), c.pairs(margins)};
    if (c.op == "PadV2") inputs.push_back(c.weight(c.floats({}).converted(x.dtype())));
    c.finish(inputs, {A::ofString("mode", "SYMMETRIC")});
  });
  add(m, {"BroadcastTo"}, [](OpCase& c) {
    const Shape shape = c.shape();
    c.finish({c.feed(c.anyType(c.partOf(shape))), c.ints(shape)});
  });
  add(m, {"Fill"}, [](OpCase& c) { c.finish({c.ints(c.shape()), c.feed(c.anyType({}))}); });
  add(m, {"ExpandDims"}, [](OpCase& c) { c.finish({c.feed(c.floats({2, 3})), c.integer(c.between(-3, 2))}); });
  add(m, {"Squeeze"}, [](OpCase& c) {
    c.finish({c.feed(c.floats({1, 3, 1}))}, {A::ofInts("squeeze_dims", c.pick<Shape>({{}, {-1, 0}, {2}}))});
  });
  add(m, {"ShapeN"}, [](OpCase& c) { c.finish({c.feed(c.floats({2, 3})), c.feed(c.floats({4}))}, {}, 2); });
  add(m, {"OneHot"}, [](OpCase& c) {
    const Shape shape = c.shape(1, 5);
    c.finish({c.feed(c.integers(shape, -2, 4)), c.integer(3), c.integer(5), c.integer(-1)},
             {A::ofInt("axis", c.between(0, std::ssize(shape)))});
  });
  add(m, {"Select"}, [](OpCase& c) {
    c.finish({c.feed(c.bools({3})), c.feed(c.floats({3, 3})), c.feed(c.floats({3, 3}))});
  });
  add(m, {"SelectV2"}, [](OpCase& c) {
    const Shape shape = c.shape();
    c.finish({c.feed(c.bools(c.partOf(shape))), c.feed(c.integers(shape)), c.feed(c.integers(c.partOf(shape)))});
  });
  add(m, {"TopKV2"}, [](OpCase& c) {
    c.finish({c.feed(c.numbers(c.shape())), c.integer(1)}, {A::ofBool("sorted", c.coin())}, 2);
  });
}

void addJoining(CaseMakers& m) {
  add(m, {"ConcatV2", "Pack"}, [](OpCase& c) {
    Shape shape = c.shape(1, 6);
    const int64_t axis = c.axisOf(shape);
    const DType dtype = c.anyType({}).dtype();
    std::vector<TensorRef> inputs(c.pick({2, 3, 19}));
    for (TensorRef& input : inputs) {
      if (c.op == "ConcatV2") shape[normalizeAxis(axis, shape.size())] = c.between(0, 3);
      input = c.feed(c.floats(shape).converted(dtype));
    }
    const Attribute count = A::ofInt("N", std::ssize(inputs));
    if (c.op == "ConcatV2") inputs.push_back(c.integer(axis));
    c.finish(inputs, {count, A::ofInt("axis", axis)});
  });
  add(m, {"Split", "SplitV", "Unpack"}, [](OpCase& c) {
    Shape shape = c.shape();
    const int64_t axis = c.axisOf(shape);
    shape[normalizeAxis(axis, shape.size())] = c.op == "Unpack" ? 2 : 4;
    const TensorRef x = c.feed(c.anyType(shape));
    if (c.op == "Unpack") return c.finish({x}, {A::ofInt("axis", axis), A::ofInt("num", 2)}, 2);
    c.finish(c.op == "Split" ? std::vector{c.integer(axis), x} : std::vector{x, c.ints({-1, 1}), c.integer(axis)},
             {A::ofInt("num_split", 2)}, 2);
  });
}

}  // namespace

void addMovementCases(CaseMakers& m) {
  for (const auto family : {addIndexing, addSlicing, addShaping, addJoining}) family(m);
}

}  // namespace opscope::test

// Views, and the ops that move, pick or repeat elements.
#include "core/program/ops/movement.hpp"

#include <algorithm>

#include "core/program/ops/generation.hpp"
#include "core/program/ops/indexing.hpp"
#include "core/program/ops/late.hpp"
#include "core/program/ops/views.hpp"
#include "core/program/partial/rules.hpp"

namespace opscope::partial {
namespace {

using ops::integerOf;
using ops::integersOf;

Shape::const_iterator at(const Shape& shape, size_t axis) { return shape.begin() + static_cast<ptrdiff_t>(axis); }

PartialShapes unchanged(Inputs inputs) { return {known(inputs, 0)}; }

PartialShapes shapeVector(Inputs inputs) {
  const PartialShape& x = known(inputs, 0);
  return one({x ? std::ssize(*x) : kUnknown});
}

PartialShapes reshape(const ops::Reshape& op, Inputs inputs) {
  PartialShape shape = sizesIn(inputs, 1);
  const PartialShape& x = known(inputs, 0);
  for (size_t axis = 0; op.zeroKeepsSize && shape && axis < shape->size(); ++axis) {
    if ((*shape)[axis] == 0) (*shape)[axis] = x && axis < x->size() ? (*x)[axis] : kUnknown;
  }
  if (shape && x && isFullyKnown(*x) && std::ranges::count(*shape, kUnknown) == 1) {
    int64_t others = 1;
    for (const int64_t size : *shape) others = size == kUnknown ? others : product(others, size);
    *std::ranges::find(*shape, kUnknown) = quotient(elementCount(*x), others);
  }
  return {shape};
}

PartialShapes squeeze(const ops::Squeeze& op, Inputs inputs) {
  const PartialShape& x = known(inputs, 0);
  // Without named axes, an unknown size may be 1 and go, or stay.
  if (!x || (op.axes.empty() && !isFullyKnown(*x))) return {};
  std::vector<bool> isNamed(x->size());
  for (const int64_t axis : op.axes) isNamed[normalizeAxis(axis, x->size())] = true;
  Shape shape;
  for (size_t axis = 0; axis < x->size(); ++axis) {
    const bool goes = op.axes.empty() ? (*x)[axis] == 1 : isNamed[axis];
    if (!goes) shape.push_back((*x)[axis]);
  }
  return one(shape);
}

PartialShapes withNewAxis(PartialShape shape, std::optional<int64_t> axis, int64_t size) {
  if (!shape || !axis) return {};
  shape->insert(at(*shape, normalizeAxis(*axis, shape->size() + 1)), size);
  return {shape};
}

PartialShapes expandDims(Inputs inputs) { return withNewAxis(known(inputs, 0), integerOf(inputs, 1), 1); }

PartialShapes oneHot(const ops::OneHot& op, Inputs inputs) {
  return withNewAxis(known(inputs, 0), op.axis, sizesIn(inputs, 1, 1)[0]);
}

PartialShapes transpose(Inputs inputs) {
  const auto order = integersOf(inputs, 1);
  if (!order) return {};
  const Shape x = knownOfRank(inputs, 0, order->size());
  Shape shape;
  for (const int64_t axis : *order) shape.push_back(x[normalizeAxis(axis, x.size())]);
  return one(shape);
}

PartialShapes concat(const ops::Concat& op, Inputs inputs) {
  const auto ranked = std::ranges::find_if(inputs, [](const Fact& fact) { return fact.knownShape().has_value(); });
  if (ranked == inputs.end()) return {};
  Shape shape(ranked->knownShape()->size(), kUnknown);
  const size_t along = normalizeAxis(op.axis, shape.size());
  shape[along] = 0;
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Shape part = knownOfRank(inputs, i, shape.size());
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      shape[axis] = axis == along ? sum(shape[axis], part[axis]) : either(shape[axis], part[axis]);
    }
  }
  return one(shape);
}

PartialShapes pad(Inputs inputs) {
  PartialShape shape = known(inputs, 0);
  if (!shape) return {};
  const Shape margins = sizesIn(inputs, 1, 2 * shape->size());
  for (size_t axis = 0; axis < shape->size(); ++axis) {
    (*shape)[axis] = sum((*shape)[axis], sum(margins[2 * axis], margins[2 * axis + 1]));
  }
  return {shape};
}

PartialShapes slice(Inputs inputs) {
  const PartialShape& x = known(inputs, 0);
  if (!x) return {};
  Shape shape(x->size(), kUnknown);
  PartialShape begin = sizesIn(inputs, 1);
  std::optional<KnownElements> sizes = elementsOf(ops::operand(inputs, 2));
  if (!begin || !sizes) return one(shape);
  constexpr int32_t kToTheEnd = -1;
  begin->resize(x->size(), 0);
  sizes->resize(x->size(), kToTheEnd);
  for (size_t axis = 0; axis < x->size(); ++axis) {
    if ((*sizes)[axis] != kToTheEnd) {
      shape[axis] = (*sizes)[axis].value_or(kUnknown);
    } else if ((*x)[axis] != kUnknown && (*begin)[axis] != kUnknown) {
      shape[axis] = (*x)[axis] - (*begin)[axis];
    }
  }
  return one(shape);
}

PartialShapes stridedSlice(const ops::StridedSlice& op, Inputs inputs) {
  const PartialShape& x = known(inputs, 0);
  const std::optional<KnownElements> begin = elementsOf(ops::operand(inputs, 1));
  const std::optional<KnownElements> end = elementsOf(ops::operand(inputs, 2));
  const std::optional<KnownElements> strides = elementsOf(ops::operand(inputs, 3));
  if (!x || !begin || !end || !strides || end->size() != begin->size() || strides->size() != begin->size()) return {};
  const ops::SliceMasks& masks = op.masks;
  const auto has = ops::SliceMasks::has;
  const auto countOf = [&](size_t entry, int64_t size) {
    const bool opensBegin = has(masks.begin, entry);
    const bool opensEnd = has(masks.end, entry);
    const bool hasBounds = (opensBegin || (*begin)[entry]) && (opensEnd || (*end)[entry]);
    if (size == kUnknown || !hasBounds || !(*strides)[entry]) return kUnknown;
    return ops::pythonSlice(size, opensBegin ? std::nullopt : (*begin)[entry], opensEnd ? std::nullopt : (*end)[entry],
                            *(*strides)[entry])
        .count;
  };

  int64_t unnamedAxes = std::ssize(*x);
  for (size_t entry = 0; entry < begin->size(); ++entry)
    unnamedAxes -= has(masks.ellipsis | masks.newAxis, entry) ? 0 : 1;
  if (unnamedAxes < 0) return {};
  Shape shape;
  size_t axis = 0;
  for (size_t entry = 0; entry < begin->size(); ++entry) {
    if (has(masks.ellipsis, entry)) {
      for (; unnamedAxes > 0; --unnamedAxes) shape.push_back((*x)[axis++]);
    } else if (has(masks.newAxis, entry)) {
      shape.push_back(1);
    } else if (has(masks.shrinkAxis, entry)) {
      ++axis;
    } else {
      shape.push_back(countOf(entry, (*x)[axis++]));
    }
  }
  shape.insert(shape.end(), at(*x, axis), x->end());
  return one(shape);
}

PartialShapes split(const ops::Split& op, Inputs inputs) {
  const PartialShape& x = known(inputs, 0);
  const std::optional<int64_t> named = integerOf(inputs, 1);
  if (!x || !named) return {};
  const size_t axis = normalizeAxis(*named, x->size());
  Shape sizes = inputs.size() > 2 ? sizesIn(inputs, 2, op.parts) : Shape(op.parts, quotient((*x)[axis], op.parts));
  if ((*x)[axis] != kUnknown && std::ranges::count(sizes, kUnknown) == 1) {
    int64_t rest = (*x)[axis];
    for (const int64_t size : sizes) rest -= size == kUnknown ? 0 : size;
    *std::ranges::find(sizes, kUnknown) = rest;
  }
  PartialShapes parts(op.parts, x);
  for (size_t i = 0; i < parts.size(); ++i) parts[i].value()[axis] = sizes[i];
  return parts;
}

PartialShapes gather(const ops::Gather& op, Inputs inputs) {
  const PartialShape& x = known(inputs, 0);
  const PartialShape& indices = known(inputs, 1);
  const std::optional<int64_t> named = integerOf(inputs, 2);
  if (!x || !indices || !named) return {};
  const size_t axis = normalizeAxis(*named, x->size());
  Shape shape(x->begin(), at(*x, axis));
  shape.insert(shape.end(), at(*indices, op.batchRank(indices->size())), indices->end());
  shape.insert(shape.end(), at(*x, axis + 1), x->end());
  return one(shape);
}

PartialShapes gatherNd(Inputs inputs) {
  const PartialShape& x = known(inputs, 0);
  const PartialShape& indices = known(inputs, 1);
  if (!x || !indices || indices->empty()) return {};
  const int64_t depth = indices->back();
  if (depth == kUnknown || depth > std::ssize(*x)) return {};
  Shape shape(indices->begin(), indices->end() - 1);
  shape.insert(shape.end(), at(*x, depth), x->end());
  return one(shape);
}

PartialShapes tile(Inputs inputs) {
  PartialShape shape = known(inputs, 0);
  if (!shape) return {};
  std::ranges::transform(*shape, sizesIn(inputs, 1, shape->size()), shape->begin(), product);
  return {shape};
}

PartialShapes broadcastTo(Inputs inputs) { return {sizesIn(inputs, 1)}; }
PartialShapes randomNumbers(Inputs inputs) { return {sizesIn(inputs, 0)}; }
PartialShapes range(Inputs /*inputs*/) { return one({kUnknown}); }
PartialShapes late(const ops::Late& op, Inputs /*inputs*/) {
  return PartialShapes(op.types.size(), op.shape);
}  // NOLINT(modernize-return-braced-init-list)

}  // namespace

void addMovement(Rules& rules) {
  rules.addFor<ops::Reverse, ops::ReverseSequence, ops::ScatterNd>(unchanged);
  rules.addFor<ops::ShapeOf>(shapeVector);
  rules.add(reshape);
  rules.add(squeeze);
  rules.addFor<ops::ExpandDims>(expandDims);
  rules.add(oneHot);
  rules.addFor<ops::Transpose>(transpose);
  rules.add(concat);
  rules.addFor<ops::Pad>(pad);
  rules.addFor<ops::Slice>(slice);
  rules.add(stridedSlice);
  rules.add(split);
  rules.add(gather);
  rules.addFor<ops::GatherNd>(gatherNd);
  rules.addFor<ops::Tile>(tile);
  rules.addFor<ops::BroadcastTo>(broadcastTo);
  rules.addFor<ops::Random>(randomNumbers);
  rules.addFor<ops::Range>(range);
  rules.add(late);
}

}  // namespace opscope::partial

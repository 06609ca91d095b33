#include "core/convert/op_view.hpp"

#include "core/tensor/error.hpp"

namespace opscope::convert {

bool OpView::hasConstantSettings() const {
  for (size_t index = 1; index < inputCount(); ++index) {
    if (!isConstant(index)) return false;
  }
  return true;
}

const Tensor& OpView::tensor(size_t index) const {
  if (!isConstant(index)) fail("an operand of its {} is known only when the model runs", op.operation->name());
  return input(index).constant.tensor();
}

const Shape& OpView::knownShape(size_t index) const {
  const PartialShape& shape = input(index).knownShape();
  if (!shape) fail("the rank of an operand of its {} is known only when the model runs", op.operation->name());
  return *shape;
}

}  // namespace opscope::convert

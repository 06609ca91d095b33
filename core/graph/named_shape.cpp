#include "core/graph/named_shape.hpp"

#include "core/tensor/text.hpp"

namespace opscope {

std::string namedShapeText(const Shape& shape, const DeclaredTensor& declared, std::string_view times, size_t longest) {
  std::vector<std::string> sizes;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    const std::string name = declared.sizeNames.size() == shape.size() ? declared.sizeNames[axis] : "";
    const bool showsName = shape[axis] < 0 && !name.empty() && name.size() <= longest;
    sizes.push_back(showsName ? name : shapeText({shape[axis]}));
  }
  return sizes.empty() ? shapeText(shape) : joined(sizes, times);
}

}  // namespace opscope

#pragma once

#include <QImage>

#include "core/tensor/tensor.hpp"
#include "core/workbench/tensors/feature_maps.hpp"

// Each picture has at most `most` pixels a side, and costs no more than that however large the tensor is.
namespace opscope {

/// Zero is dark, positive values glow warm and negative ones cool, and what is not finite is pink. `reach` is the
/// magnitude that is brightest; with 0, it is the largest in the picture.
QImage mapPicture(const Tensor& tensor, const MapLayout& layout, int64_t map, double reach, QSize most);

/// The first three maps as red, green and blue.
QImage colorPicture(const Tensor& tensor, const MapLayout& layout, double black, double white, QSize most);

}  // namespace opscope

#pragma once

#include <string>
#include <string_view>

#include "core/tensor/tensor.hpp"

namespace opscope {

bool isNpy(std::string_view bytes);
/// Reads NumPy's .npy format, in either byte order and either memory order.
Tensor decodeNpy(std::string_view bytes);
std::string encodeNpy(const Tensor& tensor);

}  // namespace opscope

#pragma once

#include "core/framework/dialect.hpp"

namespace opscope::onnx {

inline constexpr FileType kFile{"ONNX", ".onnx"};

const Dialect& dialect();

}  // namespace opscope::onnx

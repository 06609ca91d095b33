#pragma once

#include "core/formats/format.hpp"

namespace opscope::onnx {

/// ONNX's binary files, with any external data beside them. nodes.hpp says how one lies in a Graph.
const Format& format();

}  // namespace opscope::onnx

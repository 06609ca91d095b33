#pragma once

#include <onnx.pb.h>

#include "core/formats/format.hpp"

namespace opscope::onnx {

/// The nodes, functions and endpoints of a model, as nodes.hpp describes them. It takes them out of the message.
Graph readGraph(schema::Model& model, const ModelFile& file);

}  // namespace opscope::onnx

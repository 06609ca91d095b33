#pragma once

#include "core/frameworks/tfjs/formats/json.hpp"

namespace opscope::tfjs {

/// Whether a model.json describes Keras's layers, and no graph of ops.
bool isLayersModel(const Json& document);
/// Its graph has Keras's dialect.
Graph readLayersModel(const Json& document, const ModelFile& file);

}  // namespace opscope::tfjs

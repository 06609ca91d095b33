#include "core/catalog/model_hints.hpp"

#include "core/frameworks/tflite/dialect.hpp"
#include "core/frameworks/tflite/formats/model_metadata.hpp"

namespace opscope {

ModelHints hintsOf(const Graph& graph) {
  return graph.fileType == &kTfliteFile ? tflite::readHints(graph) : ModelHints{};
}

}  // namespace opscope

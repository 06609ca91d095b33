#pragma once

#include "core/framework/writer.hpp"

namespace opscope::tflite {

/// Keeps quantisation, signatures, metadata and the files packed after the model. Sparse weights are written dense.
const Writer& writer();

/// The file of a prepared graph. Throws for a node of which the reader has not understood everything.
std::string writtenBytes(const Graph& graph);
/// The ops of the main graph or of a function as they are written: by their ids, but each after its operands.
std::vector<NodeId> operatorsInOrder(const Graph& graph, int32_t function);

}  // namespace opscope::tflite

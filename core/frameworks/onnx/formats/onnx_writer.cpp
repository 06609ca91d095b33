#include "core/frameworks/onnx/formats/onnx_writer.hpp"

#include "core/backends/reference/reference_backend.hpp"
#include "core/frameworks/onnx/dialect.hpp"
#include "core/frameworks/onnx/formats/graph_writer.hpp"
#include "core/frameworks/onnx/formats/writer_names.hpp"
#include "core/frameworks/onnx/narrow_types.hpp"
#include "core/lower/lower.hpp"
#include "core/rewrite/surgery.hpp"
#include "core/runtime/executor.hpp"

namespace opscope::onnx {
namespace {

bool isDeclared(const DeclaredTensor& tensor) {
  return !tensor.unparsed.empty() || (tensor.dtype != DType::Unknown && tensor.shape);
}

/// From the declared inputs alone, so that a dynamic size stays one. What does not follow from them is left to the
/// runtime.
Graph withDeclared(Graph graph, const std::vector<TensorRef>& tensors) {
  // Lowering counts a node's outputs by its declarations.
  const std::vector<std::vector<bool>> isNamed = outputsToName(graph);
  for (size_t id = 0; id < isNamed.size(); ++id) graph.nodes[id].outputs.resize(isNamed[id].size());
  std::vector<LowerInput> inputs;
  for (const Endpoint& input : graph.inputs) {
    const DeclaredTensor& declared = declaredAt(graph, input.tensor);
    inputs.push_back({input.tensor, declared.dtype, declared.shape});
  }
  const Lowered lowered = lower(graph, inputs, tensors, [](const Op& op, const std::vector<Tensor>& operands) {
    return evaluateOp(referenceBackend(), op, operands);
  });
  for (const TensorRef tensor : tensors) {
    const std::vector<Fact>& facts = lowered.nodeFacts[tensor.node];
    if (tensor.port >= std::ssize(facts)) continue;
    DeclaredTensor& declared = graph.nodes[tensor.node].outputs[tensor.port];
    if (declared.dtype == DType::Unknown) declared.dtype = facts[tensor.port].dtype;
    if (const ElementType* narrow = narrowTypeOf(graph, tensor)) {
      declared.dtype = narrow->dtype;
      declared.exactType = narrow->name;
    }
    if (!declared.shape) declared.shape = facts[tensor.port].knownShape();
  }
  return graph;
}

class OnnxWriter final : public Writer {
 public:
  const FileType& fileType() const override { return kFile; }
  Graph prepare(const Graph& graph) const override { return rewrite::pruned(graph); }

  std::vector<WrittenFile> write(const Graph& graph) const override {
    std::vector<TensorRef> undeclared;
    for (const Endpoint& output : graph.outputs) {
      if (!isDeclared(declaredAt(graph, output.tensor))) undeclared.push_back(output.tensor);
    }
    return undeclared.empty() ? writeModel(graph).files : writeModel(withDeclared(graph, undeclared)).files;
  }
};

}  // namespace

const Writer& writer() {
  static const OnnxWriter kWriter;
  return kWriter;
}

}  // namespace opscope::onnx

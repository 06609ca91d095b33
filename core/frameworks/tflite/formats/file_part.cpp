#include "core/frameworks/tflite/formats/file_part.hpp"

#include <algorithm>
#include <map>

#include "core/frameworks/tflite/formats/kept_file.hpp"
#include "core/frameworks/tflite/formats/model_fields.hpp"
#include "core/frameworks/tflite/formats/tensors.hpp"
#include "core/frameworks/tflite/formats/tflite_writer.hpp"
#include "core/tensor/error.hpp"

namespace opscope::tflite {
namespace {

constexpr size_t kWordBytes = sizeof(uint32_t);
constexpr size_t kMostBytes = (size_t{1} << 31U) - 1;

/// Changes the lists of a copy of a flatbuffer. Positions are those of the original.
class Patcher {
 public:
  explicit Patcher(std::span<const std::byte> file) : bytes(Blob{file}.text()) {}

  /// A field can point only forward, so the new list goes at the end.
  void replaceInts(const FlatTable& table, int field, const std::vector<int32_t>& values) {
    const uint64_t position = table.fieldPosition(field);
    if (position == 0 && values.empty()) return;
    if (position == 0) fail("the file lacks a list that would have to change. Run the whole model");
    const size_t start = (bytes.size() + kWordBytes - 1) / kWordBytes * kWordBytes;
    bytes.resize(start + kWordBytes * (1 + values.size()));
    put(position, start - position);
    put(start, values.size());
    for (size_t i = 0; i < values.size(); ++i) put(start + kWordBytes * (1 + i), values[i]);
  }

  /// Keeps the items at these rising indices.
  void keepTables(const FlatTable& table, int field, const std::vector<size_t>& kept) {
    const uint64_t start = table.targetPosition(field);
    if (start == 0) return;
    const std::vector<uint32_t> offsets = table.numbers<uint32_t>(field);
    put(start, kept.size());
    for (size_t i = 0; i < kept.size(); ++i)
      put(start + kWordBytes * (1 + i), offsets.at(kept[i]) + kWordBytes * (kept[i] - i));
  }

  std::string bytes;

 private:
  void put(uint64_t position, uint64_t value) {
    const auto word = static_cast<uint32_t>(value);
    bytes.replace(position, kWordBytes, reinterpret_cast<const char*>(&word), kWordBytes);
  }
};

/// The file that a graph was read from, or for a graph that was made or changed, the one that it is written as.
struct GraphFile {
  explicit GraphFile(const Graph& graph)
      : written(isWithoutFile(graph) ? writtenBytes(graph) : ""),
        bytes(written.empty() ? keptFile(graph) : std::as_bytes(std::span(written))),
        flat(bytes),
        ops(operatorsInOrder(graph, kMainGraph)) {
    if (written.empty()) std::ranges::sort(ops);
  }

  std::string written;
  std::span<const std::byte> bytes;
  FlatBuffer flat;
  std::vector<NodeId> ops;  ///< the main graph's, in the order of the file's
};

std::map<TensorRef, int32_t> tensorIndices(const Graph& graph, const FlatTable& subgraph,
                                           const std::vector<NodeId>& ops) {
  const std::vector<FlatTable> tables = subgraph.tables(SubgraphField::Operators);
  const std::vector<int32_t> inputs = subgraph.numbers<int32_t>(SubgraphField::Inputs);
  if (tables.size() != ops.size() || inputs.size() != graph.inputs.size())
    fail("the graph has changed since its file was read. Choose one of opscope's own backends");
  std::map<TensorRef, int32_t> indices;
  for (size_t i = 0; i < inputs.size(); ++i) indices[graph.inputs[i].tensor] = inputs[i];
  for (size_t i = 0; i < ops.size(); ++i) {
    int32_t port = 0;
    for (const int32_t index : tables[i].numbers<int32_t>(OperatorField::Outputs)) indices[{ops[i], port++}] = index;
  }
  return indices;
}

std::map<TensorRef, FlatTable> tensorTables(const Graph& graph, GraphFile& file) {
  const FlatTable subgraph = file.flat.root().tables(ModelField::Subgraphs).at(0);
  const std::vector<FlatTable> tensors = subgraph.tables(SubgraphField::Tensors);
  std::map<TensorRef, FlatTable> tables;
  for (const auto& [tensor, index] : tensorIndices(graph, subgraph, file.ops)) {
    if (index != -1) tables[tensor] = itemAt(tensors, index, "tensor");
  }
  return tables;
}

struct Needs {
  std::vector<bool> nodes;
  std::vector<bool> feeds;
};

Needs needsOf(const Graph& graph, const std::vector<NodeId>& ops, const std::vector<TensorRef>& feeds,
              std::vector<TensorRef> open) {
  const auto isFetched = [&](const Endpoint& output) { return std::ranges::count(open, output.tensor) > 0; };
  const bool isWhole = std::ranges::all_of(graph.outputs, isFetched) &&
                       std::ranges::is_permutation(feeds, graph.inputs, {}, {}, &Endpoint::tensor);
  for (const NodeId id : ops) {
    // An op without results assigns a variable, which others may read.
    if (isWhole || graph.node(id).outputs.empty()) open.push_back({id});
  }
  Needs needs{std::vector<bool>(graph.nodes.size()), std::vector<bool>(feeds.size())};
  while (!open.empty()) {
    const TensorRef tensor = open.back();
    open.pop_back();
    if (const auto fed = std::ranges::find(feeds, tensor); fed != feeds.end()) {
      needs.feeds[fed - feeds.begin()] = true;
    } else if (tensor && !needs.nodes[tensor.node]) {
      const Node& node = graph.node(tensor.node);
      if (node.isPlaceholder()) fail("'{}' is needed, but is not fed. Give it as an input", node.name);
      needs.nodes[tensor.node] = true;
      open.insert(open.end(), node.inputs.begin(), node.inputs.end());
    }
  }
  return needs;
}

}  // namespace

std::map<TensorRef, Shape> storedShapes(const Graph& graph) {
  GraphFile file(graph);
  std::map<TensorRef, Shape> shapes;
  for (const auto& [tensor, table] : tensorTables(graph, file)) shapes[tensor] = storedShape(table);
  return shapes;
}

std::string fileWithShapes(const Graph& graph, const std::map<TensorRef, Shape>& shapes) {
  GraphFile file(graph);
  Patcher patcher(file.bytes);
  const std::map<TensorRef, FlatTable> tables = tensorTables(graph, file);
  for (const auto& [tensor, shape] : shapes)
    patcher.replaceInts(tables.at(tensor), TensorField::Sizes, {shape.begin(), shape.end()});
  return std::move(patcher.bytes);
}

FilePart filePart(const Graph& graph, const std::vector<TensorRef>& feeds, const std::vector<TensorRef>& fetches) {
  GraphFile file(graph);
  const FlatTable root = file.flat.root();
  if (file.bytes.size() > kMostBytes || !root.tables(ModelField::ExternalBuffers).empty())
    fail("the model must be one file of under 2 GB, with its weights inside. Choose one of opscope's own backends");
  const FlatTable subgraph = root.tables(ModelField::Subgraphs).at(0);
  const std::vector<NodeId>& ops = file.ops;
  const std::map<TensorRef, int32_t> indices = tensorIndices(graph, subgraph, ops);
  const auto indexOf = [&](TensorRef tensor) {
    if (!indices.contains(tensor))
      fail("'{}' is neither an input nor an op's result in the main graph. Choose another", tensorName(graph, tensor));
    return indices.at(tensor);
  };
  std::vector<int32_t> outputs(fetches.size());
  std::ranges::transform(fetches, outputs.begin(), indexOf);
  const Needs needs = needsOf(graph, ops, feeds, fetches);

  FilePart part;
  std::vector<int32_t> inputs;
  for (size_t i = 0; i < feeds.size(); ++i) {
    if (!needs.feeds[i]) continue;
    if (needs.nodes[feeds[i].node])
      fail("'{}' cannot be fed while its op's other results are needed. Feed them all", tensorName(graph, feeds[i]));
    part.feeds.push_back(i);
    inputs.push_back(indexOf(feeds[i]));
  }
  std::vector<size_t> kept;
  for (size_t i = 0; i < ops.size(); ++i) {
    if (needs.nodes[ops[i]]) part.nodes.push_back(ops[kept.emplace_back(i)]);
  }
  Patcher patcher(file.bytes);
  patcher.keepTables(root, ModelField::Signatures, {});
  patcher.keepTables(subgraph, SubgraphField::Operators, kept);
  patcher.replaceInts(subgraph, SubgraphField::Inputs, inputs);
  patcher.replaceInts(subgraph, SubgraphField::Outputs, outputs);
  part.bytes = std::move(patcher.bytes);
  return part;
}

}  // namespace opscope::tflite

#include "core/frameworks/tensorflow/repair/list_uses.hpp"

#include <algorithm>

#include "core/frameworks/tensorflow/repair/list_items.hpp"
#include "core/graph/reach.hpp"

namespace opscope::rewrite {
namespace {

using Reader = std::pair<NodeId, size_t>;  // with the input that it reads by

bool isWrite(const Node& node) { return node.op == "TensorListSetItem" && node.inputs.size() > 2; }

std::optional<int64_t> wholeNumber(const Subject& subject, TensorRef tensor) {
  const Fact& fact = subject.factOf(tensor);
  if (!fact.constant || fact.shape != Shape{} || !isInteger(fact.dtype)) return std::nullopt;
  return fact.constant.tensor().integerAt(0);
}

/// Through Identity nodes.
std::vector<Reader> readersOf(const Graph& graph, TensorRef list) {
  std::vector<Reader> readers;
  for (NodeId id = 0; id < std::ssize(graph.nodes); ++id) {
    const Node& node = graph.node(id);
    for (size_t slot = 0; slot < node.inputs.size() && node.op != "Identity"; ++slot) {
      if (behindIdentities(graph, node.inputs[slot]) == list) readers.emplace_back(id, slot);
    }
  }
  return readers;
}

/// The first node that writes to a list or takes it into a loop or a branch.
std::optional<Reader> nextStop(const Graph& graph, TensorRef list) {
  for (const Reader& reader : readersOf(graph, list)) {
    const Node& node = graph.node(reader.first);
    if (isWrite(node) || isLoop(node) || isBranch(node) || node.op == "Enter") return reader;
  }
  return std::nullopt;
}

/// Whether the node changes the list that is this input. A loop does, unless its body hands that back.
bool changesList(const Graph& graph, const Node& node, size_t slot) {
  if (isWrite(node) || node.op == "TensorListPushBack" || node.op == "TensorListPopBack") return slot == 0;
  const Function* body = isLoop(node) ? graph.function(node.stringOr("body", "")) : nullptr;
  if (body == nullptr || slot >= std::min(body->arguments.size(), body->results.size())) return false;
  const std::vector<int64_t> types = node.intsOr("T");
  return slot < types.size() && static_cast<DType>(types[slot]) == DType::List &&
         behindIdentities(graph, body->results[slot]).node != body->arguments[slot];
}

/// What a While does with its variables.
class LoopReader {
 public:
  LoopReader(const Subject& subject, const Node& loop)
      : subject_(subject),
        graph_(*subject.graph),
        loop_(loop),
        condition_(graph_.function(loop.stringOr("cond", ""))),
        body_(graph_.function(loop.stringOr("body", ""))) {}

  /// Whether each turn writes the next place of that variable, and only a count ends the loop.
  bool fills(size_t slot, std::optional<int64_t> length) const {
    const size_t count = loop_.inputs.size();
    if (condition_ == nullptr || body_ == nullptr || condition_->arguments.size() != count ||
        body_->arguments.size() != count || body_->results.size() != count)
      return false;
    const Node& write = graph_.node(next(slot).node);
    if (!isWrite(write) || behindIdentities(graph_, write.inputs[0]) != argument(slot)) return false;
    // Keras keeps only the last output by writing it to one place again and again.
    if (length == 1 && wholeNumber(subject_, write.inputs[1]) == 0) return true;
    return isCount(write.inputs[1]) && endsByCount(length);
  }

 private:
  TensorRef argument(size_t slot) const { return {body_->arguments[slot]}; }
  TensorRef next(size_t slot) const { return behindIdentities(graph_, body_->results[slot]); }

  /// The tensor to which this one adds 1 or -1.
  TensorRef steppedFrom(TensorRef tensor) const {
    const Node& step = graph_.node(tensor.node);
    if ((step.op != "AddV2" && step.op != "Add" && step.op != "Sub") || step.inputs.size() != 2) return {};
    const std::optional<int64_t> size = wholeNumber(subject_, step.inputs[1]);
    return size == 1 || size == -1 ? behindIdentities(graph_, step.inputs[0]) : TensorRef{};
  }

  bool isCounter(size_t slot) const { return steppedFrom(next(slot)) == argument(slot); }

  bool isCount(TensorRef tensor) const {
    const TensorRef index = behindIdentities(graph_, tensor);
    for (size_t slot = 0; slot < loop_.inputs.size(); ++slot) {
      if (isCounter(slot) && (index == argument(slot) || index == next(slot))) return true;
    }
    return false;
  }

  /// A length that is known must be among the numbers that the loop is given or compares with.
  bool endsByCount(std::optional<int64_t> length) const {
    std::vector<bool> isRead(graph_.nodes.size());
    markBehind(graph_, condition_->results, Edges::Data, isRead);
    bool hasLength = !length;
    for (size_t slot = 0; slot < loop_.inputs.size(); ++slot) {
      if (isRead[condition_->arguments[slot]] && !isCounter(slot) && next(slot) != argument(slot)) return false;
      hasLength = hasLength || wholeNumber(subject_, loop_.inputs[slot]) == length;
    }
    for (NodeId id = 0; id < std::ssize(isRead) && !hasLength; ++id)
      hasLength = isRead[id] && wholeNumber(subject_, {id}) == length;
    return hasLength;
  }

  const Subject& subject_;
  const Graph& graph_;
  const Node& loop_;
  const Function* condition_;
  const Function* body_;
};

/// The item of the first write to a list, which may lie inside loops and branches.
TensorRef firstItem(const Graph& graph, TensorRef list) {
  std::set<TensorRef> seen{list};
  for (std::vector open{list}; !open.empty();) {
    const std::optional<Reader> stop = nextStop(graph, open.back());
    open.pop_back();
    if (!stop) continue;
    const Node& node = graph.node(stop->first);
    if (isWrite(node)) return node.inputs[2];
    const size_t slot = stop->second - (isBranch(node) ? 1 : 0);
    for (const std::string& name : functionNamesIn(node)) {
      const Function* function = graph.function(name);
      if (function != nullptr && slot < function->arguments.size() && seen.insert({function->arguments[slot]}).second)
        open.push_back({function->arguments[slot]});
    }
  }
  return {};
}

Results filledWithZeros(Sketch& sketch) {
  const Subject& certain = sketch.knowledge.certain;
  const Fact& item = certain.factOf(firstItem(*certain.graph, {sketch.id()}));
  if (!item.shape || elementSize(item.dtype) == 0) return {};
  const Expr length = sketch.input(1);
  const Expr itemShape = sketch.ints(*item.shape);
  const Expr shape = item.shape->empty() ? reshape(length, {1}) : concat({reshape(length, {1}), itemShape});
  const Expr zeros = sketch.op("Fill", {shape, sketch.number(0, item.dtype)}, {}, 1);
  const Node fromTensor{.op = "TensorListFromTensor", .attributes = sketch.node.attributes};
  // TF.js never frees an item that is overwritten. The first list keeps the zeros, and frees them as the run ends.
  return sketch.like({.op = "TensorListResize"}, {sketch.like(fromTensor, {zeros, sketch.input(0)}), length});
}

Results withoutLimit(Sketch& sketch) {
  if (!startsEmpty(sketch.knowledge.certain, sketch.id())) return {};
  return sketch.like({.op = "EmptyTensorList", .attributes = sketch.node.attributes},
                     {sketch.input(0), sketch.number(-1, DType::Int32)});
}

}  // namespace

bool mayStayUnfilled(const Subject& subject, NodeId id) {
  const Graph& graph = *subject.graph;
  if (graph.node(id).op != "TensorListReserve" || graph.node(id).inputs.size() < 2) return false;
  const std::optional<int64_t> length = wholeNumber(subject, graph.node(id).inputs[1]);
  const auto asksLength = [&](const Reader& reader) { return graph.node(reader.first).op == "TensorListLength"; };
  if (length != 0 && std::ranges::any_of(readersOf(graph, {id}), asksLength)) return true;
  std::set<NodeId> writes;
  std::optional<Reader> stop = nextStop(graph, {id});
  while (stop && isWrite(graph.node(stop->first)) && writes.insert(stop->first).second)
    stop = nextStop(graph, {stop->first});
  if (length && std::ssize(writes) >= *length) return false;
  if (!stop) return true;
  const Node& node = graph.node(stop->first);
  // Loops of Enter and Exit are not read.
  return node.op != "Enter" && !(isLoop(node) && LoopReader(subject, node).fills(stop->second, length));
}

bool changesSharedList(const Graph& graph, NodeId id) {
  const Node& node = graph.node(id);
  for (size_t slot = 0; slot < node.inputs.size(); ++slot) {
    if (!changesList(graph, node, slot)) continue;
    const std::vector<Reader> readers = readersOf(graph, behindIdentities(graph, node.inputs[slot]));
    if (readers.size() < 2) continue;
    std::vector<bool> isEarlier(graph.nodes.size());
    markBehind(graph, node.inputs, Edges::Data, isEarlier);
    const auto comesLater = [&](const Reader& reader) {
      return reader != Reader(id, slot) && !isEarlier[reader.first];
    };
    if (std::ranges::any_of(readers, comesLater)) return true;
  }
  return false;
}

bool startsEmpty(const Subject& subject, NodeId id) {
  const Node& node = subject.graph->node(id);
  return node.op == "TensorListReserve" && node.inputs.size() > 1 && wholeNumber(subject, node.inputs[1]) == 0;
}

Rules listRules() {
  return {{{"TensorListReserve"}, "as a list without a limit", withoutLimit},
          {{"TensorListReserve"}, "as a list of zeros", filledWithZeros}};
}

}  // namespace opscope::rewrite

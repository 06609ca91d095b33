#include "core/passes/merging.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "core/passes/axis_order.hpp"
#include "core/passes/links.hpp"

namespace opscope::passes {
namespace {

/// Lets a transpose of a transpose read the first one's source.
void joinWithEarlier(Program& program, const Links& links, Op& op) {
  const std::optional<Order> order = transposeOrder(program, op);
  if (!order || links.producers[op.inputs[0]] == kOutside) return;
  const Op& producer = program.ops[links.producers[op.inputs[0]]];
  const std::optional<Order> earlier = transposeOrder(program, producer);
  if (!earlier) return;
  const Order both = chained(*earlier, *order);
  const auto copies = [&](ValueId source, const Order& by) {
    return movesElements(program.values[source].shape.value(), by);
  };
  if (!copies(op.inputs[0], *order) && copies(producer.inputs[0], both)) {
    setView(program, op, op.inputs[0]);  // joined, it would repeat the copying of the first, which others may need too
  } else {
    setTranspose(program, op, producer.inputs[0], both);
  }
}

/// Afterwards no transpose reads another, and those that are not needed have no readers.
void bypassTransposes(Program& program) {
  const Links links(program);
  std::vector<ValueId> replacements(program.values.size());
  std::iota(replacements.begin(), replacements.end(), 0);
  std::map<std::pair<ValueId, Order>, ValueId> transposed;
  for (Op& op : program.ops) {
    for (ValueId& input : op.inputs) input = replacements[input];
    joinWithEarlier(program, links, op);
    const std::optional<Order> order = transposeOrder(program, op);
    if (!order) continue;
    const ValueId source = op.inputs[0];
    const ValueId result = op.outputs[0];
    // From an input straight to an output, one op must remain to hold the nodes.
    const bool isOnlyOp =
        links.producers[source] == kOutside && std::ranges::count(links.readers[result], kOutside) > 0;
    if (isIdentity(*order) && !isOnlyOp) {
      replacements[result] = source;
    } else {
      replacements[result] = transposed.try_emplace({source, *order}, result).first->second;
    }
  }
  for (ValueId& output : program.outputs) output = replacements[output];
}

void dropUnreadTransposes(Program& program) {
  const Links links(program);
  std::vector<bool> isUnread(program.ops.size());
  std::vector<OpId> heirs = links.producers;  // for each value, the op that takes the nodes of its dropped readers
  for (OpId id = 0; id < std::ssize(program.ops); ++id) {
    const Op& op = program.ops[id];
    isUnread[id] = transposeOrder(program, op) && links.readers[op.outputs[0]].empty();
    for (const ValueId input : op.inputs) {
      if (!isUnread[id] && heirs[input] == kOutside) heirs[input] = id;
    }
  }
  // A channels-first layer's node stays with its own op, and does not pass to a neighbour with its transposes.
  std::set<int32_t> heldNodes;
  for (size_t id = 0; id < program.ops.size(); ++id) {
    if (!isUnread[id]) heldNodes.insert(program.ops[id].nodes.begin(), program.ops[id].nodes.end());
  }
  for (size_t id = 0; id < program.ops.size(); ++id) {
    Op& op = program.ops[id];
    if (!isUnread[id]) continue;
    std::erase_if(op.nodes, [&](int32_t node) { return !heldNodes.insert(node).second; });
    std::vector<int32_t>& inherited = program.ops.at(heirs[op.inputs[0]]).nodes;
    inherited.insert(inherited.end(), op.nodes.begin(), op.nodes.end());
    op.operation = nullptr;
  }
  std::erase_if(program.ops, [](const Op& op) { return !op.operation; });
}

/// For each axis of `joined`, the neighbouring axes of `source` that it is made of. Nothing where the view splits one.
std::optional<std::vector<Order>> joinedAxes(const Shape& source, const Shape& joined) {
  if (joined.empty() || elementCount(source) == 0) return std::nullopt;
  std::vector<Order> groups(joined.size());
  int64_t axis = 0;
  for (size_t group = 0; group < joined.size(); ++group) {
    int64_t size = 1;
    const auto takeAxis = [&] {
      size *= source[axis];
      groups[group].push_back(axis++);
    };
    if (joined[group] == 1 && axis < std::ssize(source) && source[axis] == 1) takeAxis();
    while (size < joined[group]) takeAxis();
    if (size != joined[group]) return std::nullopt;
  }
  for (; axis < std::ssize(source); ++axis) groups.back().push_back(axis);  // these all have size 1
  return groups;
}

}  // namespace

void mergeTransposes(Program& program) {
  bypassTransposes(program);
  dropUnreadTransposes(program);
}

bool liftTransposesOverViews(Program& program) {
  const Links links(program);
  bool changed = false;
  // From the end, so that a transpose can rise through several views.
  for (size_t id = program.ops.size(); id-- > 0;) {
    Op& view = program.ops[id];
    if (!view.operation->isView() || !program.isStatic(view)) continue;
    const std::vector<OpId>& readers = links.readers[view.outputs[0]];
    if (readers.size() != 1 || readers[0] == kOutside) continue;
    Op& transpose = program.ops[readers[0]];
    const std::optional<Order> order = transposeOrder(program, transpose);
    if (!order) continue;
    const ValueId source = view.inputs[0];
    const auto groups = joinedAxes(program.values[source].shape.value(), program.values[view.outputs[0]].shape.value());
    if (!groups) continue;
    Order lifted;
    for (const Order& group : permuted(*groups, *order)) lifted.insert(lifted.end(), group.begin(), group.end());
    view.outputs = {addPermutedValue(program, source, lifted)};
    setTranspose(program, view, source, lifted);
    setView(program, transpose, view.outputs[0]);
    std::swap(view.nodes, transpose.nodes);
    std::swap(view.label, transpose.label);
    changed = true;
  }
  return changed;
}

}  // namespace opscope::passes

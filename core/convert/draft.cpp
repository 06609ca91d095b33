#include "core/convert/draft.hpp"

#include <algorithm>
#include <cctype>
#include <set>
#include <utility>

#include "core/program/ops/convolution.hpp"
#include "core/program/ops/elementwise.hpp"

namespace opscope::convert {
namespace {

/// A name that every format can hold. TFLite's converter joins the names of all that it has fused with semicolons.
std::string plainName(std::string_view name) {
  constexpr size_t kLongest = 120;
  std::string plain(name.substr(0, std::min(name.find(';'), kLongest)));
  const auto isOdd = [](unsigned char c) { return std::isalnum(c) == 0 && c != '/' && c != '.' && c != '-'; };
  std::ranges::replace_if(plain, isOdd, '_');
  plain.erase(0, plain.find_first_not_of("/_-"));
  return plain.empty() ? "node" : plain;
}

/// The constant vector that `next` adds to each channel of `sums`.
std::optional<ValueId> biasIn(const Program& program, const Op* next, ValueId sums) {
  const auto* binary = next != nullptr ? next->as<ops::Binary>() : nullptr;
  const PartialShape& shape = program.values[sums].knownShape();
  if (binary == nullptr || binary->kind != ops::BinaryKind::Add || !shape || shape->empty()) return std::nullopt;
  const ValueId other = next->inputs[next->inputs[0] == sums ? 1 : 0];
  const Fact& bias = program.values[other];
  return bias.constant && bias.shape == Shape{shape->back()} ? std::optional(other) : std::nullopt;
}

}  // namespace

Draft::Draft(const Source& source) : source_(source) {
  for (const auto* ports : {&source.inputs, &source.outputs}) {
    for (const Port& port : *ports) {
      // A format that names nodes spells the same name without its port.
      const std::string& name = port.tensor.name;
      std::string joined = name;
      std::ranges::replace(joined, ':', '_');
      for (const std::string& spelling : std::set{name, joined, name.substr(0, name.rfind(":0"))})
        names_.fresh(spelling);
    }
  }
}

void Draft::forEachOp(const Program& program, const std::function<void(const OpView&)>& write) {
  const passes::Links links(program);
  Place outer =
      std::exchange(place_, {.program = &program, .links = &links, .nodes = place_.nodes, .name = place_.name});
  std::vector<bool> isLost(program.values.size());
  for (const Op& op : program.ops) {
    bool isWritten = std::ranges::none_of(op.inputs, [&](ValueId value) { return isLost[value]; });
    if (isWritten && !place_.absorbed.contains(&op)) {
      startOp(op);
      try {
        write({program, op});
      } catch (const Error& error) {
        isWritten = false;
        for (const NodeId id : place_.nodes) refusals_.push_back({id, false, error.what()});
        if (place_.nodes.empty()) refusals_.push_back({kNoNode, false, error.what()});
      }
    }
    for (const ValueId value : op.outputs) isLost[value] = !isWritten;
  }
  place_ = std::move(outer);
}

void Draft::startOp(const Op& op) {
  place_.op = &op;
  if (op.nodes.empty()) return;  // it goes with the op before it
  place_.nodes = op.nodes;
  place_.name = plainName(source_.graph.node(op.nodes[0]).name);
}

void Draft::startPort(const Port& port) {
  place_.nodes = {port.node};
  place_.name = plainName(port.tensor.name);
}

NodeId Draft::add(Node node) {
  if (node.name.empty()) {
    const bool isFirst = !node.isConstant() && !node.isPlaceholder() && usedStems_.insert(place_.name).second;
    node.name = freshName(isFirst ? "" : node.op);
  }
  origins_.record(node.name, place_.nodes);
  return graph.add(std::move(node));
}

std::string Draft::freshName(std::string_view part) {
  const std::string stem = place_.name.empty() ? "node" : place_.name;
  return names_.fresh(part.empty() ? stem : fmt::format("{}/{}", stem, part));
}

const Op* Draft::onlyReader(ValueId value) const {
  const std::vector<OpId>& readers = place_.links->readers.at(value);
  if (readers.size() != 1 || readers[0] == passes::kOutside) return nullptr;
  const Op* reader = &place_.program->ops[readers[0]];
  return place_.absorbed.contains(reader) ? nullptr : reader;
}

bool Draft::isRead(ValueId value) const { return !place_.links->readers.at(value).empty(); }

void Draft::absorb(const Op& later) {
  place_.absorbed.insert(&later);
  for (const NodeId id : later.nodes) {
    if (std::ranges::count(place_.nodes, id) == 0) place_.nodes.push_back(id);
  }
}

Ending Draft::takeEnding(bool takesBias, const std::function<bool(const OpView&)>& fuses) {
  const Program& program = *place_.program;
  const Op& layer = *place_.op;
  Ending ending{.result = layer.outputs.at(0)};
  if ((layer.as<ops::Conv2D>() != nullptr || layer.as<ops::DepthwiseConv2D>() != nullptr) && layer.inputs.size() > 2) {
    ending.bias = layer.inputs[2];
  } else if (const Op* add = onlyReader(ending.result); takesBias) {
    ending.bias = biasIn(program, add, ending.result);
    if (ending.bias) {
      absorb(*add);
      ending.result = add->outputs[0];
    }
  }
  const Op* next = onlyReader(ending.result);
  if (next == nullptr || next->inputs[0] != ending.result || next->outputs.size() != 1) return ending;
  if (const OpView view{program, *next}; !view.hasConstantSettings() || !fuses(view)) return ending;
  absorb(*next);
  ending.activation = next;
  ending.result = next->outputs[0];
  return ending;
}

}  // namespace opscope::convert

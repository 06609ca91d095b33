#include "core/frameworks/tfjs/translation/translator.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "core/frameworks/tensorflow/dialect.hpp"
#include "core/frameworks/tfjs/convert.hpp"
#include "core/frameworks/tfjs/translation/emitter.hpp"

namespace opscope::tfjs {
namespace {

using convert::Port;

/// Gives each port a node of its name. Where no node can have that name, the signature has it.
class PortNodes {
 public:
  explicit PortNodes(Emitter& out) : out_(out) {}

  Endpoint add(const Port& port, Node node) {
    const std::string& wanted = port.tensor.name;
    if (const auto same = byName_.find(wanted); same != byName_.end()) return same->second;
    out_.draft.startPort(port);
    const std::string stem = wanted.ends_with(":0") ? wanted.substr(0, wanted.size() - 2) : wanted;
    node.name = stem;
    std::ranges::replace(node.name, ':', '_');
    if (node.name.empty() || node.name.starts_with('^') || !taken_.insert(node.name).second)
      node.name = out_.draft.freshName();
    const std::string key = node.name == stem ? port.key : wanted;
    return byName_[wanted] = {out_.add(std::move(node)), key};
  }

 private:
  Emitter& out_;
  std::map<std::string, Endpoint> byName_;
  std::set<std::string> taken_;
};

bool needsAsyncRun(const Node& node) {
  return node.op == "StatelessWhile" || node.op == "StatelessIf" || node.op == "Where" ||
         node.op.starts_with("NonMaxSuppression");
}

class GraphModelTranslator final : public convert::Translator {
 public:
  bool writes(const OpView& op, const NamedTarget& /*target*/) const override {
    const OpTable::Entry* entry = opTable().find(*op.op.operation);
    return entry != nullptr && entry->accepts(op);
  }

  void write(convert::Draft& draft, const NamedTarget& /*target*/) const override {
    const convert::Source& source = draft.source();
    Emitter out(draft, source.program, kMainGraph);
    PortNodes ports(out);
    for (const Port& port : source.inputs) {
      const Endpoint input = ports.add(port, makePlaceholder("", port.tensor.dtype, port.tensor.shape));
      out.bind(port.value, draft.graph.inputs.emplace_back(input).tensor);
    }
    out.writeOps();
    for (const Port& port : source.outputs) {
      draft.startPort(port);
      Node result{.op = "Identity",
                  .inputs = {out.tensorOf(port.value)},
                  .attributes = {Attribute::ofType("T", port.tensor.dtype)}};
      draft.graph.outputs.push_back(ports.add(port, std::move(result)));
    }
    draft.graph.dialect = &tensorflowDialect();
    draft.graph = rewrite::convertedToTfjs(draft.graph);
    draft.notes.push_back(
        fmt::format("Load it with tf.loadGraphModel, and run it with {}.",
                    std::ranges::any_of(draft.graph.nodes, needsAsyncRun) ? "executeAsync" : "predict"));
  }
};

}  // namespace

const convert::Translator& translator() {
  static const GraphModelTranslator kTranslator;
  return kTranslator;
}

}  // namespace opscope::tfjs

#include "core/convert/conversion.hpp"

#include <algorithm>

#include "core/convert/folding.hpp"
#include "core/convert/lists.hpp"
#include "core/convert/simpler/simpler.hpp"
#include "core/convert/translator.hpp"
#include "core/framework/dialect.hpp"
#include "core/passes/transposes.hpp"
#include "core/program/ops/control.hpp"
#include "core/program/ops/late.hpp"
#include "core/program/ops/lists.hpp"
#include "core/runtime/node_error.hpp"
#include "core/tensor/text.hpp"
#include "core/tensor/text_lines.hpp"

namespace opscope::convert {
namespace {

/// A formula's ops are rewritten in the next round. The bound ends formulas that lead to each other.
constexpr int kMostRounds = 8;
constexpr size_t kMostNodesListed = 8;

Port portOf(const Graph& graph, TensorRef tensor, const std::vector<Endpoint>& endpoints, const Program& program,
            ValueId value) {
  const Node& node = graph.node(tensor.node);
  Port port{.node = tensor.node, .value = value};
  if (tensor.port < std::ssize(node.outputs)) {
    const DeclaredTensor& declared = node.outputs[tensor.port];
    port.tensor = {.name = declared.name, .quantization = declared.quantization, .sizeNames = declared.sizeNames};
  }
  if (port.tensor.name.empty()) port.tensor.name = tensor.port == 0 ? node.name : tensorName(graph, tensor);
  port.tensor.dtype = program.values[value].dtype;
  port.tensor.shape = program.values[value].knownShape();
  if (!isInteger(port.tensor.dtype)) port.tensor.quantization = {};
  if (!port.tensor.shape || port.tensor.shape->size() != port.tensor.sizeNames.size()) port.tensor.sizeNames.clear();
  if (const auto found = std::ranges::find(endpoints, tensor, &Endpoint::tensor); found != endpoints.end())
    port.key = found->key;
  return port;
}

class Conversion {
 public:
  Conversion(const Graph& graph, const Dialect& dialect, const NamedTarget& target, const Settings& settings)
      : graph_(graph), dialect_(dialect), translator_(*dialect.translator()), target_(target), settings_(settings) {}

  Converted run(const std::vector<LowerInput>& inputs, const std::vector<TensorRef>& outputs) const {
    Lowered lowered = lower(graph_, inputs, outputs, settings_.evaluator);
    if (!lowered.problems.empty()) refuse(lowered.problems);
    Source source{.graph = graph_,
                  .program = std::move(lowered.program),
                  .storage = Storage::of(graph_),
                  .evaluator = settings_.evaluator};
    Program& program = source.program;
    prepare(program, source.storage);
    std::vector<NodeProblem> problems;
    findUnwritten(program, problems);
    if (!problems.empty()) refuse(problems);

    for (size_t i = 0; i < inputs.size(); ++i)
      source.inputs.push_back(portOf(graph_, inputs[i].tensor, graph_.inputs, program, program.inputs[i]));
    for (size_t i = 0; i < inputs.size(); ++i) {
      const auto likely = std::ranges::find(settings_.likelyInputs, inputs[i].tensor, &LowerInput::tensor);
      if (likely != settings_.likelyInputs.end()) source.inputs[i].likelyShape = likely->shape;
    }
    for (size_t i = 0; i < outputs.size(); ++i)
      source.outputs.push_back(portOf(graph_, outputs[i], graph_.outputs, program, program.outputs[i]));
    Draft draft(source);
    try {
      translator_.write(draft, target_);
    } catch (const Error&) {
      if (!draft.hasRefusals()) throw;
    }
    if (draft.hasRefusals()) refuse(draft.refusals());
    Converted result{std::move(draft.graph), draft.origins(), std::move(draft.notes)};
    for (const Port& output : source.outputs) result.outputTypes.push_back(output.tensor.dtype);
    for (const LowerInput& likely : settings_.likelyInputs) {
      const auto index = std::ranges::find(inputs, likely.tensor, &LowerInput::tensor) - inputs.begin();
      if (index == std::ssize(inputs)) continue;
      const TensorRef tensor = result.graph.inputs.at(index).tensor;
      result.likelyInputs.push_back({tensor, result.graph.node(tensor.node).outputs.at(0).dtype, likely.shape});
    }
    return result;
  }

 private:
  bool isWritten(const OpView& view) const {
    try {
      return translator_.writes(view, target_);
    } catch (const Error&) {
      return false;
    }
  }

  void tidy(Program& program, const Storage& storage) const {
    const Evaluator& evaluator = settings_.evaluator;
    passes::cancelTransposes(program, evaluator);
    changeEachProgram(program, [&](Program& part) {
      checkStop(settings_.stop);
      dropIdleOps(part, evaluator);
      sinkTransposes(part, evaluator);
      foldScalesAndShifts(part, storage, evaluator);
    });
  }

  bool hasUnwrittenLists(const Program& program) const {
    return std::ranges::any_of(program.ops, [&](const Op& op) {
      const auto* loop = op.as<ops::While>();
      if (loop != nullptr) return hasUnwrittenLists(*loop->programs.at(1));
      return op.as<ops::List>() != nullptr && !isWritten({program, op});
    });
  }

  void prepare(Program& program, const Storage& storage) const {
    if (hasUnwrittenLists(program)) stackLists(program, settings_.evaluator);
    changeEachProgram(program, [&](Program& part) { spellOutSaturation(part, settings_.evaluator); });
    tidy(program, storage);
    changeEachProgram(program, settlePaddings);
    if (!simplify(program)) return;
    // What the formulas brought may cancel or fold too, and what that leaves is asked about again.
    tidy(program, storage);
    simplify(program);
  }

  /// Gives whether anything was rewritten.
  bool simplify(Program& program) const {
    int rounds = 0;
    for (bool hasChanged = true; hasChanged && rounds <= kMostRounds; rounds += hasChanged ? 1 : 0) {
      hasChanged = false;
      changeEachProgram(program, [&](Program& part) {
        checkStop(settings_.stop);
        if (std::ranges::all_of(part.ops, [&](const Op& op) { return isWritten({part, op}); })) return;
        part = rebuilt(part, settings_.evaluator, [&](const OpView& view, const Exprs& operands) {
          const Exprs results = isWritten(view) ? Exprs() : simplerFor(view, operands);
          hasChanged = hasChanged || !results.empty();
          return results;
        });
      });
    }
    return rounds > 0;
  }

  Exprs simplerFor(const OpView& view, const Exprs& operands) const {
    try {
      Exprs results = translator_.rewrite(view.op, operands, target_);
      if (results.empty()) results = simpler(view, operands);
      for (size_t port = 0; port < results.size(); ++port) results[port] = cast(results[port], view.output(port).dtype);
      return results;
    } catch (const Error&) {
      return {};
    }
  }

  void findUnwritten(const Program& program, std::vector<NodeProblem>& problems) const {
    for (const Op& op : program.ops) {
      if (const auto* control = op.as<ops::Control>()) {
        for (const ops::Subprogram& inner : control->programs) findUnwritten(*inner, problems);
      }
      if (isWritten({program, op})) continue;
      const std::string reason =
          op.as<ops::Late>() != nullptr
              ? "it needs a shape or a value that is known only when the model runs"
              : fmt::format("opscope knows no {} ops for its {}", dialect_.name(), op.operation->name());
      problems.push_back({op.nodes.empty() ? kNoNode : op.nodes[0], false, reason});
    }
  }

  [[noreturn]] void refuse(const std::vector<NodeProblem>& problems) const {
    std::vector<NodeId> nodes;
    std::map<std::string, std::vector<std::string>> namesByReason;
    for (const NodeProblem& problem : problems) {
      std::vector<std::string>& names = namesByReason[problem.message];
      if (problem.node == kNoNode || std::ranges::count(nodes, problem.node) > 0) continue;
      nodes.push_back(problem.node);
      names.push_back(fmt::format("{} '{}'", graph_.node(problem.node).op, graph_.node(problem.node).name));
    }
    std::vector<std::string> lines;
    lines.reserve(namesByReason.size() + 1);
    for (const auto& [reason, names] : namesByReason)
      lines.push_back(names.empty() ? reason : fmt::format("{}: {}", abridged(names, kMostNodesListed), reason));
    lines.emplace_back("Give open sizes with --shape, or cut before those nodes with --output");
    throw NodeError(
        fmt::format("the model cannot be converted for {}:\n  {}", target_.name, joinedLines(lines, "\n  ")), nodes);
  }

  const Graph& graph_;
  const Dialect& dialect_;
  const Translator& translator_;
  const NamedTarget& target_;
  const Settings& settings_;
};

std::vector<LowerInput> declaredInputs(const Graph& graph, const Settings& settings) {
  std::vector<LowerInput> inputs = settings.inputs;
  if (settings.outputs.empty()) {
    for (const Endpoint& input : graph.inputs) {
      const std::vector<DeclaredTensor>& declared = graph.node(input.tensor.node).outputs;
      if (input.tensor.port < std::ssize(declared)) inputs.push_back({input.tensor, declared[input.tensor.port].dtype});
    }
  }
  for (LowerInput& input : inputs) {
    const std::vector<DeclaredTensor>& declared = graph.node(input.tensor.node).outputs;
    if (!input.shape && input.tensor.port < std::ssize(declared)) input.shape = declared[input.tensor.port].shape;
  }
  return inputs;
}

/// With the likely shapes, and else a batch of 1. Gives whether that says more.
bool pinShapes(std::vector<LowerInput>& inputs, const std::vector<LowerInput>& likely) {
  bool hasChanged = false;
  for (LowerInput& input : inputs) {
    const PartialShape declared = input.shape;
    const auto given = std::ranges::find(likely, input.tensor, &LowerInput::tensor);
    if (given != likely.end() && given->shape) input.shape = given->shape;
    if (input.shape && !input.shape->empty() && input.shape->front() < 0) input.shape->front() = 1;
    hasChanged = hasChanged || input.shape != declared;
  }
  return hasChanged;
}

}  // namespace

Converted converted(const Graph& graph, const Dialect& dialect, const NamedTarget& target, const Settings& settings) {
  if (dialect.translator() == nullptr) fail("opscope does not convert models to {}", dialect.name());
  const Conversion conversion(graph, dialect, target, settings);
  std::vector<LowerInput> inputs = declaredInputs(graph, settings);
  std::vector<TensorRef> outputs = settings.outputs;
  if (outputs.empty()) std::ranges::transform(graph.outputs, std::back_inserter(outputs), &Endpoint::tensor);
  try {
    return conversion.run(inputs, outputs);
  } catch (const NodeError&) {
    if (!pinShapes(inputs, settings.likelyInputs)) throw;
  }
  Converted pinned = conversion.run(inputs, outputs);
  std::vector<std::string> shapes;
  for (const LowerInput& input : inputs) {
    if (input.shape)
      shapes.push_back(fmt::format("'{}' is {}", tensorName(graph, input.tensor), shapeText(*input.shape)));
  }
  pinned.notes.push_back(fmt::format("The conversion needs known sizes, so {}.", joined(shapes)));
  return pinned;
}

}  // namespace opscope::convert

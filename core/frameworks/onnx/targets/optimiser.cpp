#include <algorithm>

#include "core/frameworks/onnx/targets/checks.hpp"

namespace opscope::onnx {
namespace {

/// An Identity, or a Dropout whose mask is unread, is taken out unless its result is returned.
bool isRemoved(const Question& question) {
  const Node& node = question.node();
  const bool passesOn = node.op == "Identity" || (node.op == "Dropout" && !question.isRead(1) && !question.hasInput(2));
  return passesOn && !question.isReturned(0);
}

bool isFilledWith(const Fact& fact, double value) {
  return fact.constant && fact.shape && elementCount(*fact.shape) == 1 && fact.dtype != DType::String &&
         fact.constant.tensor().numberAt(0) == value;
}

/// Some releases take these out, for some types.
bool doesNothing(const Question& question) {
  const NodeView& view = question.view;
  const std::string& op = view.node().op;
  if (op == "Add" || op == "Sub") return isFilledWith(view.input(0), 0) || isFilledWith(view.input(1), 0);
  if (op == "Mul" || op == "Div") return isFilledWith(view.input(0), 1) || isFilledWith(view.input(1), 1);
  if (op == "Cast") return question.inputType(0) == question.typeOf({view.id, 0});
  if (op == "Expand" || op == "Slice") return view.input(0).shape && view.input(0).shape == view.output().shape;
  return op == "Identity" || op == "Dropout";
}

/// Folding a Shape leaves what it measured unread, and that is then dropped.
bool isOnlyMeasured(const Question& question) {
  const std::vector<NodeId>& readers = question.typed.readersOf(question.view.id);
  const auto measures = [&](NodeId reader) { return question.view.graph().node(reader).op == "Shape"; };
  return !readers.empty() && !question.isReturned(0) && std::ranges::all_of(readers, measures);
}

bool isUnderConstantCondition(const Question& question) {
  if (question.node().function == kMainGraph) return false;
  return std::ranges::any_of(question.typed.callersOf(question.node().function), [&](NodeId caller) {
    const NodeView view = question.about(caller).view;
    return view.node().op == "If" && view.input(0).constant;
  });
}

/// The optimiser folds a Relu into the Clip that alone reads it.
bool isBeforeClip(const Question& question) {
  const std::vector<NodeId>& readers = question.typed.readersOf(question.view.id);
  return question.node().op == "Relu" && readers.size() == 1 && !question.isReturned(0) &&
         question.view.graph().node(readers[0]).op == "Clip";
}

}  // namespace

std::optional<Finding> afterOptimising(const Question& question, Finding finding) {
  if (finding.kind == FindingKind::NotDelegated) {
    // Quantised weights are left for the optimiser to fuse, and so are not folded.
    const bool isFolded = question.view.output().constant && question.node().op != "DequantizeLinear";
    return isFolded || isRemoved(question) ? std::nullopt : std::optional(std::move(finding));
  }
  if (finding.kind != FindingKind::MissingKernel) return finding;
  if (isRemoved(question)) return std::nullopt;
  const bool mayGo = (!question.isReturned(0) && doesNothing(question)) || isOnlyMeasured(question) ||
                     isUnderConstantCondition(question) || isBeforeClip(question);
  if (!mayGo) return finding;
  Finding doubt = question.unverified("may-be-removed", finding.reason + " The optimiser may remove the node first.");
  doubt.remedies.insert(doubt.remedies.end(), finding.remedies.begin(), finding.remedies.end());
  return doubt;
}

}  // namespace opscope::onnx

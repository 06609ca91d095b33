#include "core/frameworks/tensorflow/errors/op_advice.hpp"

#include "core/frameworks/tensorflow/targets/op_sorts.hpp"

namespace opscope::explain {
namespace {

void aboutLayout(const Clue& clue, Explanation& explanation) {
  selectNodes(
      clue, [](const NodeView& view) { return view.node().stringOr("data_format", "") == "NCHW"; }, explanation);
}

}  // namespace

void adviseOnOp(const Clue& clue, const std::string& op, Explanation& explanation) {
  std::optional<Remedy> cut;
  selectNodes(
      clue,
      [&](const NodeView& view) {
        if (view.node().op != op) return false;
        if (op.starts_with("Decode") && !cut) cut = cutOffDecoder(view.graph(), view.id);
        return true;
      },
      explanation);
  const OpSort* sort = sortOf(op);
  if (sort == nullptr) return;
  addCause(explanation, sort->cause);
  preferRemedies(explanation, {cut.value_or(sort->remedy)});
}

Refiners withOpRefiners(Refiners refiners) {
  refiners["op"] = [](const Clue& clue, Explanation& explanation) { adviseOnOp(clue, clue[0], explanation); };
  refiners["layout"] = aboutLayout;
  return refiners;
}

}  // namespace opscope::explain

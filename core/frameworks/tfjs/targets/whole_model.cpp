#include "core/frameworks/tfjs/targets/whole_model.hpp"

#include <map>

#include "core/frameworks/tensorflow/repair/frame_loops.hpp"
#include "core/frameworks/tensorflow/repair/list_items.hpp"
#include "core/frameworks/tensorflow/repair/list_uses.hpp"

namespace opscope::tfjs {
namespace {

constexpr Release kTakesAnyRank{{3, 1, 0}};
constexpr Release kListsGrow{{3, 19, 0}};
constexpr Release kFreesListItems{{4, 1, 0}};
constexpr Release kWebGpuStarts{{4, 22, 0}};

Finding mendedIn(Release release, const std::string& op, std::string cause, std::string reason) {
  return {.kind = FindingKind::UnsupportedArguments,
          .op = op,
          .cause = std::move(cause),
          .fixedIn = release,
          .reason = std::move(reason),
          .remedies = {Remedy::upgrade(release, fmt::format("Upgrade TensorFlow.js to {} or later.", release.text()))}};
}

/// TensorFlow writes an unknown rank as the scalar -1.
bool leavesItemRankOpen(const NodeView& view) {
  static const std::map<std::string_view, size_t> kShapeInputs{
      {"EmptyTensorList", 0}, {"TensorListReserve", 0}, {"TensorListFromTensor", 1}, {"TensorListGetItem", 2}};
  const auto found = kShapeInputs.find(view.node().op);
  return found != kShapeInputs.end() && view.input(found->second).shape == Shape{};
}

Finding freedItem(const std::string& op, const std::string& target) {
  return {
      .kind = FindingKind::UnsupportedArguments,
      .op = op,
      .cause = "freed-list-item",
      .reason =
          "From 4.1.0, the end of a loop's body or of a branch frees the items that it has put into a list. "
          "Reading them later throws, on every backend.",
      .remedies = {Remedy::fix(target, {"Let the loop hand its items out: "}), "Use TensorFlow.js 4.0.0 or earlier."},
      .origin = "Keras emits such loops for LSTM, GRU and SimpleRNN, and TensorFlow for map_fn and scan."};
}

Finding toBeTried(const std::string& op, std::string cause, std::string reason) {
  return {.kind = FindingKind::Unverified,
          .op = op,
          .cause = std::move(cause),
          .reason = std::move(reason),
          .remedies = {"Try it on your input with --run."}};
}

Finding unfilledList(const std::string& op, const std::string& target) {
  Finding finding =
      toBeTried(op, "unfilled-list",
                "Some places of this list may never be written, as when a loop ends early. TensorFlow reads those as "
                "zeros, while TensorFlow.js throws or gives too few items.");
  finding.remedies.insert(finding.remedies.begin(), Remedy::fix(target, {"Start the list with zeros: "}));
  return finding;
}

Finding stuckAfterOneTurn(const std::string& op, const std::string& target) {
  return {.kind = FindingKind::UnsupportedArguments,
          .op = op,
          .cause = "first-turn-only",
          .reason =
              "In a loop of Enter and Exit, TensorFlow.js runs a node that reads only what is passed in unchanged "
              "on the first turn alone. From the second turn, it says that it cannot compute the outputs.",
          .remedies = {Remedy::fix(target, {"Write the loop as a While: "})}};
}

bool joinsOrSplitsItems(std::string_view op) {
  return op.starts_with("TensorListConcat") || op == "TensorListSplit" || op == "TensorArrayConcatV3" ||
         op == "TensorArraySplitV3";
}

void addListFaults(NodeAnswer& answer, const NodeView& view, Release release, const std::string& target) {
  const std::string& op = view.node().op;
  if (release < kTakesAnyRank && leavesItemRankOpen(view)) {
    answer.findings.push_back(mendedIn(kTakesAnyRank, op, "open-item-rank",
                                       "Before 3.1.0, a list throws unless the rank of its items is declared."));
  }
  if (release < kListsGrow && rewrite::startsEmpty(view.subject, view.id)) {
    answer.findings.push_back(
        mendedIn(kListsGrow, op, "growing-list",
                 "Before 3.19.0, a list throws when it grows beyond the length that was reserved."));
    answer.findings.back().remedies.push_back(Remedy::fix(target, {"Take the limit away: "}));
  }
  if (release >= kFreesListItems && rewrite::leavesItemBehind(view.graph(), view.id))
    answer.findings.push_back(freedItem(op, target));
  if (rewrite::mayStayUnfilled(view.subject, view.id)) answer.findings.push_back(unfilledList(op, target));
  if (rewrite::changesSharedList(view.graph(), view.id)) {
    answer.findings.push_back(toBeTried(
        op, "shared-list",
        "TensorFlow.js changes a list in place, so another node that reads the old list may see the new items."));
  }
  if (joinsOrSplitsItems(op)) {
    answer.findings.push_back(toBeTried(
        op, "item-shapes",
        "TensorFlow.js throws unless the items all have one shape, and that is declared where it looks for it."));
  }
}

}  // namespace

std::optional<Finding> startingFault(std::string_view backend, Release release) {
  if (backend != "webgpu" || release >= kWebGpuStarts) return std::nullopt;
  Finding finding = mendedIn(
      kWebGpuStarts, "", "does-not-start",
      "Up to 4.21.0 the webgpu backend does not start in today's Chromium, which has dropped requestAdapterInfo.");
  finding.remedies.emplace_back(
      "Before the backend starts, set GPUAdapter.prototype.requestAdapterInfo = async function () { return this.info; "
      "}.");
  return finding;
}

bool handsOnList(const NodeView& view) { return view.node().op == "Identity" && view.input(0).dtype == DType::List; }

void addExecutorFaults(NodeAnswer& answer, const NodeView& view, Release release, const std::string& target) {
  addListFaults(answer, view, release, target);
  if (rewrite::readsOnlyInvariants(view.graph(), view.node()))
    answer.findings.push_back(stuckAfterOneTurn(view.node().op, target));
}

std::vector<std::string> hostNotes(std::string_view backend) {
  if (backend != "tensorflow") return {};
  return {
      "tfjs-node throws on Node 23 and later, which have removed util.isNullOrUndefined. Use Node 22 or earlier, or "
      "set util.isNullOrUndefined = (x) => x == null and util.isArray = Array.isArray before you load it."};
}

}  // namespace opscope::tfjs

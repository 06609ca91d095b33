#include "core/frameworks/tfjs/targets/layers/layer_check.hpp"

#include <algorithm>
#include <sstream>

#include "core/frameworks/keras/layers.hpp"
#include "core/frameworks/tfjs/targets/facts.hpp"
#include "core/frameworks/tfjs/targets/layers/kernel_calls.hpp"
#include "core/frameworks/tfjs/targets/survey_findings.hpp"
#include "core/tensor/error.hpp"
#include "core/tensor/text.hpp"

namespace opscope::tfjs {
namespace {

constexpr std::string_view kRight = "right";
constexpr std::string_view kLacks = "lacks";  ///< a kernel or a class, so the options were not put to the test
constexpr size_t kHighestRankOnGpu = 4;

Remedy upgradeTo(Release release) {
  return Remedy::upgrade(release, fmt::format("Upgrade TensorFlow.js to {} or later.", release.text()));
}

/// The values at the anchors on either side of a release. At an anchor both are its own.
std::pair<std::string, std::string> around(const ByAnchor& values, Release release) {
  const std::vector<Release>& anchors = layerFacts().anchors;
  const auto at = [&](Release when) {
    const auto next = values.upper_bound(when);
    return next == values.begin() ? std::string() : std::prev(next)->second;
  };
  const auto later = std::ranges::lower_bound(anchors, release);
  return {at(release), later == anchors.end() ? std::string() : at(*later)};
}

std::set<std::string> wordsIn(const std::string& text) {
  std::istringstream words(text);
  return {std::istream_iterator<std::string>(words), {}};
}

/// Empty where the anchors do not settle it.
std::string surveyedOutcome(const LayerRow& row, const std::string& backend, Release release) {
  const auto [before, after] = around(row.outcomes.at(backend), release);
  const auto effectOf = [](const std::string& outcome) { return outcome.substr(0, outcome.find(':')); };
  return before == kLacks || effectOf(before) == effectOf(after) ? after : std::string();
}

/// A layer's code is the same on every backend. So another backend has a fault where both surveyed ones have it.
std::string outcomeOn(const LayerRow& row, const std::string& backend, Release release) {
  if (row.outcomes.contains(backend)) return surveyedOutcome(row, backend, release);
  const std::string onCpu = surveyedOutcome(row, "cpu", release);
  const std::string onWasm = surveyedOutcome(row, "wasm", release);
  return onCpu == kRight || onWasm == onCpu || onWasm == kLacks ? onCpu : std::string();
}

class CallCheck {
 public:
  CallCheck(const LayerCall& call, const LayersTarget& target, NodeAnswer& answer)
      : call_(call), target_(target), answer_(answer), match_(findRow(call)) {}

  void run() {
    if (std::optional<Finding> finding = missingClass()) return add(std::move(*finding));
    if (match_.row == nullptr) return add(findingOfUnsurveyed(match_.description));
    if (!addKernels()) return;
    const std::string outcome = outcomeOn(*match_.row, target_.backend, target_.release);
    if (outcome.empty() || outcome == kLacks) return add(unsettled());
    if (outcome != kRight) return add(fault(outcome));
    for (Finding& finding : findingsOnSizes(call_, target_.graphTarget)) add(std::move(finding));
    const bool isOnGpu = target_.backend.starts_with("web");
    if (isOnGpu && call_.inputs[0].knownShape().value_or(Shape()).size() > kHighestRankOnGpu) add(unsettled());
    answer_.evidence = std::max(answer_.evidence, evidence());
  }

 private:
  void add(Finding finding) { answer_.findings.push_back(std::move(finding)); }

  Evidence evidence() const {
    const bool wasRun = match_.row->outcomes.contains(target_.backend) &&
                        std::ranges::binary_search(layerFacts().anchors, target_.release);
    return wasRun ? Evidence::Seen : Evidence::Registry;
  }

  std::optional<Finding> missingClass() const {
    const std::string& op = call_.layer.op;
    if (op == keras::kJoinTime || op == keras::kPartTime) return std::nullopt;
    if (op == "Activation") return target_.missingClass("activation", call_.layer.stringOr("activation", "linear"));
    return target_.missingClass("layer", op.starts_with("tf.") ? "TFOpLambda" : op);
  }

  Finding unsettled() const { return findingOfUnsurveyed(fmt::format("{} on {}", match_.description, target_.name)); }

  /// False where the backend lacks one.
  bool addKernels() {
    const auto [textBefore, textAfter] = around(match_.row->kernels, target_.release);
    const std::set<std::string> before = wordsIn(textBefore.empty() ? textAfter : textBefore);
    const std::set<std::string> after = wordsIn(textAfter.empty() ? textBefore : textAfter);
    bool hasAll = true;
    for (const std::string& kernel : wordsIn(fmt::format("{} {}", textBefore, textAfter))) {
      const bool isCertain = before.contains(kernel) && after.contains(kernel);
      const bool isThere = tfjsFacts().hasKernel(target_.backend, kernel, target_.release);
      hasAll = hasAll && isThere;
      if (!isCertain && !isThere) add(unsettled());
      if (!isCertain || std::ranges::count(answer_.kernels, kernel) > 0) continue;
      answer_.kernels.push_back(kernel);
      for (Finding& finding : target_.graphTarget.checkKernel(kernel).findings) {
        if (finding.kernel != kernel) continue;  // it is about the backend as a whole
        finding.remedies.insert(afterUpgrade(finding.remedies), target_.fixRemedy());
        add(std::move(finding));
      }
    }
    return hasAll;
  }

  Finding fault(const std::string& outcome) const {
    const bool throws = outcome.starts_with("throws");
    const std::string symptom = outcome.substr(outcome.find(' ') + 1);
    Finding finding{
        .kind = throws ? FindingKind::UnsupportedArguments : FindingKind::WrongResult,
        .cause = "layer-options",
        .reason = throws ? fmt::format("TF.js's {} throws \"{}\".", match_.description, symptom)
                         : fmt::format("TF.js's {} does not give Keras's answer: {}.", match_.description, symptom),
        .remedies = {target_.fixRemedy()},
        .evidence = evidence()};
    for (const Release later : layerFacts().anchors) {
      if (later <= target_.release || outcomeOn(*match_.row, target_.backend, later) != kRight) continue;
      finding.fixedIn = later;
      finding.remedies.insert(finding.remedies.begin(), upgradeTo(later));
      break;
    }
    return finding;
  }

  const LayerCall& call_;
  const LayersTarget& target_;
  NodeAnswer& answer_;
  RowMatch match_;
};

bool makesMask(const Node& node) { return node.op == "Masking" || node.boolOr("mask_zero", false); }

bool handsOnMask(const Node& layer, Release release) {
  const std::map<std::string, LayerRow>& rows = layerFacts().layers.at("MaskThrough").rows;
  const auto row = rows.find(layer.op);
  return row != rows.end() && surveyedOutcome(row->second, "cpu", release) == kRight;
}

/// TF.js drops a mask at some layers and at the border of a nested model. It also hands the latest mask to layers that
/// should get none.
bool getsMaskAsInKeras(const NodeView& view, bool hasMask, Release release) {
  const Graph& graph = view.graph();
  if (!hasMask) return std::ranges::none_of(graph.nodes, makesMask);
  const auto modelOf = [](const Node& node) { return node.name.substr(0, node.name.rfind('/') + 1); };
  for (const Node* layer = &view.node(); !layer->inputs.empty();) {
    layer = &graph.node(layer->inputs[0].node);
    if (modelOf(*layer) != modelOf(view.node())) return false;
    if (makesMask(*layer)) return true;
    if (!handsOnMask(*layer, release)) return false;
  }
  return false;
}

}  // namespace

Remedy LayersTarget::fixRemedy() const {
  return Remedy::fix(name, {"Write it as a graph model, which tf.loadGraphModel loads: "});
}

std::optional<Finding> LayersTarget::missingClass(std::string_view kind, const std::string& className) const {
  const std::string known = classNameOf(className);
  if (isPresent(layerFacts().classes, known, release)) return std::nullopt;
  Finding finding{.kind = FindingKind::UnknownOp,
                  .op = className,
                  .cause = fmt::format("unknown-{}", kind),
                  .fixedIn = layerFacts().arrivalOf(known, release),
                  .remedies = {fixRemedy()}};
  finding.reason = fmt::format(
      "TensorFlow.js {} has no {} {}, so loadLayersModel throws \"Unknown {}\". {}", release.text(), kind,
      printable(className), kind,
      finding.fixedIn ? fmt::format("It arrives in {}.", finding.fixedIn->text()) : "No later known release has it.");
  if (finding.fixedIn) finding.remedies.insert(finding.remedies.begin(), upgradeTo(*finding.fixedIn));
  if (kind == "layer")
    finding.remedies.emplace_back("Write the layer in JavaScript, and add it with tf.serialization.registerClass().");
  return finding;
}

NodeAnswer checkLayer(const NodeView& view, const LayersTarget& target) {
  const Node& node = view.node();
  NodeAnswer answer;
  if (node.isConstant() || node.isPlaceholder()) return answer;
  const std::vector<LayerCall> calls = callsOf(view);
  for (const LayerCall& call : calls) CallCheck(call, target, answer).run();
  const bool readsMask = isRecurrentLayer(calls[0].layer.stringOr("layer", node.op)) || node.op == "Softmax";
  if (readsMask && !getsMaskAsInKeras(view, calls[0].masks > 0, target.release))
    answer.findings.push_back(findingOfUnsurveyed("a model that passes its masks on in this way"));
  for (Finding& finding : answer.findings) finding.op = node.op;
  return answer;
}

}  // namespace opscope::tfjs

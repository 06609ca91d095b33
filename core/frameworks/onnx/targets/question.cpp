#include "core/frameworks/onnx/targets/question.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/frameworks/onnx/nodes.hpp"

namespace opscope::onnx {

std::string Build::name() const { return ortRuntime(provider).name() + '@' + release().text(); }

void Build::adviseUpgrade(Finding& finding, const std::function<bool(const Build&)>& isMended) const {
  for (Build later{provider, index + 1}; later.index < survey().releases.size(); ++later.index) {
    if (std::ranges::count(survey().untried, later.release()) > 0 || !isMended(later)) continue;
    finding.fixedIn = later.release();
    finding.remedies.insert(
        finding.remedies.begin(),
        Remedy::upgrade(later.release(), fmt::format("Use ONNX Runtime {} or later.", later.release().text())));
    return;
  }
}

Remedy Build::fix(const std::string& what) const {
  return Remedy::fix(name(), {fmt::format("Let opscope {}: ", what), ".", fmt::format("Let opscope {}.", what)});
}

std::string Question::typeOf(TensorRef tensor) const {
  if (!tensor) return "";
  const std::string& type = typed.typeOf(tensor);
  // A function's facts are those of one of its calls.
  const bool hasFact = type.empty() && view.graph().node(tensor.node).function == kMainGraph;
  return hasFact ? typeNameOf(view.subject.factOf(tensor).dtype) : type;
}

std::string Question::inputType(size_t index) const { return hasInput(index) ? typeOf(node().inputs[index]) : ""; }

PartialShape Question::inputShape(size_t index) const {
  if (!hasInput(index)) return std::nullopt;
  if (const PartialShape& known = view.input(index).knownShape()) return known;
  const TensorRef input = node().inputs[index];
  const std::vector<DeclaredTensor>& declared = view.graph().node(input.node).outputs;
  return input.port < std::ssize(declared) ? declared[input.port].shape : std::nullopt;
}

int64_t Question::inputRank(size_t index) const {
  const PartialShape shape = inputShape(index);
  return shape ? std::ssize(*shape) : -1;
}

int64_t Question::inputSize(size_t index, int64_t axis) const {
  const PartialShape shape = inputShape(index);
  if (!shape || axis < -std::ssize(*shape) || axis >= std::ssize(*shape)) return -1;
  return std::max<int64_t>((*shape)[axis < 0 ? axis + std::ssize(*shape) : axis], -1);
}

Tensor Question::inputValue(size_t index) const {
  if (!hasInput(index)) return {};
  const Fact& fact = view.input(index);
  const Tensor value = fact.constant ? fact.constant.tensor() : aboutInput(index).node().value;
  return value && value.dtype() != DType::String ? value : Tensor();
}

std::vector<int64_t> Question::inputInts(size_t index) const {
  const Tensor value = inputType(index).find("int") != std::string::npos ? inputValue(index) : Tensor();
  return value && !isFloating(value.dtype()) ? value.integers() : std::vector<int64_t>();
}

bool Question::hasInput(size_t index) const { return index < ownInputCount(node()) && node().inputs[index]; }

bool Question::hasOutput(size_t port) const {
  return port < node().outputs.size() && (!node().outputs[port].name.empty() || isRead(static_cast<int32_t>(port)));
}

bool Question::isRead(int32_t port) const {
  const auto readsIt = [&](NodeId reader) {
    return std::ranges::count(view.graph().node(reader).inputs, TensorRef{view.id, port}) > 0;
  };
  return isReturned(port) || std::ranges::any_of(typed.readersOf(view.id), readsIt);
}

bool Question::isReturned(int32_t port) const {
  const TensorRef tensor{view.id, port};
  if (node().function == kMainGraph) return std::ranges::count(view.graph().outputs, tensor, &Endpoint::tensor) > 0;
  return std::ranges::count(view.graph().functions[node().function].results, tensor) > 0;
}

Finding Question::finding(FindingKind kind, std::string cause, std::string reason, Remedies remedies) const {
  return {.kind = kind,
          .op = node().op,
          .kernel = node().isConstant() || node().isPlaceholder() ? "" : node().op,
          .cause = std::move(cause),
          .reason = std::move(reason),
          .remedies = std::move(remedies)};
}

Finding Question::unverified(std::string cause, std::string reason) const {
  return finding(
      FindingKind::Unverified, std::move(cause), std::move(reason),
      {Remedy::of(Remedy::Kind::Try, "Try it on the real runtime: check --run.", "Try it on the real runtime.")});
}

}  // namespace opscope::onnx

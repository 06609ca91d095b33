#include "core/frameworks/onnx/targets/faults.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/frameworks/onnx/formats/file_faults.hpp"
#include "core/frameworks/onnx/targets/checks.hpp"

namespace opscope::onnx {
namespace {

/// Two products of 255 and this still fit in 16 bits.
constexpr int kLargestSafeWeight = 64;

bool isLargeInt8(const Node& weight) {
  if (!weight.isConstant() || weight.value.dtype() != DType::Int8) return false;
  return std::ranges::any_of(weight.value.values<int8_t>(),
                             [](int value) { return std::abs(value) > kLargestSafeWeight; });
}

bool multipliesLargeInt8(const Question& question) {
  const Node& node = question.node();
  const auto source = [&](const Node& reader, size_t index) -> const Node& {
    const bool isThere = index < reader.inputs.size() && reader.inputs[index];
    return isThere ? question.view.graph().node(reader.inputs[index].node) : node;
  };
  if (node.op == "QLinearConv" || node.op == "QLinearMatMul" || node.op == "com.microsoft.QGemm")
    return isLargeInt8(source(node, 3));
  if (node.op == "MatMulInteger") return question.inputType(0) == "uint8" && isLargeInt8(source(node, 1));
  if (node.op != "Conv" && node.op != "MatMul" && node.op != "Gemm") return false;
  return source(node, 0).op == "DequantizeLinear" && source(node, 1).op == "DequantizeLinear" &&
         isLargeInt8(source(source(node, 1), 0));
}

Finding saturates(const Question& question) {
  return question.finding(FindingKind::WrongResult, "int8-saturation",
                          "On x86-64 processors with AVX2 and no VNNI, the int8 kernels add pairs of products in 16 "
                          "bits. These weights are "
                          "large enough for that to saturate.",
                          {"Set the session's configuration entry session.x64quantprecision to 1.",
                           "Quantise the model again with reduce_range, or with uint8 weights."});
}

bool returnsOuterTensor(const Question& question) {
  return std::ranges::any_of(question.typed.subgraphsOf(question.view.id), [&](int32_t index) {
    return !outerResults(question.node(), question.view.graph().functions[index]).empty();
  });
}

/// What the loader refuses in the way that the file is written.
void addFileFaults(const Question& question, std::vector<Finding>& findings) {
  const auto add = [&](const char* cause, const std::string& fault, const char* cure) {
    findings.push_back(question.finding(FindingKind::UnsupportedArguments, cause,
                                        fault + ", so the runtime refuses the model.", {question.build.fix(cure)}));
  };
  if (question.node().attribute(kRepeatedName) != nullptr)
    add("repeated-name", "Two nodes have the same name", "give each node a name of its own");
  if (question.node().attribute(kHidesOuterName) != nullptr)
    add("hidden-name", "A tensor in a subgraph has the name of one outside it", "give each tensor a name of its own");
  if (returnsOuterTensor(question))
    add("outer-result", "A subgraph returns a tensor from outside it as it is", "put an Identity before that result");
}

}  // namespace

std::optional<Finding> datedFinding(const Question& question, const std::string& name, Holds holds,
                                    const std::string& reason, Remedies remedies) {
  const History& history = survey().faults.at(name);
  const Outcome outcome = question.build.outcomeOf(history);
  if (holds == Holds::No || outcome == Outcome::Ran) return std::nullopt;
  if (holds == Holds::Maybe || outcome == Outcome::Unclear)
    return question.unverified(name, reason + " opscope cannot tell whether that applies here.");
  Finding finding = question.finding(FindingKind::UnsupportedArguments, name, reason, std::move(remedies));
  finding.evidence = Evidence::Seen;
  question.build.adviseUpgrade(finding, [&](const Build& later) { return later.outcomeOf(history) == Outcome::Ran; });
  return finding;
}

void addFaults(const Question& question, std::vector<Finding>& findings) {
  // These were seen in the CPU's kernels, and WebGPU has its own.
  const std::array ofCpuKernels{&windowFaults(), &samplingFaults(), &attentionFaults(), &fusedTransformerFaults()};
  std::vector tables{&refusedArguments(), &refusedQuantization()};
  tables.insert(tables.end(), ofCpuKernels.begin(), ofCpuKernels.end());
  tables.insert(tables.end(), {&brokenFusions(), &wrongValues()});
  const bool isLeftToCpu = std::ranges::count(findings, FindingKind::NotDelegated, &Finding::kind) > 0;
  const bool isOnGpu = question.build.provider == Provider::WebGpu && !isLeftToCpu;
  if (isOnGpu) tables.push_back(&gpuFaults());
  for (const std::vector<Fault>* faults : tables) {
    const bool isOfOtherKernel = isOnGpu && std::ranges::count(ofCpuKernels, faults) > 0;
    for (const Fault& fault : *faults) {
      if (std::ranges::count(fault.ops, question.node().op) == 0) continue;
      const Holds holds = std::min(fault.test(question), isOfOtherKernel ? Holds::Maybe : Holds::Yes);
      auto finding = datedFinding(question, fault.name, holds, fault.reason, {fault.remedy});
      if (!finding) continue;
      if (faults == &wrongValues() && finding->kind != FindingKind::Unverified)
        finding->kind = FindingKind::WrongResult;
      findings.push_back(std::move(*finding));
    }
  }
  addFileFaults(question, findings);
  if (question.build.provider == Provider::Cpu && multipliesLargeInt8(question))
    findings.push_back(saturates(question));
}

}  // namespace opscope::onnx

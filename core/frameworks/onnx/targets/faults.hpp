#pragma once

#include "core/frameworks/onnx/targets/question.hpp"

namespace opscope::onnx {

enum class Holds : uint8_t { No, Maybe, Yes };

inline Holds holdsIf(bool condition) { return condition ? Holds::Yes : Holds::No; }

/// Something that stops a node which has a kernel. The survey dates it by running its witness.
struct Fault {
  const char* name;  ///< of the witness in packaging/onnx/survey/faults.txt
  std::vector<std::string_view> ops;
  Holds (*test)(const Question&);
  const char* reason;
  const char* remedy;
};

inline constexpr const char* kInFloat = "Cast to float around the node.";
inline constexpr const char* kOtherOpSet = "Export the model again, rather than change the number of its opset.";

const std::vector<Fault>& refusedArguments();
const std::vector<Fault>& refusedQuantization();
const std::vector<Fault>& windowFaults();
const std::vector<Fault>& samplingFaults();
const std::vector<Fault>& attentionFaults();
const std::vector<Fault>& fusedTransformerFaults();
const std::vector<Fault>& brokenFusions();
/// These do not stop the node.
const std::vector<Fault>& wrongValues();
/// Of the nodes that WebGPU takes.
const std::vector<Fault>& gpuFaults();

/// The finding for a fault that the node has, or may have, unless this build is without it.
std::optional<Finding> datedFinding(const Question& question, const std::string& name, Holds holds,
                                    const std::string& reason, Remedies remedies);

}  // namespace opscope::onnx

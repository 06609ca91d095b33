#pragma once

#include "core/frameworks/onnx/targets/question.hpp"

// The stages at which ONNX Runtime can refuse a model, in the order in which it comes to them.
namespace opscope::onnx {

/// The IR version and the opsets, and whether the build starts at all.
std::optional<Finding> checkLimits(const Graph& graph, const Build& build);
/// A weight that is stored in a file of its own.
std::optional<Finding> checkExternalData(const Question& question);

/// For a node whose op has no schema at this opset.
Finding unknownOp(const Question& question, int64_t opSet);

/// The types that a node gives to the parameters of its schema.
struct Binding {
  std::vector<std::string> types;  ///< by parameter; empty where it is not known, or nothing binds it
  bool isWhole = true;             ///< the type of every input is known
};

/// What is wrong with the node's ranks, sizes or constants, to follow its op's name. Empty where nothing is known to
/// be.
std::string brokenRule(const Question& question);
/// The node's operands, attributes and types. Fills in the binding.
std::optional<Finding> checkSchema(const Question& question, const Schema& schema, Binding& binding);

/// A kernel for these types, be it through casts of float16 or the body of a function. On WebGPU, also where it runs.
std::optional<Finding> checkKernel(const Question& question, const Schema& schema, int64_t opSet,
                                   const Binding& binding);

/// What the optimiser makes of a finding about a kernel: it may remove the node first.
std::optional<Finding> afterOptimising(const Question& question, Finding finding);

/// Arguments that a kernel refuses, fusions that break, and wrong values.
void addFaults(const Question& question, std::vector<Finding>& findings);
/// Inputs and outputs of the model that JavaScript cannot pass.
void addEndFaults(const Question& question, std::vector<Finding>& findings);

}  // namespace opscope::onnx

#pragma once

#include <functional>

#include "core/frameworks/onnx/targets/facts.hpp"
#include "core/frameworks/onnx/targets/typed_graph.hpp"

namespace opscope::onnx {

/// One release of ONNX Runtime, with one provider.
struct Build {
  Provider provider = Provider::Cpu;
  size_t index = 0;  ///< among the survey's releases

  Release release() const { return survey().releases.at(index); }
  const Limits& limits() const { return survey().limits.at(index); }
  Outcome outcomeOf(const History& history) const { return history.at(provider, index); }
  /// "ort-wasm@1.20.1"
  std::string name() const;
  /// Sets `fixedIn`, with the advice to upgrade, if some later release passes the test.
  void adviseUpgrade(Finding& finding, const std::function<bool(const Build&)>& isMended) const;
  /// `what` completes "opscope can ...".
  Remedy fix(const std::string& what) const;
};

/// One node, held against one build.
struct Question {
  NodeView view;
  const TypedGraph& typed;
  Build build;

  const Node& node() const { return view.node(); }
  /// The same question about another node.
  Question about(NodeId other) const { return {{view.subject, other}, typed, build}; }
  /// About the node that makes an input which this one has.
  Question aboutInput(size_t index) const { return about(node().inputs.at(index).node); }
  /// Each is empty where there is no such tensor, or its type is not known.
  std::string typeOf(TensorRef tensor) const;
  std::string inputType(size_t index) const;
  /// The file's declaration serves where opscope could not lower the node, or never reached it.
  PartialShape inputShape(size_t index) const;
  /// Each is -1 where it is not known. A negative axis counts from the back.
  int64_t inputRank(size_t index) const;
  int64_t inputSize(size_t index, int64_t axis) const;
  /// Each is empty unless the input is a constant, of numbers or of integers.
  Tensor inputValue(size_t index) const;
  std::vector<int64_t> inputInts(size_t index) const;
  bool hasInput(size_t index) const;
  bool hasOutput(size_t port) const;
  /// Whether a node reads that output, or the model or a subgraph returns it.
  bool isRead(int32_t port) const;
  bool isReturned(int32_t port) const;

  Finding finding(FindingKind kind, std::string cause, std::string reason, Remedies remedies = {}) const;
  Finding unverified(std::string cause, std::string reason) const;
};

}  // namespace opscope::onnx

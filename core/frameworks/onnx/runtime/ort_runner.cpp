#include "core/frameworks/onnx/runtime/ort_runner.hpp"

#include <algorithm>
#include <map>

#include "core/frameworks/onnx/runtime/kernel_nodes.hpp"
#include "core/frameworks/onnx/runtime/model_part.hpp"
#include "core/runtime/node_error.hpp"
#include "core/tensor/text.hpp"

namespace opscope::onnx {
namespace {

using hosts::KernelTime;

/// resources/scripts/ort/runtime.js gives this name.
constexpr std::string_view kWholeModel = "whole model";
constexpr const char* kFallbackReason = "ONNX Runtime placed it on the CPU, not on WebGPU";

class OrtRunner final : public Runner {
 public:
  OrtRunner(std::shared_ptr<hosts::Session> session, const RunPlan& plan)
      : session_(std::move(session)),
        part_(modelPart(plan)),
        finder_(plan.graph),
        feedCount_(plan.feeds.size()),
        mayFallBack_(plan.settings.fallback),
        steps_{{.kernel = "transfer", .backend = "pipe"}} {
    part_.job.mayFuse = plan.settings.fuse;
    job_ = std::make_shared<const hosts::Job>(std::move(part_.job));
    result_.stepMs.resize(steps_.size());
  }

  const RunResult& run(std::span<const Tensor> inputs, std::stop_token stop) override {
    if (inputs.size() != feedCount_) fail("{} inputs were given for {}", inputs.size(), feedCount_);
    const std::vector<Tensor> outputs = job_->fetches.empty() ? std::vector<Tensor>() : execute(inputs, stop);
    result_.outputs.clear();
    for (const ModelPart::Source& source : part_.sources) {
      const Tensor& known = source.feed ? inputs[*source.feed] : source.value;
      const Tensor& tensor = source.output ? outputs[*source.output] : known;
      result_.outputs.push_back(source.narrowedTo == DType::Unknown ? tensor : tensor.converted(source.narrowedTo));
    }
    return result_;
  }

  const std::vector<StepInfo>& steps() const override { return steps_; }

 private:
  const std::string& title() const { return session_->launch().title; }

  std::vector<Tensor> execute(std::span<const Tensor> inputs, const std::stop_token& stop) {
    std::vector<Tensor> sent(part_.sent.size());
    std::ranges::transform(part_.sent, sent.begin(), [&](const ModelPart::Sent& one) {
      return one.isWidened ? inputs[one.feed].converted(DType::Float32) : inputs[one.feed];
    });
    hosts::Outcome outcome = session_->run(job_, sent, stop);
    if (outcome.error) {
      const NodeId blamed = finder_.blamedIn(*outcome.error);
      throw NodeError(fmt::format("{} failed: {}", title(), *outcome.error),
                      blamed == kNoNode ? std::vector<NodeId>() : std::vector{blamed});
    }
    if (!mayFallBack_) refuseFallback(outcome.kernels);
    if (steps_.size() == 1) describeSteps(outcome);
    result_.totalMs = outcome.totalMs;
    result_.stepMs.assign(steps_.size(), 0);
    result_.stepMs[0] = outcome.transferMs;
    for (const KernelTime& time : outcome.kernels) {
      // A child that was started again has timed other inputs, which may have taken another branch.
      const auto step = stepIndex_.find({time.place.node, time.kernel});
      result_.stepMs[step == stepIndex_.end() ? steps_.size() - 1 : step->second] += time.ms;
    }
    return std::move(outcome.outputs);
  }

  void describeSteps(const hosts::Outcome& outcome) {
    const std::vector<KernelTime>& kernels = outcome.kernels;
    std::vector<std::vector<NodeId>> nodes = finder_.nodesOf(kernels);
    Timing timing = outcome.timing;
    timing.isTotalOnly = std::ranges::count(kernels, kWholeModel, &KernelTime::kernel) > 0;
    timing.isSampled = !timing.isTotalOnly;
    steps_.front().timing = timing;
    for (size_t i = 0; i < kernels.size(); ++i) {
      stepIndex_[{kernels[i].place.node, kernels[i].kernel}] = steps_.size();
      steps_.push_back({.kernel = kernels[i].kernel,
                        .backend = title(),
                        .nodes = kernels[i].kernel == kWholeModel ? part_.nodes : nodes[i],
                        .fallbackReason = kernels[i].isFallback ? kFallbackReason : "",
                        .timing = timing});
    }
  }

  void refuseFallback(const std::vector<KernelTime>& kernels) const {
    if (std::ranges::none_of(kernels, &KernelTime::isFallback)) return;
    const std::vector<std::vector<NodeId>> nodes = finder_.nodesOf(kernels);
    std::vector<std::string> names;
    std::vector<NodeId> blamed;
    for (size_t i = 0; i < kernels.size(); ++i) {
      if (!kernels[i].isFallback) continue;
      names.push_back(fmt::format("'{}' ({})", kernels[i].place.node, kernels[i].kernel));
      blamed.insert(blamed.end(), nodes[i].begin(), nodes[i].end());
    }
    throw NodeError(fmt::format("{} leaves {} to the CPU. Allow fallback to run it", title(), abridged(names, 3)),
                    blamed);
  }

  std::shared_ptr<hosts::Session> session_;
  ModelPart part_;  ///< without its job
  std::shared_ptr<const hosts::Job> job_;
  KernelNodes finder_;
  size_t feedCount_;
  bool mayFallBack_;
  std::vector<StepInfo> steps_;
  std::map<std::pair<std::string, std::string>, size_t> stepIndex_;  ///< by the runtime's node and kernel
  RunResult result_;
};

}  // namespace

std::unique_ptr<Runner> makeOrtRunner(std::shared_ptr<hosts::Session> session, const RunPlan& plan) {
  return std::make_unique<OrtRunner>(std::move(session), plan);
}

}  // namespace opscope::onnx

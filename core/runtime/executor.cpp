#include "core/runtime/executor.hpp"

#include "core/runtime/plan.hpp"

namespace opscope {
namespace {

class Executor final : public Runner {
 public:
  Executor(Program program, const PlanOptions& options) : session_(options), plan_(std::move(program), session_) {
    list(plan_, 0);
  }

  const RunResult& run(std::span<const Tensor> inputs, std::stop_token stop) override {
    session_.stop = std::move(stop);
    session_.loopTurns = 0;
    plan_.clearTimes();
    RunResult* result = nullptr;
    session_.workers.enter([&] { result = &plan_.run(inputs); });
    result->stepMs.clear();
    result->stepTurns.clear();
    plan_.appendTimes(*result, infos_.size() > plan_.steps().size());
    for (const auto& [index, info] : changing_) {
      const int32_t depth = infos_[index].depth;
      infos_[index] = *info;
      infos_[index].depth = depth;
    }
    return *result;
  }

  const std::vector<StepInfo>& steps() const override { return infos_; }

 private:
  void list(const runtime::Plan& plan, int32_t depth) {
    for (const runtime::Step& step : plan.steps()) {
      if (step.kind == runtime::Step::Kind::Assigns) changing_.emplace_back(infos_.size(), step.info.get());
      infos_.emplace_back(*step.info).depth = depth;
      for (const auto& inner : step.inner) list(*inner, depth + 1);
    }
  }

  runtime::Session session_;
  runtime::Plan plan_;
  std::vector<StepInfo> infos_;
  std::vector<std::pair<size_t, const StepInfo*>> changing_;  // those that may be filled in as they run
};

}  // namespace

std::unique_ptr<Runner> makeExecutor(Program program, const PlanOptions& options) {
  return std::make_unique<Executor>(std::move(program), options);
}

}  // namespace opscope

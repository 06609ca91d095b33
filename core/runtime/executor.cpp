#include "core/runtime/executor.hpp"

#include "core/runtime/plan.hpp"

namespace opscope {
namespace {

class Executor final : public Runner {
 public:
  Executor(Program program, const PlanOptions& options) : session_(options), plan_(std::move(program), session_) {
    for (const runtime::Step& step : plan_.steps()) infos_.push_back(*step.info);
  }

  const RunResult& run(std::span<const Tensor> inputs, std::stop_token stop) override {
    session_.stop = std::move(stop);
    session_.loopTurns = 0;
    const RunResult* result = nullptr;
    session_.workers.enter([&] { result = &plan_.run(inputs); });
    for (size_t i = 0; i < infos_.size(); ++i) {
      if (plan_.steps()[i].kind == runtime::Step::Kind::Assigns) infos_[i] = *plan_.steps()[i].info;
    }
    return *result;
  }

  const std::vector<StepInfo>& steps() const override { return infos_; }

 private:
  runtime::Session session_;
  runtime::Plan plan_;
  std::vector<StepInfo> infos_;
};

}  // namespace

std::unique_ptr<Runner> makeExecutor(Program program, const PlanOptions& options) {
  return std::make_unique<Executor>(std::move(program), options);
}

}  // namespace opscope

// The seam between our steps and OpenCV: threads, exceptions and sizes.
#include <mutex>
#include <opencv2/core.hpp>
#include <opencv2/core/parallel/parallel_backend.hpp>
#include <utility>

#include "core/backends/opencv/handlers.hpp"
#include "core/tensor/error.hpp"

namespace opscope::opencv {
namespace {

thread_local Workers* currentWorkers = nullptr;
thread_local int currentPart = 0;

/// cv::setNumThreads holds for the whole process, and is unsafe while another model runs. This gives each call the
/// threads of the model that made it, and the calling thread alone outside a model.
class WorkersForOpenCv final : public cv::parallel::ParallelForAPI {
 public:
  void parallel_for(int tasks, FN_parallel_for_body_cb_t body, void* data) override {
    const int64_t parts = std::min(tasks, getNumThreads());
    if (parts <= 1) return body(0, tasks, data);
    currentWorkers->forEach(static_cast<int>(parts), [&](int part) {
      currentPart = part;
      body(static_cast<int>(int64_t{tasks} * part / parts), static_cast<int>(int64_t{tasks} * (part + 1) / parts),
           data);
      currentPart = 0;
    });
  }
  int getThreadNum() const override { return currentPart; }
  int getNumThreads() const override { return currentWorkers != nullptr ? currentWorkers->count() : 1; }
  int setNumThreads(int /*threads*/) override { return getNumThreads(); }
  const char* getName() const override { return "opscope"; }
};

class UsingWorkers {
 public:
  explicit UsingWorkers(Workers& workers) : outer_(std::exchange(currentWorkers, &workers)) {}
  UsingWorkers(const UsingWorkers&) = delete;
  UsingWorkers& operator=(const UsingWorkers&) = delete;
  ~UsingWorkers() { currentWorkers = outer_; }

 private:
  Workers* outer_;
};

template <typename Action>
auto withOurErrors(const Action& action) {
  try {
    return action();
  } catch (const cv::Exception& error) {
    fail("OpenCV failed in {}: {}. Choose another backend", error.func, error.err);
  }
}

}  // namespace

std::optional<Offer> refuseIfTooLarge(const Shape& shape) {
  constexpr double kMostFloats = 1 << 29;
  double count = 1;
  for (const int64_t size : shape) count *= static_cast<double>(size);
  if (count < kMostFloats) return std::nullopt;
  return Offer::refuse("it takes no array of 2 GB or more");
}

Offer offerStep(const OpSite& site, std::string name, std::function<Kernel()> build) {
  for (const auto* values : {&site.op().inputs, &site.op().outputs}) {
    for (const ValueId value : *values) {
      if (auto refusal = refuseIfTooLarge(site.program().values[value].shape.value_or(Shape{}))) return *refusal;
    }
  }
  return site.offer(std::move(name), [make = std::move(build)]() -> Kernel {
    static std::once_flag installed;
    std::call_once(installed, [] { cv::parallel::setParallelForBackend(std::make_shared<WorkersForOpenCv>(), false); });
    return [kernel = withOurErrors(make)](std::span<const Tensor> inputs, std::span<Tensor> outputs, Workers& workers) {
      const UsingWorkers scope(workers);
      withOurErrors([&] { kernel(inputs, outputs, workers); });
    };
  });
}

}  // namespace opscope::opencv

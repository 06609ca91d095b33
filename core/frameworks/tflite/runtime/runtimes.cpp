#include "core/frameworks/tflite/runtime/runtimes.hpp"

#include "core/frameworks/tflite/dialect.hpp"
#include "core/frameworks/tflite/runtime/litert_runner.hpp"
#include "core/hosts/package_runtime.hpp"
#include "core/tensor/error.hpp"

namespace opscope::tflite {
namespace {

class LitertRuntime final : public hosts::PackageRuntime {
 public:
  LitertRuntime(const std::string& accelerator, hosts::Host host)
      : PackageRuntime({.name = "litert-" + accelerator,
                        .product = kLitertProduct,
                        .package = kLitertPackage,
                        .usualRelease = kLitertRelease,
                        .folder = "litert",
                        .host = host,
                        .script = "litert/runtime.js",
                        .argument = accelerator}) {}

 private:
  std::optional<Obstacle> whyNotLoaded(const Graph& graph) const override {
    if (graph.dialect == &tfliteDialect()) return std::nullopt;
    return Obstacle{Obstacle::Kind::WrongFormat, fmt::format("cannot load {} models", graph.dialect->name()),
                    fmt::format("{} cannot load a {} model. Choose one of opscope's own backends, or a .tflite file",
                                name(), graph.dialect->name())};
  }

  std::unique_ptr<Runner> runnerIn(std::shared_ptr<hosts::Session> session, const RunPlan& plan) const override {
    return makeLitertRunner(std::move(session), plan);
  }
};

}  // namespace

const Runtime& litertRuntime(Accelerator accelerator) {
  static const LitertRuntime kWasm("wasm", hosts::Host::Node);
  static const LitertRuntime kWebGpu("webgpu", hosts::Host::Browser);
  return accelerator == Accelerator::Wasm ? kWasm : kWebGpu;
}

}  // namespace opscope::tflite

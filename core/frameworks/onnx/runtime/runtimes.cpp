#include "core/frameworks/onnx/runtime/runtimes.hpp"

#include "core/frameworks/onnx/dialect.hpp"
#include "core/frameworks/onnx/runtime/ort_runner.hpp"
#include "core/hosts/package_runtime.hpp"
#include "core/tensor/error.hpp"

namespace opscope::onnx {
namespace {

constexpr Release kUsualRelease{{1, 31, 1}};
constexpr Release kOldestRelease{{1, 14, 0}};
constexpr Release kOldestWithWebGpu{{1, 15, 0}};

class OrtRuntime final : public hosts::PackageRuntime {
 public:
  OrtRuntime(const std::string& provider, const std::string& package, hosts::Host host, Release oldest)
      : PackageRuntime({.name = "ort-" + provider,
                        .product = "ONNX Runtime",
                        .package = package,
                        .usualRelease = kUsualRelease,
                        .oldestRelease = oldest,
                        .folder = package,
                        .host = host,
                        .script = "ort/runtime.js",
                        .argument = provider}) {}

 private:
  std::optional<Obstacle> whyNotLoaded(const Graph& graph) const override {
    if (graph.dialect == &dialect()) return std::nullopt;
    return Obstacle{Obstacle::Kind::WrongFormat, fmt::format("cannot load {} models", graph.dialect->name()),
                    fmt::format("{} cannot load a {} model. Choose one of opscope's own backends, or an .onnx file",
                                name(), graph.dialect->name())};
  }

  std::unique_ptr<Runner> runnerIn(std::shared_ptr<hosts::Session> session, const RunPlan& plan) const override {
    return makeOrtRunner(std::move(session), plan);
  }
};

}  // namespace

const Runtime& ortRuntime(Provider provider) {
  static const OrtRuntime kCpu("cpu", "onnxruntime-node", hosts::Host::Node, kOldestRelease);
  static const OrtRuntime kWasm("wasm", "onnxruntime-web", hosts::Host::Node, kOldestRelease);
  static const OrtRuntime kWebGpu("webgpu", "onnxruntime-web", hosts::Host::Browser, kOldestWithWebGpu);
  if (provider == Provider::Cpu) return kCpu;
  return provider == Provider::Wasm ? kWasm : kWebGpu;
}

}  // namespace opscope::onnx

#include "core/frameworks/onnx/framework.hpp"

#include "core/frameworks/onnx/dialect.hpp"
#include "core/frameworks/onnx/errors/onnx_errors.hpp"
#include "core/frameworks/onnx/formats/onnx_format.hpp"
#include "core/frameworks/onnx/runtime/runtimes.hpp"
#include "core/frameworks/onnx/targets/families.hpp"

namespace opscope {
namespace {

class OnnxFramework final : public Framework {
 public:
  Formats formats() const override { return {&onnx::format()}; }
  std::vector<const Dialect*> dialects() const override { return {&onnx::dialect()}; }
  std::vector<const Runtime*> runtimes() const override {
    using enum onnx::Provider;
    return {&onnx::ortRuntime(Cpu), &onnx::ortRuntime(Wasm), &onnx::ortRuntime(WebGpu)};
  }
  TargetFamilies targetFamilies() const override { return onnx::targetFamilies(); }
  const explain::ErrorTables* errorTables() const override { return &onnx::errorTables(); }
};

}  // namespace

const Framework& onnxFramework() {
  static const OnnxFramework kFramework;
  return kFramework;
}

}  // namespace opscope

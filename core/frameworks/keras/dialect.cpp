#include "core/frameworks/keras/dialect.hpp"

#include "core/frameworks/keras/lowering/layer.hpp"

namespace opscope::keras {
namespace {

class KerasDialect final : public Dialect {
 public:
  std::string_view name() const override { return "Keras"; }
  const lowering::Rules& loweringRules() const override { return allRules(); }
  std::vector<std::string> usualTargets() const override { return {"tfjs-wasm", "tfjs-webgl"}; }

  std::string describeUnknownOp(const Node& node) const override {
    if (node.op == "Lambda") return "a layer of Python code, which opscope never runs";
    return "a layer that opscope does not know, such as one whose code is not in the file";
  }
};

}  // namespace

const Dialect& dialect() {
  static const KerasDialect kDialect;
  return kDialect;
}

}  // namespace opscope::keras

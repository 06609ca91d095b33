#include "core/frameworks/onnx/dialect.hpp"

#include "core/frameworks/onnx/formats/onnx_writer.hpp"
#include "core/frameworks/onnx/lowering/families.hpp"
#include "core/frameworks/onnx/nodes.hpp"
#include "core/frameworks/onnx/repair/rule_book.hpp"
#include "core/frameworks/onnx/translation/translator.hpp"
#include "core/tensor/error.hpp"

namespace opscope::onnx {
namespace {

class OnnxDialect final : public Dialect {
 public:
  std::string_view name() const override { return "ONNX"; }
  const lowering::Rules& loweringRules() const override { return allRules(); }
  std::vector<std::string> usualTargets() const override { return {"ort-cpu", "ort-wasm", "ort-webgpu"}; }
  const rewrite::RuleBook* repairRules() const override { return &ruleBook(); }
  const Writer* writer() const override { return &onnx::writer(); }
  const convert::Translator* translator() const override { return &onnx::translator(); }
  std::string whyUnreadable(const Node& node) const override { return node.stringOr(kUnreadable, ""); }
  std::string_view wordForFunction() const override { return "subgraph"; }

  bool makesChoice(const Node& node) const override {
    return node.op == "TopK" || node.op == "ArgMax" || node.op == "ArgMin" || node.op == "NonMaxSuppression" ||
           node.op == "NonZero" || node.op == "Hardmax";
  }
  bool isRandom(const Node& node) const override {
    return node.op.starts_with("Random") || node.op == "Multinomial" || node.op == "Bernoulli";
  }

  std::string describeUnknownOp(const Node& node) const override {
    const std::string_view domain = domainOf(node.op);
    if (domain.empty() || domain == kMicrosoft || domain == kClassicalMl) return Dialect::describeUnknownOp(node);
    return fmt::format("a custom op of the unknown domain '{}', whose kernel comes with a library of its own", domain);
  }
};

}  // namespace

const Dialect& dialect() {
  static const OnnxDialect kDialect;
  return kDialect;
}

}  // namespace opscope::onnx

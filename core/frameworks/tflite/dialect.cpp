#include "core/frameworks/tflite/dialect.hpp"

#include "core/frameworks/tflite/formats/tflite_writer.hpp"
#include "core/frameworks/tflite/lowering/families.hpp"
#include "core/frameworks/tflite/repair/rule_book.hpp"
#include "core/frameworks/tflite/translation/translator.hpp"

namespace opscope {
namespace {

class TfliteDialect final : public Dialect {
 public:
  std::string_view name() const override { return "TFLite"; }
  const lowering::Rules& loweringRules() const override { return lowering::tfLiteRules(); }
  std::vector<std::string> usualTargets() const override { return {"tflite", "tflite-gpu"}; }
  const rewrite::RuleBook* repairRules() const override { return &tflite::ruleBook(); }
  const Writer* writer() const override { return &tflite::writer(); }
  const convert::Translator* translator() const override { return &tflite::translator(); }
  std::string whyUnreadable(const Node& node) const override { return node.stringOr("unreadable", ""); }
  std::string_view wordForFunction() const override { return "subgraph"; }

  std::string describeUnknownOp(const Node& node) const override {
    if (!node.isCustom) return Dialect::describeUnknownOp(node);
    if (node.op.starts_with("Flex")) return "a Flex op, which needs TensorFlow's own kernel (Select TF ops)";
    return "a custom op, whose kernel only the model's own program has";
  }
};

}  // namespace

const Dialect& tfliteDialect() {
  static const TfliteDialect kDialect;
  return kDialect;
}

}  // namespace opscope

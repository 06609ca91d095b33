#pragma once

#include <map>

#include "core/frameworks/keras/layers.hpp"
#include "core/lower/activation.hpp"
#include "core/lower/node_context.hpp"

namespace opscope::keras {

using namespace lowering;  // NOLINT(google-build-using-namespace): rules are written in its formulas

/// One call of a layer: its options and its operands.
class Layer {
 public:
  explicit Layer(NodeContext& context);
  /// The layer that this one wraps under an option, with those of the weights whose roles start so.
  Layer inner(const std::string& option, const std::string& weights, const Expr& input) const;

  /// All the operands of that role.
  Exprs all(const std::string& role) const;
  /// Empty where there is none.
  Expr optional(const std::string& role) const;
  /// As float32. Throws where it is missing.
  Expr weight(const std::string& role) const;
  /// Empty where that option is false.
  Expr weightIf(const char* option, const std::string& role) const;
  /// The first input as float32, which is what Keras makes of it.
  Expr x() const;
  /// The mask that came with an operand, by its place. Empty where there is none.
  Expr maskOf(size_t operand) const;

  /// An option with a number for each of these axes, which may be given as one for all.
  Shape sizes(const char* option, size_t axes, int64_t usual) const;
  bool isChannelsFirst() const { return node.stringOr("data_format", "") == "channels_first"; }
  Library library() const { return libraryOf(node); }
  void refuseIf(bool isUsed, std::string_view what) const;

  Node node;

 private:
  std::vector<std::pair<std::string, Expr>> operands_;
};

struct Results : Exprs {
  Results(const Expr& only) : Exprs{only} {}
  Results(Exprs all) : Exprs(std::move(all)) {}
  Results(std::initializer_list<Expr> all) : Exprs(all) {}
};

/// By class.
using LayerRules = std::map<std::string, std::function<Results(const Layer&)>>;

/// Throws for a class without a rule.
Results lowerLayer(const Layer& layer);
const Rules& allRules();

/// The function that an option names, or the layer that it holds.
Expr activated(const Layer& layer, const Expr& x, const char* option = "activation");
/// The same for a recurrent cell, which takes only the simpler ones.
ops::Activation cellActivation(const Layer& layer, const char* option, const char* usual);

// A file for each family.
void addActivations(LayerRules& rules);
void addAttention(LayerRules& rules);
void addDense(LayerRules& rules);
void addMerges(LayerRules& rules);
void addNormalization(LayerRules& rules);
void addRecurrent(LayerRules& rules);
void addReshaping(LayerRules& rules);
void addWindows(LayerRules& rules);

}  // namespace opscope::keras

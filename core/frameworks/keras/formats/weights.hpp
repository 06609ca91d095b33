#pragma once

#include <map>

#include "core/graph/graph.hpp"

// Finding each layer's weights, which every kind of file names in its own way.
namespace opscope::keras {

/// Where a layer stands in a model.
struct LayerPlace {
  std::vector<std::string> names;  ///< of the nested models around it, and then its own
  std::string innerName;           ///< of the layer that it wraps
  std::string classPath;           ///< as a .keras file has it: "/layers/functional/layers/dense_1"
};

struct Weight {
  std::string role;  ///< "kernel", "forward/bias", "query/kernel"
  Node constant;
};

/// Hands out each weight once.
class WeightStore {
 public:
  virtual ~WeightStore() = default;
  /// `layer` has its options, and no inputs yet.
  virtual std::vector<Weight> take(const LayerPlace& place, const Node& layer) = 0;
  /// The names of the weights that no layer has taken.
  virtual std::vector<std::string> leftOver() const = 0;
};

/// Weights whose names hold their layer's and their role: those of an .h5 file and of a TF.js manifest.
class NamedWeights final : public WeightStore {
 public:
  /// `constant.name` is the weight's name in the file. `owner` is the top-level layer that has it, where that is known.
  void add(Node constant, const std::string& owner = {});
  std::vector<Weight> take(const LayerPlace& place, const Node& layer) override;
  std::vector<std::string> leftOver() const override;

 private:
  struct Entry {
    Node constant;
    std::vector<std::string> parts;
    bool isTaken = false;
  };

  std::vector<Weight> takeAll(const std::string& owner, const std::string& part, const Node& layer);

  std::vector<Entry> entries_;
  std::map<std::pair<std::string, std::string>, std::vector<size_t>> index_;  ///< by owner, and a part of the name
};

/// Weights that are numbered within their layer: those of a .keras file.
class NumberedWeights final : public WeightStore {
 public:
  explicit NumberedWeights(const std::map<std::string, Tensor>& arrays);
  std::vector<Weight> take(const LayerPlace& place, const Node& layer) override;
  std::vector<std::string> leftOver() const override;

 private:
  std::map<std::string, Tensor> arrays_;
};

/// "conv2d_transpose" for "Conv2DTranspose", as Keras spells a class in a path.
std::string snakeCase(std::string_view name);

}  // namespace opscope::keras

#include "core/frameworks/keras/formats/weights.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <ranges>
#include <utility>

namespace opscope::keras {
namespace {

using Words = std::vector<std::string>;

Words partsOf(std::string_view path) {
  Words parts;
  for (const auto part : std::views::split(path, '/')) {
    if (!part.empty()) parts.emplace_back(part.begin(), part.end());
  }
  return parts;
}

/// TensorFlow and TF.js number a name that is taken: "kernel_1".
std::string withoutNumber(const std::string& name) {
  const size_t last = name.find_last_not_of("0123456789");
  return last != std::string::npos && last + 1 < name.size() && name[last] == '_' ? name.substr(0, last) : name;
}

/// Which of a layer's inner layers a weight belongs to, from the parts of its path below the layer.
std::string innerLayerOf(std::span<const std::string> parts, const Node& layer) {
  const auto has = [&](std::string_view word) {
    return std::ranges::any_of(parts, [&](std::string_view part) {
      return part.starts_with(word) || (part.starts_with('_') && part.substr(1).starts_with(word));
    });
  };
  if (layer.op == "Bidirectional") return has("backward") ? "backward/" : "forward/";
  if (!layer.op.ends_with("Attention")) return {};
  for (const char* projection : {"query", "key", "value"}) {
    if (has(projection)) return std::string(projection) + '/';
  }
  return has("attention_output") || has("output") ? "output/" : "";
}

/// The roles of a layer's own weights, in the order in which it makes them.
Words rolesOf(const Node& layer) {
  const std::string prefix = layer.op == "TimeDistributed" || layer.op == "Bidirectional" ? "layer." : "";
  const std::string op = prefix.empty() ? layer.op : layer.stringOr("layer", "");
  if (op == "LSTM" || op == "GRU" || op == "SimpleRNN") return {"kernel", "recurrent_kernel", "bias"};
  if (op.starts_with("Separable")) return {"depthwise_kernel", "pointwise_kernel", "bias"};
  if (op == "Normalization") return {"mean", "variance", "count"};
  if (op == "Embedding") return {"embeddings"};
  if (op == "PReLU") return {"alpha"};
  if (op == "RMSNormalization" || op == "AdditiveAttention") return {"scale"};
  if (op == "Attention")
    return layer.boolOr("use_scale", false) ? Words{"scale", "concat_score_weight"} : Words{"concat_score_weight"};
  if (!op.ends_with("Normalization")) return {"kernel", "bias"};
  Words roles{"gamma", "beta", "moving_mean", "moving_variance"};
  if (!layer.boolOr(prefix + "center", true)) std::erase(roles, "beta");
  if (!layer.boolOr(prefix + "scale", true) && !layer.boolOr(prefix + "rms_scaling", false)) std::erase(roles, "gamma");
  return roles;
}

}  // namespace

void NamedWeights::add(Node constant, const std::string& owner) {
  constant.unparsed = constant.name;
  Words parts = partsOf(std::string_view(constant.name).substr(0, constant.name.rfind(":0")));
  if (parts.empty()) parts.emplace_back();
  index_[{owner, ""}].push_back(entries_.size());
  for (size_t i = 0; i + 1 < parts.size(); ++i) index_[{owner, parts[i]}].push_back(entries_.size());
  entries_.push_back({std::move(constant), std::move(parts)});
}

std::vector<Weight> NamedWeights::takeAll(const std::string& owner, const std::string& part, const Node& layer) {
  std::vector<Weight> weights;
  const auto found = index_.extract({owner, part});
  for (const size_t at : found ? found.mapped() : std::vector<size_t>()) {
    Entry& entry = entries_[at];
    if (std::exchange(entry.isTaken, true)) continue;
    const auto own = std::ranges::find(entry.parts, part.empty() ? owner : part);
    const auto below = own == entry.parts.end() ? entry.parts.begin() : own + 1;
    weights.push_back(
        {innerLayerOf({below, entry.parts.end()}, layer) + withoutNumber(entry.parts.back()), entry.constant});
  }
  return weights;
}

std::vector<Weight> NamedWeights::take(const LayerPlace& place, const Node& layer) {
  const std::string owner = index_.contains({place.names.front(), ""}) ? place.names.front() : "";
  if (!owner.empty() && place.names.size() == 1) return takeAll(owner, "", layer);
  std::vector<Weight> weights = takeAll(owner, place.names.back(), layer);
  if (weights.empty() && !place.innerName.empty()) weights = takeAll(owner, place.innerName, layer);
  return weights;
}

std::vector<std::string> NamedWeights::leftOver() const {
  Words names;
  for (const Entry& entry : entries_) {
    if (!entry.isTaken) names.push_back(entry.constant.name);
  }
  return names;
}

NumberedWeights::NumberedWeights(const std::map<std::string, Tensor>& arrays) {
  for (const auto& [stored, array] : arrays) {
    std::string path;
    // The first releases of Keras 2 that wrote such files called the layers so.
    for (const std::string& part : partsOf(stored))
      path += '/' + (part == "_layer_checkpoint_dependencies" ? "layers" : part);
    if (path.starts_with("/layers/")) arrays_[path] = array;
  }
}

std::vector<Weight> NumberedWeights::take(const LayerPlace& place, const Node& layer) {
  const std::string folder = place.classPath + '/';
  const Words roles = rolesOf(layer);
  std::vector<Weight> weights;
  for (auto entry = arrays_.lower_bound(folder); entry != arrays_.end() && entry->first.starts_with(folder);
       entry = arrays_.erase(entry)) {
    const Words parts = partsOf(std::string_view(entry->first).substr(folder.size()));
    if (parts.empty()) continue;
    size_t number = roles.size();
    std::from_chars(parts.back().data(), parts.back().data() + parts.back().size(), number);
    const bool isOfDropout = std::ranges::count(parts, "seed_generator") > 0;
    if (isOfDropout) continue;
    Weight& weight =
        weights.emplace_back(Weight{innerLayerOf(parts, layer), makeConstant(entry->first, entry->second)});
    weight.role += number < roles.size() ? roles[number] : parts.back();
    weight.constant.unparsed = entry->first;
  }
  return weights;
}

std::vector<std::string> NumberedWeights::leftOver() const {
  const auto names = std::views::keys(arrays_);
  return {names.begin(), names.end()};
}

std::string snakeCase(std::string_view name) {
  const auto isLower = [&](size_t at) {
    return at < name.size() && std::islower(static_cast<unsigned char>(name[at])) != 0;
  };
  std::string result;
  for (size_t at = 0; at < name.size(); ++at) {
    const auto letter = static_cast<unsigned char>(name[at]);
    if (std::isupper(letter) != 0 && at > 0 && (isLower(at - 1) || isLower(at + 1))) result += '_';
    result += static_cast<char>(std::tolower(letter));
  }
  return result;
}

}  // namespace opscope::keras

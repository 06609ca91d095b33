#include "core/formats/companions.hpp"

#include <algorithm>
#include <cctype>

#include "core/formats/text.hpp"
#include "core/tensor/npy.hpp"
#include "core/tensor/text.hpp"

namespace opscope {
namespace {

constexpr const char* kLabelList =
    "a list of labels (a label map), which names a model's classes and holds no network. Open the model that came with "
    "it, such as the .tflite file, the .pb file or model.json";
constexpr const char* kArray = "a NumPy array, not a model. Open a model, and give it the array as an input";

bool holds(std::string_view text, std::string_view words) { return text.find(words) != std::string_view::npos; }

bool isNamedAsLabels(std::string_view path) {
  const std::string name = lowerCase(path.substr(path.find_last_of("/#") + 1));
  return holds(name, "label") || holds(name, "class") || holds(name, "synset") || name.ends_with(".names");
}

/// Plain text under a label file's name, or else several lines of a few words each, with no sign of code or prose.
bool isLabelList(std::string_view name, std::string_view text) {
  const auto isBinary = [](unsigned char letter) { return letter < ' ' && std::isspace(letter) == 0; };
  if (text.find_first_not_of(" \t\r\n") == std::string_view::npos || std::ranges::any_of(text, isBinary)) return false;
  if (isNamedAsLabels(name)) return true;
  constexpr int64_t kLongestUsualLine = 30;
  const auto lines = std::max(std::ranges::count(text, '\n'), std::ranges::count(text, '\r'));
  return lines >= 2 && std::ssize(text) <= lines * kLongestUsualLine &&
         text.find_first_of("{}<>[]=#;:") == std::string_view::npos;
}

}  // namespace

std::optional<std::string> describeCompanion(std::string_view name, const Blob& head) {
  if (isNpy(head.text())) return kArray;
  const Blob utf8 = textHead(head);
  if (isLabelList(name, utf8.text())) return kLabelList;
  return std::nullopt;
}

}  // namespace opscope

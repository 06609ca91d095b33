#pragma once

#include <map>
#include <string>

#include "core/formats/format.hpp"

namespace opscope {

/// The names of a model's classes.
struct Labels {
  std::string source;  ///< for people: the file's name
  std::map<int64_t, std::string> names;

  /// Empty where it has none. `offset` is the class that has the name with number 0.
  std::string nameOf(int64_t index, int64_t offset) const;
  /// For a model with this many classes: 1 or -1 where only one of the two counts a background class, or else 0.
  int64_t offsetFor(int64_t classCount) const;
  bool startsWithBackground() const;
};

/// Reads a name on each line, numbered lines, a JSON list or map, or a label map of TensorFlow's Object Detection.
Labels parseLabels(const Blob& content);
/// Throws with the path, the cause and the remedy.
Labels readLabels(const std::string& path);

}  // namespace opscope

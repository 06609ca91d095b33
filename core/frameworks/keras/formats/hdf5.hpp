#pragma once

#include <map>

#include "core/formats/format.hpp"

namespace opscope::keras {

/// What an HDF5 file holds, apart from an optimiser's state. A path starts with a slash, and the root's is empty.
struct Hdf5 {
  static bool recognises(const Blob& head) { return head.text().starts_with("\x89HDF\r\n"); }

  /// Throws for a damaged file, and for one that leads outside itself.
  Hdf5(const Blob& content, const std::stop_token& stop);

  /// A group's attribute. Keras stores a long list in parts, as "name0", "name1" and so on.
  std::vector<std::string> textsOf(const std::string& group, const std::string& attribute) const;

  std::map<std::string, std::vector<std::string>> texts;  ///< by "group@attribute"
  std::map<std::string, Tensor> arrays;                   ///< float32 or int32
};

}  // namespace opscope::keras

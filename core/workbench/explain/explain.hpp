#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/workbench/checking/checking.hpp"

namespace opscope {

/// What one error of TensorFlow.js, TensorFlow or TFLite means.
struct Explanation {
  std::string kind;  ///< a short stable name, such as "missing-kernel"
  std::string title;
  std::string cause;                  ///< whole sentences
  std::vector<std::string> remedies;  ///< the best first
  std::vector<NodeId> nodes;          ///< those of the subject that it is about, as in CheckSubject::nodeNames
  std::string target;                 ///< for findTarget, where the text tells: "tfjs-wasm", "tfjs-wasm@3.3.0"
};

/// One explanation for each different error in a pasted text, in the text's order; none where nothing is recognised.
/// `subject` may be null.
std::vector<Explanation> explainError(std::string_view text, const CheckSubject* subject);

}  // namespace opscope

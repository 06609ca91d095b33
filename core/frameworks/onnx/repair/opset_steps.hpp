#pragma once

#include "core/frameworks/onnx/repair/formulas.hpp"

namespace opscope::onnx::repair {

/// Nodes are converted down to this opset at most, which every release since ONNX Runtime 1.14 takes.
inline constexpr int64_t kLowestOpSet = 18;

/// Whether the op's signature or meaning differs between the two versions of its domain.
bool differsBetween(const std::string& op, int64_t from, int64_t to);

/// The sketch's node as that version of its domain spells it. Nothing where it is spelled as before. Throws where no
/// one node of that version can do its work.
std::optional<Exprs> respelled(Sketch& sketch, int64_t version);

}  // namespace opscope::onnx::repair

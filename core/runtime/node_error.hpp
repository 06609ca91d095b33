#pragma once

#include <vector>

#include "core/tensor/error.hpp"

namespace opscope {

/// An error for which certain nodes of the graph are to blame.
class NodeError : public Error {
 public:
  NodeError(const std::string& message, std::vector<int32_t> blamed) : Error(message), nodes(std::move(blamed)) {}

  std::vector<int32_t> nodes;
};

}  // namespace opscope

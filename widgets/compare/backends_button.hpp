#pragma once

#include <QPushButton>

#include "widgets/state/workspace.hpp"

namespace opscope {

/// Ticks further backends, in a menu.
class BackendsButton : public QPushButton {
 public:
  explicit BackendsButton(Workspace& workspace);

  const std::vector<std::string>& chosen() const { return chosen_; }

 private:
  void listBackends(const Graph* graph);

  std::vector<std::string> chosen_;
};

}  // namespace opscope

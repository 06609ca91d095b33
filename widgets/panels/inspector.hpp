#pragma once

#include <functional>

#include "core/graph/graph.hpp"

class QWidget;

namespace opscope {

/// `chosen` is called when the user activates a weight or an output in the inspector of this window.
void whenTensorIsChosen(QWidget& window, const std::function<void(TensorRef)>& chosen);

}  // namespace opscope

#include "widgets/shell.hpp"

namespace opscope {

void addTensorViews(const Shell& /*shell*/) {}

}  // namespace opscope

#include "widgets/shell.hpp"

namespace opscope {

void addExploring(const Shell& /*shell*/) {}

}  // namespace opscope

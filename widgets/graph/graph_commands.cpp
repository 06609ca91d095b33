#include "widgets/shell.hpp"

namespace opscope {

void addGraphCommands(const Shell& /*shell*/) {}

}  // namespace opscope

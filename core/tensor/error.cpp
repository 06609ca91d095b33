#include "core/tensor/error.hpp"

namespace opscope {

void throwFormatted(fmt::string_view format, fmt::format_args arguments) {
  throw Error(fmt::vformat(format, arguments));
}

}  // namespace opscope

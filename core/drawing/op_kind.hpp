#pragma once

#include <cstdint>
#include <string_view>

namespace opscope::drawing {

/// Families of ops, in the order of Palette::series.
enum class OpKind : uint8_t { Layer, Activation, Pooling, Image, Control, Arithmetic, Movement };

/// Goes by the words in the name, so that it works in every dialect and for ops that we do not know.
OpKind kindOf(std::string_view op);

}  // namespace opscope::drawing

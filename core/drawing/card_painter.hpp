#pragma once

#include "core/drawing/painter.hpp"

namespace opscope::drawing {

inline constexpr Font kSmallFont{11, 400};
inline constexpr Font kTagFont{11, 500};
inline constexpr Font kTitleFont{13, 600};

/// `faded` is the painting's palette as a dimmed card has it.
void paintCard(const Painting& painting, const Palette& faded, const View& view, const Card& card);

}  // namespace opscope::drawing

#pragma once

#include <QSize>

class QWidget;

namespace opscope {

/// Shrinks and moves a window as far as it must to be on its screen.
void keepOnScreen(QWidget& widget);
/// As large as is useful, with room on the screen for its frame.
QSize firstSizeOf(const QWidget& window);

}  // namespace opscope

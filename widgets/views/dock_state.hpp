#pragma once

#include <QByteArray>

namespace opscope {

/// Whether these bytes are whole, and hold only what `QMainWindow::saveState` writes for our window. Qt's own reader
/// takes them on trust, and uses their numbers as indices.
bool isSoundDockState(const QByteArray& state);

}  // namespace opscope

#include "widgets/views/on_screen.hpp"

#include <QGuiApplication>
#include <QScreen>
#include <QWidget>

namespace opscope {

void keepOnScreen(QWidget& widget) {
  const QScreen* screen = QGuiApplication::screenAt(widget.geometry().center());
  const QRect room = (screen ? screen : widget.screen())->availableGeometry();
  if (room.contains(widget.geometry())) return;
  widget.resize(widget.size().boundedTo(room.size()));
  widget.move(std::max(room.left(), std::min(widget.x(), room.right() + 1 - widget.width())),
              std::max(room.top(), std::min(widget.y(), room.bottom() + 1 - widget.height())));
}

QSize firstSizeOf(const QWidget& window) {
  constexpr QSize kFrame(16, 40);  // its true size is known only once the window shows
  return (window.screen()->availableSize() - kFrame).boundedTo({1680, 1000});
}

}  // namespace opscope

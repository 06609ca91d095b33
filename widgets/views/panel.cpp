#include "widgets/views/panel.hpp"

#include <QBoxLayout>
#include <QEvent>
#include <QGuiApplication>
#include <QLabel>
#include <QMainWindow>
#include <QToolButton>

#include "widgets/theme/parts.hpp"

namespace opscope {

Panel::Panel(const QString& title, QWidget* content, QMainWindow& window)
    : QDockWidget(title, &window), window_(window), name_(plainLabel(title, "muted")), dockButton_(new QToolButton) {
  setObjectName(title + "Dock");
  setWidget(content);
  name_->setMinimumHeight(24);
  dockButton_->setText("Put back");
  dockButton_->setToolTip("Put this panel back into the window");
  connect(dockButton_, &QToolButton::clicked, this, [this] { setFloating(false); });
  QWidget* header = styledBox("header");
  auto* row = new QHBoxLayout(header);
  row->setContentsMargins(12, 3, 6, 3);
  row->addWidget(name_);
  row->addStretch();
  row->addWidget(dockButton_);
  setTitleBarWidget(header);
  connect(this, &QDockWidget::visibilityChanged, this, &Panel::refreshHeader, Qt::QueuedConnection);
  connect(this, &QDockWidget::topLevelChanged, this, &Panel::refreshHeader, Qt::QueuedConnection);
  refreshHeader();
  hide();
}

/// Under a tab or a frame that already names the panel, the header shrinks to a strip to drag it by.
void Panel::refreshHeader() {
  name_->setVisible(!isFloating() && std::ranges::all_of(window_.tabifiedDockWidgets(this), &QWidget::isHidden));
  dockButton_->setVisible(isFloating());
}

bool Panel::event(QEvent* event) {
  // Later, since a drag that ends here may still dock the panel.
  if (isFloating() && (event->type() == QEvent::Show || event->type() == QEvent::MouseButtonRelease))
    QMetaObject::invokeMethod(this, &Panel::takeFrame, Qt::QueuedConnection);
  return QDockWidget::event(event);
}

/// On X11 and Wayland, Qt floats a dock without a frame, so it can be neither resized nor told from the window.
void Panel::takeFrame() {
  const bool isDragged = QGuiApplication::mouseButtons() != Qt::NoButton;
  if (!isFloating() || !isVisible() || isDragged || !windowFlags().testFlag(Qt::FramelessWindowHint)) return;
  const QRect place = geometry();
  setWindowFlags(Qt::Tool | Qt::CustomizeWindowHint | Qt::WindowTitleHint | Qt::WindowCloseButtonHint);
  setGeometry(place);
  show();
}

}  // namespace opscope

#include "widgets/views/views.hpp"

#include <QLayout>
#include <QResizeEvent>

#include "widgets/views/on_screen.hpp"
#include "widgets/views/panel.hpp"

namespace opscope {
namespace {

Qt::Orientation acrossOf(Qt::DockWidgetArea area) {
  return area == Qt::LeftDockWidgetArea || area == Qt::RightDockWidgetArea ? Qt::Horizontal : Qt::Vertical;
}

int extentOf(QSize size, Qt::Orientation orientation) {
  return orientation == Qt::Horizontal ? size.width() : size.height();
}

}  // namespace

Views::Views(QMainWindow& window) : QObject(&window), window_(window) {
  window.setCorner(Qt::BottomRightCorner, Qt::RightDockWidgetArea);
  window.setTabPosition(Qt::AllDockWidgetAreas, QTabWidget::North);
  window.setAnimated(false);
  window.installEventFilter(this);
  emptyLayout_ = window.saveState();
}

Panel& Views::add(const QString& title, QWidget* content) {
  return *panels_.emplace_back(new Panel(title, content, window_));
}

QList<Panel*> Views::panelsOf(View view) const {
  QList<Panel*> panels;
  for (const QString& title : planOf(view).panels) {
    const auto found = std::ranges::find(panels_, title, &QWidget::windowTitle);
    if (found != panels_.end()) panels << *found;
  }
  return panels;
}

/// The one whose size stands for that of the view's panels. A tab behind another is put aside with a stale size.
Panel* Views::dockedPanel() const {
  Panel* found = nullptr;
  for (Panel* panel : panels()) {
    if (panel->isHidden() || panel->isFloating() || window_.dockWidgetArea(panel) == Qt::NoDockWidgetArea) continue;
    if (!found || (found->x() < 0 && panel->x() >= 0)) found = panel;
  }
  return found;
}

void Views::setOffered(Panel& panel, bool isOffered) {
  const bool isChange = panel.isOffered() != isOffered;
  panel.setOffered(isOffered);
  if (!isChange || !isPlaced_ || !panels().contains(&panel)) return;
  Panel* front = dockedPanel();
  panel.setVisible(isOffered);
  if (front && isOffered) front->raise();
}

void Views::show(Panel& panel) {
  if (!panel.isOffered()) panel.setOffered(true);
  const auto view = std::ranges::find_if(recent_, [&](View candidate) { return panelsOf(candidate).contains(&panel); });
  if (view == recent_.end()) return;
  choose(*view);
  panel.show();
  panel.raise();
}

void Views::choose(View view) {
  if (isPlaced_ && view == current_) return;
  if (std::exchange(isPlaced_, true)) {
    noteShare(window_.size());
    memory().layout = window_.saveState();
  }
  current_ = view;
  const auto at = std::ranges::find(recent_, view);
  std::rotate(recent_.begin(), at, at + 1);
  emit chosen();
  place();
}

QByteArray Views::layoutOf(View view) const {
  return isPlaced_ && view == current_ ? window_.saveState() : memories_.at(static_cast<size_t>(view)).layout;
}

void Views::setLayout(View view, const QByteArray& layout) {
  memories_.at(static_cast<size_t>(view)) = {layout};
  if (isPlaced_ && view == current_) place();
}

void Views::place() {
  const QList<Panel*> mine = panels();
  const auto removeOthers = [&] {
    for (Panel* panel : std::as_const(panels_)) {
      if (!mine.contains(panel)) takeOut(*panel);
    }
  };
  removeOthers();  // or Qt adds them to the layout, and enlarges the window to hold them all
  if (memory().layout.isEmpty()) {
    placeAsUsual(mine);
  } else {
    window_.restoreState(memory().layout);
    removeOthers();  // the layout of release 0.1 has them all
  }
  window_.layout()->activate();  // a hidden window has not yet put the tabs behind aside
  Panel* front = dockedPanel();
  for (Panel* panel : mine) {
    const bool isUnknown = window_.dockWidgetArea(panel) == Qt::NoDockWidgetArea;
    if (isUnknown) addTab(*panel);
    panel->setAttribute(Qt::WA_LaidOut);  // restoreState omits this, and Qt would then dock the panel twice
    if (isUnknown || panel->comesAndGoes()) panel->setVisible(panel->isOffered());
    if (panel->isFloating()) keepOnScreen(*panel);
  }
  if (front && !front->isHidden()) front->raise();
  applyShare();
}

void Views::placeAsUsual(const QList<Panel*>& panels) {
  for (Panel* panel : panels) {
    panel->setFloating(false);
    takeOut(*panel);
  }
  window_.restoreState(emptyLayout_);
  for (Panel* panel : panels) {
    addTab(*panel);
    panel->setVisible(panel->isOffered());
  }
  if (const auto first = std::ranges::find_if(panels, &Panel::isOffered); first != panels.end()) (*first)->raise();
  memory().share = planOf(current_).share;
}

/// Qt keeps a removed panel's place under its name, which would bring it back in other views. A nameless one is
/// dropped.
void Views::takeOut(Panel& panel) {
  const QString name = panel.objectName();
  panel.setObjectName(QString());
  window_.removeDockWidget(&panel);
  panel.setObjectName(name);
}

void Views::addTab(Panel& panel) {
  Panel* neighbour = dockedPanel();
  window_.addDockWidget(planOf(current_).area, &panel);
  if (neighbour) window_.tabifyDockWidget(neighbour, &panel);
}

void Views::noteShare(QSize windowSize) {
  const Panel* panel = dockedPanel();
  if (!panel || !window_.isVisible() || windowSize.isEmpty()) return;
  const Qt::Orientation across = acrossOf(window_.dockWidgetArea(dockedPanel()));
  const int size = extentOf(panel->size(), across);
  if (!memory().share || size != appliedSize_) memory().share = 1.0 * size / extentOf(windowSize, across);
}

void Views::applyShare() {
  Panel* panel = dockedPanel();
  const std::optional<double> share = memory().share;
  if (!panel || !share) return;
  const Qt::Orientation across = acrossOf(window_.dockWidgetArea(panel));
  window_.resizeDocks({panel}, {qRound(*share * extentOf(window_.size(), across))}, across);
  window_.layout()->activate();
  appliedSize_ = extentOf(panel->size(), across);
}

/// The panels grow and shrink with the window, where Qt would give all the change to the graph.
bool Views::eventFilter(QObject* /*watched*/, QEvent* event) {
  if (!isPlaced_) return false;
  if (event->type() == QEvent::Resize) noteShare(static_cast<QResizeEvent*>(event)->oldSize());
  if (event->type() == QEvent::Resize || event->type() == QEvent::Show) applyShare();
  return false;
}

}  // namespace opscope

#include "widgets/views/stored_layout.hpp"

#include <QDataStream>
#include <QEvent>
#include <QGuiApplication>
#include <QIODevice>
#include <QLayout>
#include <QScreen>
#include <csignal>

#include "widgets/state/settings.hpp"
#include "widgets/views/dock_state.hpp"
#include "widgets/views/on_screen.hpp"
#include "widgets/views/panel.hpp"

namespace opscope {
namespace {

constexpr auto kGeometry = "window/geometry";
constexpr auto kView = "window/view";
/// Release 0.1 had one layout, and still finds it here.
constexpr auto kSingleLayout = "window/docks";
constexpr auto kRestoringProcess = "window/restoringProcess";
/// No event says that a window manager has finished maximising a window.
constexpr int kSettlingMs = 1000;

QString settingOf(View view) { return "window/layouts/" + planOf(view).name; }

/// A process that is still there is another window, which is starting at the same time.
bool lastStartDied() {
  const auto process = remembered<int>(kRestoringProcess);
  return process > 0 && (process == QCoreApplication::applicationPid() || kill(process, 0) != 0);
}

/// Qt restores nothing from a screen of quite another width, although a maximised window suits any screen.
bool wasMaximised(const QByteArray& geometry) {
  constexpr qsizetype kFlagAt = 44;  // after a magic number, a version, two rectangles and a screen's number
  return geometry.size() > kFlagAt && geometry[kFlagAt] == Qt::WindowMaximized;
}

/// A panel that is shown before its window is not tied to it, and ends up behind it.
void showFloatingPanelsAgain(const QMainWindow& window) {
  for (QDockWidget* dock : window.findChildren<QDockWidget*>()) {
    if (!dock->isFloating() || !dock->isVisible()) continue;
    dock->hide();
    dock->show();
  }
}

QSize leastSizeOf(const QMainWindow& window) {
  window.layout()->invalidate();
  return window.minimumSizeHint();
}

QByteArray asStored(const QString& name) {
  QByteArray bytes;
  QDataStream stream(&bytes, QIODevice::WriteOnly);
  stream << name;
  return bytes;
}

}  // namespace

StoredLayout::StoredLayout(QMainWindow& window, Views& views, Workspace& workspace)
    : QObject(&window), window_(window), views_(views), workspace_(workspace) {
  settling_.setSingleShot(true);
  settling_.setInterval(kSettlingMs);
  connect(&settling_, &QTimer::timeout, this, &StoredLayout::finishRestoring);
  connect(&views, &Views::chosen, this, [this] { restored_.clear(); });
}

StoredLayout::~StoredLayout() { finishRestoring(); }

void StoredLayout::restore() {
  window_.resize(firstSizeOf(window_));
  views_.choose(View::Live);
  if (lastStartDied()) forgetAll();
  const auto geometry = remembered<QByteArray>(kGeometry);
  const bool hasViews = !remembered<QString>(kView).isEmpty();
  if (geometry.isEmpty() && !hasViews && remembered<QByteArray>(kSingleLayout).isEmpty()) return;
  isRestoring_ = true;
  remember(kRestoringProcess, QCoreApplication::applicationPid());
  window_.installEventFilter(this);

  if (!window_.restoreGeometry(geometry) && wasMaximised(geometry)) window_.setWindowState(Qt::WindowMaximized);
  // For a hidden, maximised window that its panels do not fit yet, Qt 6.4 keeps a copy of their state, and puts it in
  // place at every layout pass, also at one that starts inside another, which frees what the outer pass is reading.
  // So the panels are placed in a normal window, and again once it has grown.
  const Qt::WindowStates wanted = window_.windowState();
  window_.setWindowState(Qt::WindowNoState);
  keepOnScreen(window_);
  hasViews ? restoreViews() : adoptSingleLayout();
  window_.setWindowState(wanted);
}

void StoredLayout::forgetAll() {
  for (const char* name : {kGeometry, kSingleLayout}) remember(name, QByteArray());
  for (const View view : kViews) remember(settingOf(view), QByteArray());
  remember(kRestoringProcess, 0);
  explain("The last start ended while the window's layout was being restored");
}

QByteArray StoredLayout::soundLayout(const QString& setting) {
  auto layout = remembered<QByteArray>(setting);
  if (layout.isEmpty() || isSoundDockState(layout)) return layout;
  explain("The stored layout is damaged");
  remember(setting, QByteArray());  // so that this is said once
  return {};
}

void StoredLayout::restoreViews() {
  Layouts layouts;
  View last = View::Live;
  for (const View view : kViews) {
    layouts[view] = soundLayout(settingOf(view));
    if (planOf(view).name == remembered<QString>(kView)) last = view;
  }
  restoreLayouts(layouts, last);
}

/// It goes to the view whose panels it gave the most room, and to any view of which it had a panel floating.
void StoredLayout::adoptSingleLayout() {
  QByteArray layout = soundLayout(kSingleLayout);
  if (layout.isEmpty()) return;
  layout.replace(asStored("KernelsDock"), asStored("OpsDock"));
  window_.restoreState(layout);
  window_.layout()->activate();
  Layouts layouts;
  std::pair<int64_t, View> roomiest{-1, View::Live};
  for (const View view : kViews) {
    int64_t room = 0;
    for (const Panel* panel : window_.findChildren<Panel*>()) {
      if (!planOf(view).panels.contains(panel->windowTitle()) || panel->isHidden()) continue;
      if (panel->isFloating()) layouts[view] = layout;
      const bool isInFront = !panel->isFloating() && panel->x() >= 0;
      room += isInFront ? int64_t{panel->width()} * panel->height() : 0;
    }
    if (room > roomiest.first) roomiest = {room, view};
  }
  layouts[roomiest.second] = layout;
  // Release 0.1 started with most panels closed. Under another name, those count as new, and get a tab in their view.
  for (const Panel* panel : window_.findChildren<Panel*>()) {
    if (!panel->isHidden()) continue;
    for (auto& entry : layouts)
      entry.second.replace(asStored(panel->objectName()), asStored("Closed" + panel->objectName()));
  }
  views_.setLayout(View::Live, {});
  restoreLayouts(layouts, View::Live);
}

void StoredLayout::restoreLayouts(Layouts layouts, View shown) {
  const QSize room = window_.screen()->availableSize().expandedTo(leastSizeOf(window_));
  const QSize size = window_.size();
  for (auto& [view, layout] : layouts) {
    if (layout.isEmpty()) continue;
    views_.setLayout(view, layout);
    views_.choose(view);
    if (leastSizeOf(window_).expandedTo(room) == room) continue;
    layout.clear();
    views_.setLayout(view, layout);
    explain("The stored layout needs a larger screen");
  }
  views_.choose(shown);
  // Leaving a view has noted the sizes that this window had room for, and not the stored ones.
  for (const View view : kViews) views_.setLayout(view, layouts[view]);
  restored_ = layouts[shown];
  window_.resize(size);  // a layout that was tried may have stretched it
}

/// Gives the panels the sizes for which the window had no room before. Those that have come forward since stay there.
void StoredLayout::placePanelsAgain() {
  if (restored_.isEmpty()) return;
  QList<Panel*> inFront = views_.panels();
  inFront.removeIf([](const Panel* panel) { return panel->isFloating() || panel->visibleRegion().isEmpty(); });
  views_.setLayout(views_.current(), restored_);
  for (Panel* panel : std::as_const(inFront)) views_.show(*panel);
}

bool StoredLayout::eventFilter(QObject* /*watched*/, QEvent* event) {
  // Both are queued, so that neither the work of starting nor a layout pass is under way.
  if (event->type() == QEvent::Show) {
    const auto settle = [this] {
      showFloatingPanelsAgain(window_);
      settling_.start();
    };
    QMetaObject::invokeMethod(this, settle, Qt::QueuedConnection);
  }
  if (event->type() == QEvent::Resize && (window_.isMaximized() || window_.isFullScreen())) {
    QMetaObject::invokeMethod(this, &StoredLayout::placePanelsAgain, Qt::QueuedConnection);
  }
  return false;
}

void StoredLayout::finishRestoring() {
  if (!std::exchange(isRestoring_, false)) return;
  window_.removeEventFilter(this);
  restored_.clear();
  remember(kRestoringProcess, 0);
}

void StoredLayout::save() {
  finishRestoring();
  remember(kGeometry, window_.saveGeometry());
  remember(kView, planOf(views_.current()).name);
  for (const View view : kViews) remember(settingOf(view), views_.layoutOf(view));
}

void StoredLayout::reset() {
  restored_.clear();
  views_.setLayout(views_.current(), {});
}

void StoredLayout::explain(const QString& why) {
  workspace_.post({"stored layout", why + ", so the panels are in their usual places."});
}

}  // namespace opscope

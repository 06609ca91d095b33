#include "widgets/explore/history.hpp"

#include <QMouseEvent>

#include "widgets/graph/search_box.hpp"
#include "widgets/theme/theme.hpp"

namespace opscope {
namespace {

/// Qt would grey an icon by making it lighter, which on a dark panel looks enabled.
QIcon fadingIcon(const char* name) {
  QIcon icon = namedIcon(name);
  icon.addFile(QString(":/icons/%1-off.svg").arg(name), {}, QIcon::Disabled);
  return icon;
}

}  // namespace

History::History(Workspace& workspace, const SearchBox& search, QWidget& canvas)
    : QObject(&canvas),
      workspace_(workspace),
      back_(fadingIcon("back"), "&Back", this),
      forward_(fadingIcon("forward"), "For&ward", this) {
  back_.setShortcut(QKeySequence("Alt+Left"));
  back_.setToolTip("Back to the node before (Alt+Left)");
  forward_.setShortcut(QKeySequence("Alt+Right"));
  forward_.setToolTip("Forward again (Alt+Right)");
  // The selection may have been cleared, and then Back first returns to the last node.
  connect(&back_, &QAction::triggered, this, [this] { go(workspace_.selection() == kNoNode ? 0 : -1); });
  connect(&forward_, &QAction::triggered, this, [this] { go(1); });
  connect(&workspace, &Workspace::selectionChanged, this, [this, &search] { record(search.isPreviewing()); });
  connect(&workspace, &Workspace::documentChanged, this, [this] {
    if (hasSameNodes(std::exchange(document_, workspace_.document()).get(), workspace_.document().get())) return;
    visits_.clear();
    place_ = -1;
    lastWasPreview_ = false;
    enableActions();
  });
  canvas.installEventFilter(this);
  enableActions();
}

void History::record(bool isPreview) {
  const NodeId node = workspace_.selection();
  if (node != kNoNode && (place_ < 0 || visits_[place_] != node)) {
    // The matches that flash by while a query is typed count as one visit.
    const bool replacesLast = isPreview && lastWasPreview_;
    visits_.resize(place_ + (replacesLast ? 0 : 1));
    if (visits_.empty() || visits_.back() != node) visits_.push_back(node);
    lastWasPreview_ = isPreview && (!replacesLast || std::ssize(visits_) > place_);
    place_ = static_cast<int>(visits_.size()) - 1;
  }
  enableActions();
}

void History::go(int by) {
  if (place_ + by < 0 || place_ + by >= std::ssize(visits_)) return;
  place_ += by;
  lastWasPreview_ = false;
  workspace_.select(visits_[place_]);
}

void History::enableActions() {
  back_.setEnabled(place_ >= (workspace_.selection() == kNoNode ? 0 : 1));
  forward_.setEnabled(place_ + 1 < std::ssize(visits_));
}

bool History::eventFilter(QObject* /*watched*/, QEvent* event) {
  if (event->type() == QEvent::KeyPress) {
    // The key of an action that is greyed out must not walk instead.
    const QKeySequence keys(static_cast<QKeyEvent*>(event)->keyCombination());
    return keys == back_.shortcut() || keys == forward_.shortcut();
  }
  if (event->type() != QEvent::MouseButtonPress && event->type() != QEvent::MouseButtonDblClick) return false;
  const Qt::MouseButton button = static_cast<QMouseEvent*>(event)->button();
  if (button != Qt::BackButton && button != Qt::ForwardButton) return false;
  (button == Qt::BackButton ? back_ : forward_).trigger();
  return true;
}

}  // namespace opscope

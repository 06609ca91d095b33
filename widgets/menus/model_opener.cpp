#include "widgets/menus/model_opener.hpp"

#include <QDropEvent>
#include <QFileDialog>
#include <QMenu>
#include <QMimeData>

#include "widgets/state/settings.hpp"

namespace opscope {
namespace {

constexpr auto kTopic = "open";

}  // namespace

ModelOpener::ModelOpener(Workspace& workspace, QWidget& window) : workspace_(workspace), window_(window) {
  window.setAcceptDrops(true);
  window.installEventFilter(this);
}

void ModelOpener::addActions(QMenu& fileMenu) {
  fileMenu.addAction("&Open…", QKeySequence::Open, this, [this] {
    const QString path = QFileDialog::getOpenFileName(&window_, "Open a model", remembered<QString>("open/folder"));
    if (path.isEmpty()) return;
    remember("open/folder", QFileInfo(path).absolutePath());
    open(path);
  });
}

void ModelOpener::open(const QString& path) {
  const auto cancel = [this] {
    job_.cancel();
    workspace_.withdraw(kTopic);
  };
  workspace_.post({kTopic, "Opening " + path + "…", false, {{"Cancel", cancel}}});
  job_.start(
      [this, file = path.toStdString()](std::stop_token stop) {
        return [this, document = openDocument(file, std::move(stop))] {
          workspace_.withdraw(kTopic);
          workspace_.setDocument(document);
        };
      },
      [this](const QString& message) {
        workspace_.post({kTopic, message, true});
      });
}

bool ModelOpener::eventFilter(QObject* /*watched*/, QEvent* event) {
  if (event->type() != QEvent::DragEnter && event->type() != QEvent::Drop) return false;
  auto* drop = static_cast<QDropEvent*>(event);
  const QString path = drop->mimeData()->urls().value(0).toLocalFile();
  if (path.isEmpty()) return false;
  drop->setDropAction(Qt::CopyAction);
  drop->accept();
  if (event->type() == QEvent::Drop) open(path);
  return true;
}

}  // namespace opscope

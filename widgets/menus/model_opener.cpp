#include "widgets/menus/model_opener.hpp"

#include <QDropEvent>
#include <QFileDialog>
#include <QMenu>
#include <QMimeData>
#include <QProgressBar>

#include "core/formats/open.hpp"
#include "core/workbench/running/model_run.hpp"
#include "widgets/menus/model_choice.hpp"
#include "widgets/state/settings.hpp"

namespace opscope {
namespace {

constexpr auto kTopic = "open";
constexpr auto kRecent = "open/recent";
constexpr int kMostRecent = 10;

QStringList listOf(const std::vector<std::string>& paths) {
  QStringList list;
  for (const std::string& path : paths) list << QString::fromStdString(path);
  return list;
}

void rememberRecent(const QString& path) {
  auto paths = remembered<QStringList>(kRecent);
  paths.removeAll(path);
  paths.prepend(path);
  remember(kRecent, paths.mid(0, kMostRecent));
}

}  // namespace

ModelOpener::ModelOpener(Workspace& workspace, QWidget& window)
    : workspace_(workspace), window_(window), progress_(new QProgressBar(&window)) {
  progress_->setObjectName("opening");
  progress_->setAccessibleName("Opening");
  progress_->setTextVisible(false);
  progress_->hide();
  window.setAcceptDrops(true);
  window.installEventFilter(this);
}

QWidget* ModelOpener::progressBar() const { return progress_; }

QMenu& ModelOpener::addActions(QMenu& fileMenu) {
  fileMenu.addAction("&Open…", QKeySequence::Open, this, &ModelOpener::askWhat);
  fileMenu.addAction("Open a &Folder…", QKeySequence("Ctrl+Shift+O"), this, [this] {
    openChosen(
        QFileDialog::getExistingDirectory(&window_, "Open a model's folder", remembered<QString>("open/folder")));
  });
  addList(
      fileMenu, "Open &Recent", [] { return remembered<QStringList>(kRecent); }, true);
  QMenu& examples = addList(
      fileMenu, "&Examples", [] { return listOf(exampleModels()); }, false);
  fileMenu.addSeparator();
  return examples;
}

QMenu& ModelOpener::addList(QMenu& fileMenu, const QString& title, const std::function<QStringList()>& paths,
                            bool showsFolders) {
  QMenu* menu = fileMenu.addMenu(title);
  connect(menu, &QMenu::aboutToShow, this, [this, menu, paths, showsFolders] {
    menu->clear();
    for (const QString& path : paths()) {
      const QString name =
          showsFolders ? menu->fontMetrics().elidedText(path, Qt::ElideLeft, 520) : QFileInfo(path).fileName();
      menu->addAction(name.simplified().replace('&', "&&"), this, [this, path] { open(path); });
    }
    if (menu->isEmpty()) menu->addAction("None")->setEnabled(false);
  });
  return *menu;
}

void ModelOpener::askWhat() {
  auto* dialog = new QFileDialog(&window_, "Open a model", remembered<QString>("open/folder"));
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setFileMode(QFileDialog::ExistingFile);
  connect(dialog, &QFileDialog::fileSelected, this, &ModelOpener::openChosen, Qt::QueuedConnection);
  dialog->open();
}

void ModelOpener::openChosen(const QString& path) {
  if (path.isEmpty()) return;
  remember("open/folder", QFileInfo(path).absolutePath());
  open(path);
}

void ModelOpener::open(const QString& path, const Then& opened) {
  makeWay([this, path, opened] {
    opened_ = opened;
    start(path);
  });
}

void ModelOpener::start(const QString& path) {
  workspace_.post({kTopic, "Opening " + path + "…", false, {{"Cancel", [this] { finish(); }}}});
  progress_->setRange(0, 0);
  progress_->show();
  std::vector<Reader> readers(readers_.size());
  std::ranges::transform(readers_, readers.begin(), [](const auto& prepare) { return prepare(); });
  job_.start([this, path, readers](const std::stop_token& stop) { return read(path, readers, stop); },
             [this](const QString& message) {
               finish();
               workspace_.post({kTopic, message, true});
             });
}

std::function<void()> ModelOpener::read(const QString& path, const std::vector<Reader>& readers,
                                        const std::stop_token& stop) {
  const auto thenShow = [&](const std::function<void()>& show) {
    return [this, path, show] {
      finish();
      rememberRecent(QFileInfo(path).absoluteFilePath());
      show();
      if (const Then opened = std::exchange(opened_, {})) opened();
    };
  };
  for (const Reader& reader : readers) {
    if (const std::function<void()> show = reader(path.toStdString(), stop)) return thenShow(show);
  }
  int shown = -1;
  const auto report = [&](const std::string& /*file*/, double fraction) {
    const int percent = qRound(100 * fraction);
    if (std::exchange(shown, percent) == percent) return;
    const auto advance = [this, percent, stop] {
      if (stop.stop_requested()) return;
      progress_->setMaximum(percent < 100 ? 100 : 0);  // what follows the reading has no measure
      progress_->setValue(percent);
    };
    QMetaObject::invokeMethod(this, advance, Qt::QueuedConnection);
  };
  try {
    return thenShow(
        [this, document = openDocument(path.toStdString(), stop, report)] { workspace_.setDocument(document); });
  } catch (const SeveralModels& several) {
    return [this, paths = several.paths()] {
      finish();
      askWhich(paths);
    };
  }
}

void ModelOpener::finish() {
  job_.cancel();
  progress_->hide();
  workspace_.withdraw(kTopic);
}

void ModelOpener::askWhich(const std::vector<std::string>& paths) {
  askWhichModel(window_, paths, "Open", [this](const QString& path) { start(path); });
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

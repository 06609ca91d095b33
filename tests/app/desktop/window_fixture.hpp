#pragma once

#include <QComboBox>
#include <QDir>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QPushButton>
#include <QSettings>
#include <QTemporaryDir>
#include <QTest>

#include "core/workbench/files/files.hpp"
#include "tests/app/desktop/chain_model.hpp"
#include "tests/support/patience.hpp"
#include "widgets/graph/graph_canvas.hpp"
#include "widgets/main_window.hpp"
#include "widgets/views/panel.hpp"
#include "widgets/views/views.hpp"

namespace opscope {

/// The real window with settings of its own, and the things that a user does to it.
class WindowFixture : public QObject {
 protected:
  static constexpr int kPatienceMs = 180'000;

  WindowFixture() {
    QCoreApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
    QCoreApplication::setOrganizationName("opscope");
    QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, folder_.path());
  }

  /// As a new user has it. Call it from `init`, and `closeWindow` from `cleanup`.
  void openWindow() {
    QSettings().clear();
    reopenWindow();
  }
  void reopenWindow() {
    closeWindow();
    window_ = std::make_unique<MainWindow>();
    window_->resize(1366, 768);
    window_->show();
  }
  /// At the size that the settings give it.
  void startWindow() {
    closeWindow();
    window_ = std::make_unique<MainWindow>();
    window_->show();
  }
  void closeWindow() { window_.reset(); }

  MainWindow& window() const { return *window_; }
  Workspace& workspace() const { return window_->workspace(); }
  template <typename Widget>
  Widget* find(const char* name = nullptr) const {
    return window_->findChild<Widget*>(name);
  }
  QString selectedOp() const {
    const NodeId node = workspace().selection();
    return node == kNoNode ? QString() : QString::fromStdString(workspace().document()->graph->node(node).op);
  }
  QString notices() const {
    QStringList texts;
    for (const QLabel* label : window_->findChildren<QLabel*>("noticeText")) {
      if (label->isVisible()) texts << label->text();
    }
    return texts.join('\n');
  }
  bool seesHand() const { return window_->live().frame() && !window_->live().frame()->hands.empty(); }

  /// In a folder that lasts as long as the test program.
  QString pathOf(const QString& name) const { return folder_.filePath(name); }
  QString write(const QString& name, const std::string& bytes) const {
    const QString path = pathOf(name);
    QDir().mkpath(QFileInfo(path).path());
    writeFileAtomically(path.toStdString(), bytes);
    return path;
  }
  void openModel(const QString& path) const {
    const auto before = workspace().document();
    window_->start({.source = {.source = "demo"}}, path);
    QTRY_VERIFY_WITH_TIMEOUT(workspace().document() != before && find<GraphCanvas>()->scene(), kPatienceMs);
  }
  void openChain(const std::vector<int>& sizes, const QStringList& ops) const {
    openModel(write("chain.json", chainModel(sizes, ops).toStdString()));
  }

  /// As a click on its tab does, in a view that has it.
  void showPanel(const QString& title) const { window_->views().show(*window_->findChild<Panel*>(title + "Dock")); }
  void click(const char* button) const { QTest::mouseClick(find<QAbstractButton>(button), Qt::LeftButton); }
  void pick(const char* control, const QString& label) const {
    auto* box = find<QComboBox>(control);
    box->setCurrentIndex(std::max(box->findText(label), box->findData(label)));
    emit box->activated(box->currentIndex());
  }
  /// Triggers the menu item that starts with these words.
  void trigger(const QString& words) const {
    for (QAction* action : window_->findChildren<QAction*>()) {
      if (!action->text().remove('&').startsWith(words)) continue;
      QVERIFY2(action->isEnabled(), qPrintable(words));
      return action->trigger();
    }
    QFAIL(qPrintable("There is no menu item " + words));
  }
  void answerFileDialog(const QString& path) const {
    auto* dialog = find<QFileDialog>();
    QVERIFY(dialog);
    dialog->findChild<QLineEdit*>("fileNameEdit")->setText(path);
    static_cast<QDialog*>(dialog)->accept();
    QTRY_VERIFY(!find<QFileDialog>());
  }

 private:
  QTemporaryDir folder_;
  std::unique_ptr<MainWindow> window_;
};

}  // namespace opscope

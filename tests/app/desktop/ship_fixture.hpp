#pragma once

#include <QSignalSpy>
#include <QTextDocumentFragment>

#include "tests/app/desktop/window_fixture.hpp"

namespace opscope {

/// Reads the cards of the Ship view, and presses their buttons.
class ShipFixture : public WindowFixture {
 protected:
  /// A new widget is hidden too, but only until its layout has run.
  static bool isPutAway(const QWidget* part, const QWidget* page) {
    for (; part != page; part = part->parentWidget()) {
      if (part->isHidden() && part->testAttribute(Qt::WA_WState_ExplicitShowHide)) return true;
    }
    return false;
  }
  /// Those that have not given way to newer ones.
  template <typename Widget>
  QList<Widget*> partsOf(const char* list, const char* name = nullptr) const {
    const QWidget* page = find<QWidget>(list);
    QList<Widget*> parts = page->findChildren<Widget*>(name);
    parts.removeIf([page](const Widget* part) { return isPutAway(part, page); });
    return parts;
  }
  QString text(const char* list) const {
    QStringList lines;
    for (const QLabel* label : partsOf<QLabel>(list))
      lines << (label->textFormat() == Qt::RichText ? QTextDocumentFragment::fromHtml(label->text()).toPlainText()
                                                    : label->text());
    return lines.join('\n');
  }
  /// The first with this label, or null.
  QPushButton* button(const char* list, const QString& label) const {
    const QList<QPushButton*> buttons = partsOf<QPushButton>(list);
    const auto found = std::ranges::find(buttons, label, &QPushButton::text);
    return found == buttons.end() ? nullptr : *found;
  }
  /// Waits until the user could press it, and does so with the mouse.
  void press(const char* list, const QString& label) const {
    bool isPressed = false;
    // A click is lost where the cards are laid out, or made anew, between press and release.
    const auto tryToPress = [&] {
      QPushButton* wanted = isPressed ? nullptr : button(list, label);
      if (wanted == nullptr || !wanted->isEnabled() || !wanted->isVisible() ||
          find<QWidget>(list)->parentWidget()->visibleRegion().isEmpty())
        return isPressed;
      const QSignalSpy clicks(wanted, &QPushButton::clicked);
      QTest::mouseClick(wanted, Qt::LeftButton);
      return isPressed = !clicks.isEmpty();
    };
    QTRY_VERIFY2_WITH_TIMEOUT(tryToPress(), qPrintable(label + " in " + text(list) + notices()), kPatienceMs);
  }
  void showFindings() const { emit window().targets().findingsWanted(); }
  void waitForEdit() const {
    QTRY_VERIFY_WITH_TIMEOUT(
        find<QPushButton>("cancelRepair")->isHidden() && window().targets().subject() && find<GraphCanvas>()->scene(),
        kPatienceMs);
  }
  void openOn(const QString& path, const QStringList& targets) const {
    window().targets().choose(targets);
    openModel(path);
    waitForEdit();
    showFindings();
  }
  QString writeChain(const QString& name, const QStringList& ops) const {
    return write(name, chainModel({1, 4}, ops).toStdString());
  }
  QString makeFolder(const QString& name) const {
    QDir(pathOf(".")).mkdir(name);
    return pathOf(name);
  }
};

}  // namespace opscope

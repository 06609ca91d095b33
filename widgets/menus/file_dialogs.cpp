#include "widgets/menus/file_dialogs.hpp"

#include <QFileDialog>
#include <QMessageBox>
#include <QPushButton>
#include <QRegularExpression>

#include "core/tensor/text.hpp"
#include "widgets/state/settings.hpp"
#include "widgets/state/text.hpp"

namespace opscope {
namespace {

QFileDialog* makeDialog(QWidget& owner, const QString& title, const QString& filter, const FileChosen& chosen) {
  auto* dialog = new QFileDialog(owner.window(), title, {}, filter);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  QObject::connect(dialog, &QFileDialog::fileSelected, &owner, chosen);
  return dialog;
}

QFileDialog* makeExportDialog(QWidget& owner, const QString& title, const QString& filter, const FileChosen& chosen) {
  static constexpr auto kFolder = "export/folder";
  QFileDialog* dialog = makeDialog(owner, title, filter, [chosen](const QString& path) {
    remember(kFolder, QFileInfo(path).absolutePath());
    chosen(path);
  });
  dialog->setDirectory(remembered<QString>(kFolder));
  return dialog;
}

}  // namespace

void askWhatToOpen(QWidget& owner, const QString& title, const QString& filter, const FileChosen& chosen) {
  QFileDialog* dialog = makeDialog(owner, title, filter + ";;All files (*)", chosen);
  dialog->setFileMode(QFileDialog::ExistingFile);
  dialog->open();
}

void askWhereToSave(QWidget& owner, const QString& title, const QString& filter, const QString& suggestedName,
                    const FileChosen& chosen) {
  QFileDialog* dialog = makeDialog(owner, title, filter, chosen);
  dialog->setAcceptMode(QFileDialog::AcceptSave);
  dialog->setDefaultSuffix(QFileInfo(suggestedName).suffix());
  // The name may come from a model, so it must not steer the dialog to another folder.
  dialog->selectFile(QString(suggestedName).replace(QRegularExpression(R"([^\w.-]+)"), "_"));
  dialog->open();
}

void askWhereToExport(QWidget& owner, const FileChosen& chosen) {
  QFileDialog* dialog = makeExportDialog(owner, "Export into a folder", {}, chosen);
  dialog->setFileMode(QFileDialog::Directory);
  dialog->setOption(QFileDialog::ShowDirsOnly);
  dialog->setLabelText(QFileDialog::Accept, "Export");
  dialog->open();
}

void askWhereToExport(QWidget& owner, const QString& typeName, const QString& suggestedName, const FileChosen& chosen) {
  const QString extension = '.' + QFileInfo(suggestedName).suffix();
  QFileDialog* dialog = makeExportDialog(
      owner, "Export as one file", typeName + " (*" + extension + ')',
      [chosen, extension](const QString& path) { chosen(path.endsWith(extension) ? path : path + extension); });
  dialog->setAcceptMode(QFileDialog::AcceptSave);
  dialog->setOption(QFileDialog::DontConfirmOverwrite);
  dialog->setDefaultSuffix(extension);
  dialog->selectFile(suggestedName);
  dialog->setLabelText(QFileDialog::Accept, "Export");
  dialog->open();
}

QMessageBox* makeQuestion(QWidget& window, const QString& title, const QString& text) {
  auto* box = new QMessageBox(QMessageBox::Question, title, text, QMessageBox::NoButton, &window);
  box->setTextFormat(Qt::PlainText);
  box->setAttribute(Qt::WA_DeleteOnClose);
  return box;
}

void askToReplace(QWidget& window, const std::vector<std::string>& paths, const std::function<void()>& agreed) {
  QMessageBox* box = makeQuestion(window, "Replace the files?", "The export would replace " + fileNamesOf(paths) + '.');
  QObject::connect(box->addButton("Replace", QMessageBox::DestructiveRole), &QPushButton::clicked, &window, agreed);
  box->setDefaultButton(box->addButton(QMessageBox::Cancel));
  box->open();
}

QString fileNamesOf(const std::vector<std::string>& paths) {
  std::vector<std::string> names;
  names.reserve(paths.size());
  for (const std::string& path : paths) names.push_back(path.substr(path.rfind('/') + 1));
  return displayText(abridged(names, 4));
}

}  // namespace opscope

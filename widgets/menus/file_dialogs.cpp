#include "widgets/menus/file_dialogs.hpp"

#include <QFileDialog>
#include <QRegularExpression>

namespace opscope {
namespace {

QFileDialog* makeDialog(QWidget& owner, const QString& title, const QString& filter, const FileChosen& chosen) {
  auto* dialog = new QFileDialog(owner.window(), title, {}, filter);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  QObject::connect(dialog, &QFileDialog::fileSelected, &owner, chosen);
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

}  // namespace opscope

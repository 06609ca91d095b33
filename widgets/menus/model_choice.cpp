#include "widgets/menus/model_choice.hpp"

#include <QInputDialog>

namespace opscope {

void askWhichModel(QWidget& owner, const std::vector<std::string>& paths, const QString& verb,
                   const FileChosen& chosen) {
  QStringList items;
  for (const std::string& path : paths) items << QString::fromStdString(path);
  auto* dialog = new QInputDialog(&owner);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setWindowTitle("Choose a model");
  dialog->setLabelText(QString("It holds %1 models. Choose the one to %2.").arg(paths.size()).arg(verb.toLower()));
  dialog->setComboBoxItems(items);
  dialog->setOption(QInputDialog::UseListViewForComboBoxItems);  // after the items, or none is highlighted
  dialog->setOkButtonText(verb);
  dialog->resize(640, 320);
  QObject::connect(dialog, &QInputDialog::textValueSelected, &owner, chosen);
  dialog->open();
}

}  // namespace opscope

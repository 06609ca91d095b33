#include "widgets/live/chooser.hpp"

#include <QAbstractItemView>
#include <QComboBox>

#include "widgets/live/live_controller.hpp"

namespace opscope {

void listChoices(QComboBox& box, const Choices& choices) {
  box.clear();
  for (const auto& [label, value] : choices.items) box.addItem(label, value);
  if (box.findData(choices.current) < 0)
    box.addItem(choices.current.section('/', -1, -1, QString::SectionSkipEmpty), choices.current);
  box.setCurrentIndex(box.findData(choices.current));
  box.view()->setMinimumWidth(box.view()->sizeHintForColumn(0) + 16);
}

QComboBox* makeChooser(const QString& name, LiveController& live, const std::function<Choices()>& choices,
                       const std::function<void(const QString&)>& choose) {
  auto* box = new QComboBox;
  box->setObjectName(name.toLower());
  box->setAccessibleName(name);
  box->setSizeAdjustPolicy(QComboBox::AdjustToContents);
  box->setMaximumWidth(170);
  QObject::connect(&live, &LiveController::stateChanged, box, [box, choices] { listChoices(*box, choices()); });
  QObject::connect(box, &QComboBox::activated, box, [box, choose] { choose(box->currentData().toString()); });
  return box;
}

}  // namespace opscope

#pragma once

#include <QString>
#include <functional>
#include <vector>

class QComboBox;

namespace opscope {

class LiveController;

struct Choices {
  std::vector<std::pair<QString, QString>> items;  ///< label and value
  QString current;                                 ///< gets an item of its own where it has none
};

void listChoices(QComboBox& box, const Choices& choices);

/// A box that lists `choices` anew whenever the controller's state changes.
QComboBox* makeChooser(const QString& name, LiveController& live, const std::function<Choices()>& choices,
                       const std::function<void(const QString&)>& choose);

}  // namespace opscope

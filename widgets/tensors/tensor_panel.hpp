#pragma once

#include <QWidget>

#include "widgets/tensors/maps_view.hpp"
#include "widgets/tensors/tensor_watcher.hpp"

class QLabel;
class QLineEdit;
class QPushButton;
class QStackedWidget;
class QTabBar;

namespace opscope {

class FiguresView;
class ValuesTable;

/// One of the selected node's tensors: its figures, histogram, maps and values.
class TensorPanel : public QWidget {
 public:
  TensorPanel(Workspace& workspace, LiveController& live, ModelController& model);

  void setActive(bool active) { watcher_.setActive(active); }
  bool isWatching() const { return watcher_.isWatching(); }
  /// Selects the tensor's node, unless the selected one has it. `turn` is among its stage's runs on a frame.
  void showTensor(TensorRef tensor, size_t turn = 0);

 private:
  QLayout* makeChoosers();
  QWidget* makeBody();
  QWidget* makeMessage(ModelController& model);
  void listTensors();
  void watchChosen();
  void showSeen();
  void showTurns(size_t turns);
  void showPage();
  void goToValue();
  void save();

  Workspace& workspace_;
  TensorWatcher watcher_;
  std::vector<TensorRef> tensors_;  // as the chooser lists them
  size_t turn_ = 0;
  bool prefersValues_ = false;

  QComboBox* chooser_;
  QComboBox* turns_;
  QCheckBox* asStored_;
  QTabBar* pageTabs_;
  QLineEdit* place_;
  QPushButton* save_;
  QPushButton* run_;
  QLabel* message_;
  FiguresView* figures_;
  MapsView maps_;
  ValuesTable* values_;
  QStackedWidget* pages_;
  QStackedWidget* bodyOrMessage_;
  BackgroundJob saving_;
};

}  // namespace opscope

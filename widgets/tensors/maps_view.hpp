#pragma once

#include <QObject>

#include "core/workbench/tensors/feature_maps.hpp"
#include "core/workbench/tensors/tensor_probe.hpp"

class QCheckBox;
class QComboBox;

namespace opscope {

class PictureGrid;

/// A tensor's feature maps, and the controls for them. The caller lays the two out, and so comes to own them.
class MapsView : public QObject {
 public:
  MapsView();

  QWidget* grid() const;
  QWidget* controls() const { return controls_; }
  void show(std::shared_ptr<const TensorReading> reading);
  bool hasMaps() const { return !layouts_.empty(); }

 private:
  void listLayouts();
  void draw();

  PictureGrid* grid_;
  QWidget* controls_;
  QComboBox* axes_;
  QCheckBox* oneScale_;
  std::shared_ptr<const TensorReading> reading_;
  std::vector<MapLayout> layouts_;
};

}  // namespace opscope

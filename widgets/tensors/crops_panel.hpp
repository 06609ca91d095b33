#pragma once

#include <QWidget>

#include "core/workbench/tracking/stage_run.hpp"

class QLabel;

namespace opscope {

class LiveController;
class PictureGrid;
class Workspace;

/// The picture that each model of the pipeline was fed on the frame on show, and what decided it.
class CropsPanel : public QWidget {
 public:
  using CropChosen = std::function<void(TensorRef input, size_t turn)>;

  CropsPanel(Workspace& workspace, LiveController& live, const CropChosen& chosen);

  /// Unless it is active, the live session keeps nothing for it.
  void setActive(bool active);

 private:
  void refresh();

  Workspace& workspace_;
  LiveController& live_;
  bool isActive_ = false;
  std::vector<Crop> crops_;
  QLabel* heading_;
  QLabel* story_;
  PictureGrid* grid_;
};

}  // namespace opscope

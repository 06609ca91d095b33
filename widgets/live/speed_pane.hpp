#pragma once

#include <QWidget>

class QBoxLayout;
class QLabel;

namespace opscope {

class PictureFeed;

/// The rate, the stage bar and the slowest steps. It is a column beside the picture, or a strip below it.
class SpeedPane : public QWidget {
 public:
  static constexpr int kColumnWidth = 236;
  static constexpr int kColumnHeight = 356;
  static constexpr int kStripHeight = 136;

  explicit SpeedPane(PictureFeed& feed);

  void setIsColumn(bool isColumn);

 private:
  class Rates;
  class StepRow;

  void follow();

  PictureFeed& feed_;
  QBoxLayout* parts_;
  Rates* rates_;
  QLabel* heading_;
  std::vector<StepRow*> rows_;
};

}  // namespace opscope

#pragma once

#include <QTimer>

#include "core/workbench/tensors/tensor_probe.hpp"
#include "widgets/state/background_job.hpp"

namespace opscope {

class LiveController;
class ModelController;
class Workspace;
struct LiveFrame;

/// Keeps one tensor of the document read, off the GUI thread, as frames and runs arrive. One reading is under way at
/// a time, and while frames flow it rests between them.
class TensorWatcher : public QObject {
  Q_OBJECT

 public:
  struct Choice {
    TensorRef tensor;
    size_t turn = 0;  ///< among the runs of its stage on one frame
    bool asStored = false;
  };
  struct Seen {
    std::shared_ptr<const TensorReading> reading;
    QString text;      ///< where the reading comes from, or why there is none
    size_t turns = 0;  ///< how often its stage ran on the frame
    bool needsRun = false;
  };

  TensorWatcher(Workspace& workspace, LiveController& live, ModelController& model);

  /// Nothing is read, and the live session keeps nothing for it, unless it is active.
  void setActive(bool active);
  bool isWatching() const { return isActive_ && choice_.tensor; }
  void watch(const Choice& choice);
  const Choice& choice() const { return choice_; }
  const Seen& seen() const { return seen_; }

 signals:
  void seenChanged();

 private:
  bool watchesPipeline() const;
  bool isFlowing() const;
  void followFrame();
  void refresh();
  void readFromModel(ProbeOrder order);
  void readFromPipeline(ProbeOrder order);
  void read(ProbeOrder order, const Seen& about);
  void finish(const Seen& seen, qint64 elapsedMs);
  void show(const Seen& seen);

  Workspace& workspace_;
  LiveController& live_;
  ModelController& model_;
  Choice choice_;
  Seen seen_;
  bool isActive_ = false;
  bool isBusy_ = false;  // reading or resting
  bool isStale_ = false;
  std::shared_ptr<const LiveFrame> frame_;
  std::shared_ptr<TensorProbe> probe_;
  QTimer rest_;
  BackgroundJob job_;
};

}  // namespace opscope

#pragma once

#include <deque>

#include "core/hands/smoothing.hpp"
#include "core/workbench/picture/overlay.hpp"
#include "widgets/model/model_controller.hpp"

namespace opscope {

/// A frame and what is drawn on it.
struct Picture {
  Frame frame;
  Overlay overlay;
  QString account;                           ///< how a model's outputs were understood
  std::shared_ptr<const LiveFrame> tracked;  ///< null for an opened model
  std::function<std::string()> jsonLine;     ///< its results, unsmoothed
};

/// The picture that belongs to the document on show: the tracker's, or the opened model's.
class PictureFeed : public QObject {
  Q_OBJECT

 public:
  PictureFeed(Workspace& workspace, LiveController& live, ModelController& model, QObject* parent);

  Workspace& workspace() const { return workspace_; }
  LiveController& live() const { return live_; }
  ModelController& model() const { return model_; }

  /// Null where there is none yet.
  const std::shared_ptr<const Picture>& picture() const { return picture_; }
  bool isPlaying() const;
  void seek(int64_t position);
  void setSmooths(bool smooths) { smooths_ = smooths; }

  /// Over the latest frames. Both are 0 where too few have come.
  double framesPerSecond() const;
  double latencyMs() const;
  /// The view calls it when a new picture has reached the screen.
  void notePainted();

 signals:
  void pictureChanged();
  /// Playing, pausing, failure, or another document.
  void stateChanged();

 private:
  void follow();
  void showTracked();
  void showModel();
  void show(std::shared_ptr<const Picture> picture);

  Workspace& workspace_;
  LiveController& live_;
  ModelController& model_;
  std::shared_ptr<const Picture> picture_;
  bool showsModel_ = false;
  bool smooths_ = false;
  HandSmoother smoother_;
  std::deque<std::chrono::steady_clock::time_point> captures_;
  std::deque<double> latenciesMs_;
};

}  // namespace opscope

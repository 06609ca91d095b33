#pragma once

#include <QObject>
#include <mutex>

#include "core/capture/frame_source.hpp"
#include "core/runtime/timing_note.hpp"
#include "core/workbench/picture/output_decoder.hpp"
#include "core/workbench/running/model_run.hpp"
#include "widgets/state/background_job.hpp"
#include "widgets/state/workspace.hpp"

namespace opscope {

/// A picture that the opened model has run on, with what it gave. Immutable.
struct ModelPicture {
  Frame frame;
  std::string input;
  std::shared_ptr<const Graph> graph;
  BoundRequest fed;
  std::vector<Tensor> outputs;
  double ms = 0;
  Timing timing;
  DecodedOutputs decoded;
};

/// The opened model's newest picture, and the user's choices on how to draw its outputs.
class ModelPictures : public QObject {
  Q_OBJECT

 public:
  using Pointer = std::shared_ptr<const ModelPicture>;

  explicit ModelPictures(Workspace& workspace) : workspace_(workspace) {}

  /// Null unless the last run was fed a picture.
  const Pointer& picture() const { return picture_; }
  void show(Pointer picture);
  /// For another model.
  void reset();

  DrawingChoices choices() const;
  void chooseKind(std::optional<OutputKind> kind);
  /// Reads the file off the GUI thread. An empty path takes the labels away.
  void chooseLabels(const QString& path);

  /// For any thread. `frame` is the source's, or empty for a photo. Null where the request has no picture.
  Pointer decode(OutputDecoder& decoder, const RunRequest& request, Frame frame, const ModelRun& run) const;

 signals:
  void pictureChanged();
  void choicesChanged();

 private:
  void choose(const DrawingChoices& choices);

  Workspace& workspace_;
  Pointer picture_;
  mutable std::mutex mutex_;
  DrawingChoices choices_;  // guarded by mutex_
  BackgroundJob reading_;
  BackgroundJob decoding_;
};

}  // namespace opscope

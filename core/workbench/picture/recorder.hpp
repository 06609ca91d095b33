#pragma once

#include <condition_variable>
#include <deque>
#include <future>

#include "core/capture/frame_source.hpp"
#include "core/workbench/picture/overlay.hpp"

namespace opscope {

class VideoWriter;

/// Paints and encodes an annotated video on a thread of its own. The files get their names once they are whole.
class Recorder {
 public:
  struct Shot {
    Frame frame;
    Overlay overlay;
    double seconds = 0;  ///< when the video shows it
    std::string line;    ///< for the file of JSON lines
  };

  /// An empty `linesPath` writes the video alone. Throws where a file cannot be written, or the ending is no video's.
  Recorder(std::string videoPath, std::string linesPath);
  /// Without `finish`, nothing is kept.
  ~Recorder();

  /// Whether `add` would wait for the encoder.
  bool isBehind();
  /// Throws where writing has failed.
  void add(Shot shot);
  /// Waits until all is written, and gives the number of frames. Throws where writing has failed, or there were none.
  int64_t finish();

 private:
  std::optional<Shot> take();
  void close();
  int64_t writeAll();
  std::unique_ptr<VideoWriter> openVideo(const Frame& first);

  std::string videoPath_;
  std::string linesPath_;
  std::string container_;
  std::string videoPart_;
  std::string linesPart_;
  Resolution size_;  // the writing thread's own

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Shot> waiting_;
  bool isClosed_ = false;
  std::shared_future<int64_t> written_;
};

}  // namespace opscope

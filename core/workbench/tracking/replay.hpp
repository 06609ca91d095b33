#pragma once

#include "core/workbench/tracking/saved_frame.hpp"

// Tracking a saved frame again.
namespace opscope {

/// A saved frame, and what to track it with here.
struct Replay {
  std::string path;
  std::shared_ptr<const SavedFrame> saved;
  std::string pipelineName;                  ///< for `loadPipeline`
  std::shared_ptr<const Pipeline> pipeline;  ///< with the saved thresholds
  TrackSettings settings;
  std::vector<std::string> notes;  ///< where this differs from what was saved
};

struct ReplayChoices {
  std::string pipeline;  ///< in the place of the saved one, and with its own thresholds unless its file has that name
  std::string backend;   ///< in the place of the saved one
  std::string openPipeline;  ///< taken where its file has the name that was saved
};

/// The file is untrusted: it can name only a built-in pipeline or one beside it, and never starts Node.
Replay openReplay(const std::string& path, const ReplayChoices& choices, const std::stop_token& stop = {});

struct ReplayVerdict {
  bool isSame = false;
  std::string text;
};

/// The same means that no crop's corner and no landmark is more than a tenth of a pixel from where it was.
ReplayVerdict judgeReplay(const FrameResults& saved, const FrameResults& now);

}  // namespace opscope

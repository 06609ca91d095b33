#pragma once

#include "widgets/state/background_job.hpp"
#include "widgets/state/workspace.hpp"

namespace opscope {

/// Calls `write` off the GUI thread, and says how it went.
inline void saveInBackground(BackgroundJob& job, Workspace& workspace, const QString& path,
                             const std::function<void(const std::string& path)>& write) {
  static constexpr auto kTopic = "save";
  job.start(
      [&workspace, path, write](const std::stop_token&) {
        write(path.toStdString());
        return [&workspace, path] { workspace.post({.topic = kTopic, .text = "Saved " + path, .isNews = true}); };
      },
      [&workspace](const QString& message) {
        workspace.post({kTopic, "Nothing was saved: " + message, true});
      });
}

}  // namespace opscope

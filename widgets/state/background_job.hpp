#pragma once

#include <QObject>
#include <functional>
#include <future>
#include <stop_token>

namespace opscope {

/// Runs slow work off the GUI thread. Only the newest work counts: starting more cancels the last, without waiting.
class BackgroundJob {
 public:
  /// Runs on another thread, and returns what the GUI thread is to do with the result.
  using Work = std::function<std::function<void()>(std::stop_token)>;
  using Failure = std::function<void(const QString& message)>;

  ~BackgroundJob() { cancel(); }

  /// `failed` gets the message of whatever the work throws. Cancelled work calls nothing.
  void start(Work work, Failure failed);
  void cancel() { stop_.request_stop(); }

 private:
  QObject receiver_;  // outlives the threads, which post to it
  std::stop_source stop_;
  std::vector<std::future<void>> threads_;
};

}  // namespace opscope

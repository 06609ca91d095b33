#include "core/workbench/picture/recorder.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "core/capture/media.hpp"
#include "core/tensor/error.hpp"
#include "core/tensor/text.hpp"
#include "core/workbench/files/files.hpp"
#include "core/workbench/picture/overlay_painter.hpp"

namespace opscope {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMostWaiting = 16;
constexpr int kNiceness = 5;
constexpr double kLongestSide = 1920;

std::string containerFor(const std::string& path) {
  const std::string ending = lowerCase(fs::path(path).extension().string());
  if (ending == ".mp4" || ending == ".mov") return ending.substr(1);
  if (ending != ".mkv") fail("'{}' is not named like a video. End the name in .mp4, .mov or .mkv", path);
  return "matroska";
}

std::string startFile(const std::string& path) {
  if (std::error_code ignored; fs::exists(path, ignored) && !fs::is_regular_file(path, ignored))
    fail("cannot record to '{}', which is not a plain file. Choose another name", path);
  return writeBeside(path, {});
}

}  // namespace

Recorder::Recorder(std::string videoPath, std::string linesPath)
    : videoPath_(std::move(videoPath)),
      linesPath_(std::move(linesPath)),
      container_(containerFor(videoPath_)),
      videoPart_(startFile(videoPath_)) {
  try {
    if (!linesPath_.empty()) linesPart_ = startFile(linesPath_);
  } catch (const Error&) {
    std::remove(videoPart_.c_str());
    throw;
  }
  written_ = std::async(std::launch::async, [this] {
    // The window and the model that is being timed come first.
    setpriority(PRIO_PROCESS, gettid(), getpriority(PRIO_PROCESS, 0) + kNiceness);
    try {
      return writeAll();
    } catch (const std::exception& error) {
      close();
      fail("cannot write '{}': {}. Choose a folder that has room and may be written to", videoPath_, error.what());
    }
  });
}

Recorder::~Recorder() {
  close();
  written_.wait();
  for (const std::string* part : {&videoPart_, &linesPart_}) std::remove(part->c_str());
}

bool Recorder::isBehind() {
  const std::lock_guard lock(mutex_);
  return waiting_.size() >= kMostWaiting && !isClosed_;
}

void Recorder::add(Shot shot) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return waiting_.size() < kMostWaiting || isClosed_; });
  if (isClosed_) {
    lock.unlock();
    written_.get();
    return;
  }
  waiting_.push_back(std::move(shot));
  changed_.notify_all();
}

int64_t Recorder::finish() {
  close();
  const int64_t frames = written_.get();
  if (frames == 0) fail("no frame came, so '{}' was not written. Record while frames are playing", videoPath_);
  for (const auto& [part, path] : {std::pair(videoPart_, videoPath_), std::pair(linesPart_, linesPath_)}) {
    if (!path.empty() && std::rename(part.c_str(), path.c_str()) != 0)
      fail("cannot write '{}': {}. Choose another name", path, std::strerror(errno));
  }
  return frames;
}

void Recorder::close() {
  const std::lock_guard lock(mutex_);
  isClosed_ = true;
  changed_.notify_all();
}

std::optional<Recorder::Shot> Recorder::take() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return !waiting_.empty() || isClosed_; });
  if (waiting_.empty()) return std::nullopt;
  Shot shot = std::move(waiting_.front());
  waiting_.pop_front();
  changed_.notify_all();
  return shot;
}

std::unique_ptr<VideoWriter> Recorder::openVideo(const Frame& first) {
  const double zoom =
      std::min<double>(legibleZoom(first.pixels), kLongestSide / std::max(first.width(), first.height()));
  const auto even = [zoom](int side) { return 2 * std::max(static_cast<int>(std::lround(side * zoom / 2)), 1); };
  size_ = {even(first.width()), even(first.height())};
  return media().makeVideo(videoPart_, container_, size_.width, size_.height, first.rate > 0 ? first.rate : 30);
}

int64_t Recorder::writeAll() {
  std::unique_ptr<VideoWriter> video;
  std::ofstream lines;
  if (!linesPart_.empty()) lines.open(linesPart_);
  int64_t frames = 0;
  for (; const std::optional<Shot> shot = take(); ++frames) {
    if (!video) video = openVideo(shot->frame);
    const Canvas::Area whole{0, 0, static_cast<double>(size_.width), static_cast<double>(size_.height)};
    paintPicture(video->canvas(), shot->frame.pixels, shot->overlay, fittedArea(shot->frame.pixels, whole));
    video->write(shot->seconds);
    if (!linesPart_.empty() && !(lines << shot->line << '\n' << std::flush)) throw Error(std::strerror(errno));
  }
  if (video) video->finish();
  return frames;
}

}  // namespace opscope

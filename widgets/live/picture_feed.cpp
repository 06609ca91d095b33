#include "widgets/live/picture_feed.hpp"

#include "core/tensor/text_lines.hpp"
#include "core/workbench/picture/result_lines.hpp"
#include "widgets/model/model_pictures.hpp"

namespace opscope {
namespace {

using Seconds = std::chrono::duration<double>;

template <typename T>
void keepLatest(std::deque<T>& values, T value) {
  constexpr size_t kKept = 30;
  values.push_back(value);
  if (values.size() > kKept) values.pop_front();
}

}  // namespace

PictureFeed::PictureFeed(Workspace& workspace, LiveController& live, ModelController& model, QObject* parent)
    : QObject(parent), workspace_(workspace), live_(live), model_(model) {
  connect(&live, &LiveController::frameArrived, this, &PictureFeed::showTracked);
  connect(&model.pictures(), &ModelPictures::pictureChanged, this, &PictureFeed::showModel);
  connect(&live, &LiveController::stateChanged, this, &PictureFeed::follow);
  connect(&model, &ModelController::stateChanged, this, &PictureFeed::follow);
  connect(&model, &ModelController::modelChanged, this, &PictureFeed::follow);
}

bool PictureFeed::isPlaying() const {
  return live_.showsModel() ? model_.isStreaming() : !live_.isPaused() && !live_.hasFailed();
}

void PictureFeed::seek(int64_t position) { live_.showsModel() ? model_.seek(position) : live_.seek(position); }

double PictureFeed::framesPerSecond() const {
  if (captures_.size() < 2 || captures_.front() == captures_.back()) return 0;
  return static_cast<double>(captures_.size() - 1) / Seconds(captures_.back() - captures_.front()).count();
}

double PictureFeed::latencyMs() const {
  std::vector<double> sorted(latenciesMs_.begin(), latenciesMs_.end());
  std::ranges::sort(sorted);
  return sorted.empty() ? 0 : sorted[sorted.size() / 2];
}

void PictureFeed::notePainted() {
  if (!isPlaying()) return;
  keepLatest(latenciesMs_, 1000 * Seconds(std::chrono::steady_clock::now() - picture_->frame.captured).count());
}

void PictureFeed::follow() {
  if (!isPlaying()) {
    captures_.clear();
    latenciesMs_.clear();
  }
  if (std::exchange(showsModel_, live_.showsModel()) != showsModel_) show(nullptr);
  emit stateChanged();
}

void PictureFeed::showTracked() {
  if (live_.showsModel()) return;
  const std::shared_ptr<const LiveFrame> tracked = live_.frame();
  const Frame& frame = tracked->frame;
  const bool isNext = smooths_ && isPlaying() && picture_ && frame.file.empty();
  const double seconds = isNext ? Seconds(frame.captured - picture_->frame.captured).count() : 0;
  const auto line = [tracked] {
    return handsLine(tracked->frame, tracked->trackMs, timingOf(*tracked->steps), tracked->hands);
  };
  show(std::make_shared<const Picture>(
      Picture{frame, {.hands = smoother_.smooth(tracked->hands, seconds)}, {}, tracked, line}));
}

void PictureFeed::showModel() {
  if (!live_.showsModel()) return;
  const ModelPictures::Pointer of = model_.pictures().picture();
  if (!of) return show(nullptr);
  const auto line = [of] { return outputsLine(of->frame, of->ms, of->timing, of->decoded.overlay); };
  const QString account = QString::fromStdString(printableLine(of->decoded.account));
  show(std::make_shared<const Picture>(Picture{of->frame, of->decoded.overlay, account, nullptr, line}));
}

void PictureFeed::show(std::shared_ptr<const Picture> picture) {
  picture_ = std::move(picture);
  if (picture_ && isPlaying()) keepLatest(captures_, picture_->frame.captured);
  emit pictureChanged();
}

}  // namespace opscope

#include "widgets/live/picture_saving.hpp"

#include <QAction>
#include <QDateTime>
#include <QDir>
#include <QWidget>

#include "core/tensor/error.hpp"
#include "core/workbench/picture/overlay_painter.hpp"
#include "core/workbench/picture/recorder.hpp"
#include "widgets/live/picture_feed.hpp"
#include "widgets/menus/file_dialogs.hpp"
#include "widgets/model/saving.hpp"
#include "widgets/state/text.hpp"
#include "widgets/theme/theme.hpp"

namespace opscope {
namespace {

constexpr auto kTopic = "record";

/// The files that a picture may come from.
std::vector<std::string> sourcesOf(const PictureFeed& feed) {
  std::vector<std::string> paths{feed.live().settings().source.source};
  for (const InputChoice& input : feed.model().request().inputs) paths.push_back(input.file);
  return paths;
}

/// The dialog has asked only about the video, so the lines replace nothing unless the video does.
QString linesPathFor(const QString& video) {
  const QFileInfo file(video);
  const QString stem = file.dir().filePath(file.completeBaseName());
  QString path = stem + ".jsonl";
  for (int number = 2; !file.exists() && QFile::exists(path); ++number)
    path = QString("%1-%2.jsonl").arg(stem).arg(number);
  return path;
}

class RecordAction : public QAction {
 public:
  RecordAction(PictureFeed& feed, QWidget& owner) : QAction(&owner), feed_(feed), workspace_(feed.workspace()) {
    setObjectName("record");
    setCheckable(true);
    setIcon(namedIcon("record"));
    setShortcut(QKeySequence("Ctrl+Alt+R"));
    connect(this, &QAction::triggered, this, [this, &owner] {
      recorder_ ? finish() : ask(owner);
      follow();
    });
    connect(&feed, &PictureFeed::pictureChanged, this, &RecordAction::addPicture);
    connect(&feed, &PictureFeed::stateChanged, this, &RecordAction::follow);
    connect(&feed.model(), &ModelController::modelChanged, this, &RecordAction::finish);
    follow();
  }

  /// Quitting keeps what was recorded.
  ~RecordAction() override {
    try {
      if (recorder_) recorder_->finish();
    } catch (const Error& error) {
      qWarning("The recording was lost: %s", error.what());
    }
  }

 private:
  void follow() {
    wasPaused_ = wasPaused_ || !feed_.isPlaying();
    setChecked(recorder_ != nullptr);
    setText(recorder_ ? "Stop Recording" : "Record…");
    setIconText(recorder_ ? "Recording" : "Record");
    setEnabled(recorder_ || feed_.isPlaying());
    const QString obstacle = feed_.live().showsModel() ? "Choose Run Live first." : "Choose Track first.";
    setToolTip(recorder_     ? "Stop recording, and keep the files"
               : isEnabled() ? "Record a video with the overlay, and the results as JSON lines (Ctrl+Alt+R)"
                             : "Nothing is playing. " + obstacle);
  }

  void ask(QWidget& owner) {
    const QString name = QDateTime::currentDateTime().toString("'opscope-'yyyyMMdd-HHmmss'.mp4'");
    askWhereToSave(owner, "Record a video", "Videos (*.mp4 *.mov *.mkv)", name,
                   [this](const QString& path) { start(path); });
  }

  void start(const QString& path) {
    workspace_.withdraw(kTopic);
    const QString lines = linesPathFor(path);
    try {
      for (const std::string& source : sourcesOf(feed_)) refuseToOverwrite(source, path.toStdString());
      recorder_ = std::make_shared<Recorder>(path.toStdString(), lines.toStdString());
    } catch (const Error& error) {
      return complain(error.what());
    }
    files_ = path + " and " + QFileInfo(lines).fileName();
    last_.reset();
    seconds_ = 0;
    skipped_ = 0;
    follow();
  }

  /// The video follows the clock, but leaves out pauses.
  void addPicture() {
    const std::shared_ptr<const Picture>& picture = feed_.picture();
    if (!recorder_ || !picture || !feed_.isPlaying() || last_ == picture->frame.captured) return;
    if (recorder_->isBehind()) {
      ++skipped_;
      return;
    }
    const Frame& frame = picture->frame;
    if (last_) {
      const double gap = std::chrono::duration<double>(frame.captured - *last_).count();
      seconds_ += std::exchange(wasPaused_, false) ? 1 / frame.rate : gap;
    }
    last_ = frame.captured;
    try {
      recorder_->add({frame, picture->overlay, seconds_, picture->jsonLine()});
    } catch (const Error&) {
      finish();  // which says why
    }
  }

  void finish() {
    if (!recorder_) return;
    const QString skipped = skipped_ > 0 ? QString(" %1 more came too fast to be encoded.").arg(skipped_) : "";
    finishing_.start(
        [this, recorder = std::exchange(recorder_, nullptr),
         ending = " to " + files_ + '.' + skipped](const std::stop_token&) {
          const QString text = QString("Recorded %1 frames").arg(recorder->finish()) + ending;
          return [this, text] { workspace_.post({.topic = kTopic, .text = text, .isNews = true}); };
        },
        [this](const QString& message) { complain(message); });
    follow();
  }

  void complain(const QString& message) { workspace_.post({kTopic, "Nothing was recorded: " + message, true}); }

  PictureFeed& feed_;
  Workspace& workspace_;
  std::shared_ptr<Recorder> recorder_;
  QString files_;
  std::optional<std::chrono::steady_clock::time_point> last_;
  double seconds_ = 0;
  bool wasPaused_ = false;
  int skipped_ = 0;
  BackgroundJob finishing_;
};

}  // namespace

QAction* makeRecordAction(PictureFeed& feed, QWidget& owner) { return new RecordAction(feed, owner); }

QAction* makeSavePictureAction(PictureFeed& feed, QWidget& owner) {
  auto* action = new QAction(namedIcon("photo"), "Save the Picture…", &owner);
  action->setObjectName("savePicture");
  const auto follow = [&feed, action] {
    action->setEnabled(feed.picture() != nullptr);
    action->setToolTip(feed.picture() ? "Save the picture with its overlay as a PNG"
                                      : "There is no picture to save yet.");
  };
  QObject::connect(&feed, &PictureFeed::pictureChanged, action, follow);
  follow();
  QObject::connect(action, &QAction::triggered, action, [&feed, &owner, job = std::make_shared<BackgroundJob>()] {
    const auto write = [picture = feed.picture(), sources = sourcesOf(feed)](const std::string& file) {
      for (const std::string& source : sources) refuseToOverwrite(source, file);
      writeAnnotatedPng(file, picture->frame.pixels, picture->overlay);
    };
    askWhereToSave(owner, "Save the picture", "PNG images (*.png)",
                   QString("frame-%1.png").arg(feed.picture()->frame.position),
                   [&feed, job, write](const QString& path) { saveInBackground(*job, feed.workspace(), path, write); });
  });
  return action;
}

}  // namespace opscope

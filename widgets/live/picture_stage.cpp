#include "widgets/live/picture_stage.hpp"

#include <QAction>
#include <QBoxLayout>
#include <QCloseEvent>
#include <QLabel>
#include <QScreen>

#include "core/runtime/timing_note.hpp"
#include "widgets/live/picture_feed.hpp"
#include "widgets/live/picture_view.hpp"
#include "widgets/live/seek_bar.hpp"
#include "widgets/live/speed_pane.hpp"
#include "widgets/theme/parts.hpp"
#include "widgets/theme/theme.hpp"

namespace opscope {
namespace {

std::pair<QSize, bool> subjectOf(const PictureFeed& feed) {
  const auto& picture = feed.picture();
  return {picture ? QSize(picture->frame.width(), picture->frame.height()) : QSize(640, 480), feed.live().showsModel()};
}

}  // namespace

PictureStage::PictureStage(PictureFeed& feed)
    : feed_(feed),
      view_(new PictureView(feed)),
      speed_(new SpeedPane(feed)),
      account_(plainLabel({}, "muted")),
      parts_(new QVBoxLayout(this)),
      fullScreen_(new QAction(namedIcon("full-screen"), "Full Screen", this)) {
  setObjectName("page");
  setAttribute(Qt::WA_StyledBackground);
  setWindowTitle("Live");
  setMinimumSize(340, 250);
  account_->setObjectName("account");
  account_->setWordWrap(true);
  account_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  account_->setContentsMargins(12, 4, 12, 4);
  auto* column = new QVBoxLayout;
  column->addWidget(view_, 1);
  column->addWidget(makeSeekBar(feed));
  column->addWidget(account_);
  parts_->setContentsMargins({});
  parts_->setSpacing(0);
  parts_->addLayout(column, 1);
  parts_->addWidget(speed_);

  fullScreen_->setObjectName("fullScreen");
  fullScreen_->setCheckable(true);
  fullScreen_->setShortcut(QKeySequence("F11"));
  fullScreen_->setToolTip("Full screen (F11, or a double click)");
  connect(fullScreen_, &QAction::toggled, this, &PictureStage::setFullScreen);
  connect(&feed.workspace(), &Workspace::timesChanged, this, &PictureStage::showAccount);
  connect(&feed, &PictureFeed::pictureChanged, this, [this] {
    showAccount();
    if (subjectOf(feed_) != arrangedFor_) arrange();
  });
  showAccount();
}

void PictureStage::showAccount() {
  QStringList lines;
  if (feed_.picture()) lines << feed_.picture()->account;
  const auto& times = feed_.workspace().times();
  if (times && times->steps) lines << QString::fromStdString(timingNote(*times->steps));
  lines.removeAll({});
  account_->setText(lines.join('\n'));
  account_->setVisible(!lines.empty());
}

void PictureStage::arrange() {
  arrangedFor_ = subjectOf(feed_);
  const auto widthIn = [this](int lessWidth, int lessHeight) {
    return arrangedFor_.first.scaled(size() - QSize(lessWidth, lessHeight), Qt::KeepAspectRatio).width();
  };
  const bool isBeside = height() >= SpeedPane::kColumnHeight &&
                        widthIn(SpeedPane::kColumnWidth, 0) >= widthIn(0, SpeedPane::kStripHeight);
  parts_->setDirection(isBeside ? QBoxLayout::LeftToRight : QBoxLayout::TopToBottom);
  speed_->setIsColumn(isBeside);
}

void PictureStage::setFullScreen(bool isFull) {
  QWidget* home = parentWidget()->window();
  setWindowState(Qt::WindowNoState);
  setWindowFlag(Qt::Window, isFull);
  if (isFull) {
    setGeometry(home->screen()->geometry());
    showFullScreen();
    setFocus();
  } else {
    show();
  }
  activateWindow();
}

void PictureStage::resizeEvent(QResizeEvent* /*event*/) { arrange(); }

void PictureStage::mouseDoubleClickEvent(QMouseEvent* /*event*/) { fullScreen_->toggle(); }

void PictureStage::keyPressEvent(QKeyEvent* event) {
  isWindow() && event->key() == Qt::Key_Escape ? fullScreen_->setChecked(false) : QWidget::keyPressEvent(event);
}

void PictureStage::closeEvent(QCloseEvent* event) {
  // Later, since Qt is still at work on the window that this would take away.
  QMetaObject::invokeMethod(
      this, [this] { fullScreen_->setChecked(false); }, Qt::QueuedConnection);
  event->accept();
}

}  // namespace opscope

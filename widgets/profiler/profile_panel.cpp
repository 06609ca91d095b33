#include "widgets/profiler/profile_panel.hpp"

#include <QBoxLayout>
#include <QLabel>
#include <QPushButton>

#include "core/runtime/timing_note.hpp"
#include "widgets/profiler/frame_history.hpp"
#include "widgets/profiler/profile_page.hpp"
#include "widgets/profiler/profile_table_view.hpp"
#include "widgets/profiler/timeline_view.hpp"
#include "widgets/state/text.hpp"
#include "widgets/state/workspace.hpp"
#include "widgets/theme/parts.hpp"

namespace opscope {
namespace {

constexpr int kChartHeight = 58;

QString wholeTimes(const ShownProfile& shown) {
  QString summary = displayText(summaryText(shown.table.recording));
  if (shown.summary.frames == 0) return summary;
  return (shown.plan().stages.empty() ? "Whole runs: " : "Whole frames: ") + summary;
}

class ProfilePanel : public ProfilePage {
 public:
  ProfilePanel(Workspace& workspace, ProfileController& profiles, QMenu& exports)
      : ProfilePage(profiles),
        workspace_(workspace),
        table_(new ProfileTableView(workspace, ProfileModel::Purpose::Profile,
                                    [this](int step) { timeline_->highlight(step); })) {
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(0, 4, 0, 0);
    column->setSpacing(6);
    column->addLayout(makeTopRow(exports));
    timingLine_->setWordWrap(true);
    for (QLabel* line : {timingLine_, openedLine_}) {
      line->setContentsMargins(12, 0, 12, 0);
      column->addWidget(line);
    }
    column->addWidget(makeCharts());
    table_->setObjectName("profile");
    table_->setAccessibleName("Profile");
    column->addWidget(table_, 1);
    empty_->setAlignment(Qt::AlignCenter);
    empty_->setWordWrap(true);
    column->addWidget(empty_, 1);
    connect(close_, &QPushButton::clicked, &profiles, &ProfileController::close);
    ProfilePanel::present(nullptr);
  }

 private:
  QLayout* makeTopRow(QMenu& exports) {
    total_->setObjectName("profileTotal");
    statistic_->setObjectName("profileStatistic");
    export_->setObjectName("profileCommands");
    export_->setAccessibleName("Save or export the profile");
    export_->setMenu(&exports);
    auto* row = new QHBoxLayout;
    row->setContentsMargins(12, 0, 12, 0);
    row->setSpacing(8);
    row->addWidget(total_);
    row->addWidget(statistic_);
    row->addSpacing(16);
    row->addWidget(summary_, 1);
    for (QWidget* control : std::array<QWidget*, 3>{close_, makeGroupingBox("profileRows"), export_})
      row->addWidget(control);
    return row;
  }

  QWidget* makeCharts() {
    charts_->setFixedHeight(kChartHeight);
    auto* row = new QHBoxLayout(charts_);
    row->setContentsMargins(12, 0, 12, 0);
    row->setSpacing(12);
    row->addWidget(timeline_, 4);
    row->addWidget(history_, 1);
    return charts_;
  }

  void present(const std::shared_ptr<const ShownProfile>& shown) override {
    shown_ = shown;
    presentWords();
    charts_->setVisible(shown != nullptr);
    empty_->setVisible(shown == nullptr);
    export_->setEnabled(shown != nullptr);
    export_->setToolTip(shown ? "" : "Nothing has been timed yet");
    close_->setVisible(profiles_.opened().has_value());
    history_->show(shown);
    timeline_->show(shown, history_->pickedFrame());
    table_->present(shown);
  }

  void presentWords() {
    const Recording* recording = shown_ ? &shown_->table.recording : nullptr;
    total_->setText(recording ? timeText(shown_->typical.totalMs) : QString());
    statistic_->setText(recording ? "in all steps · " + displayText(statisticText(*recording)) : QString());
    setLine(*summary_, recording ? wholeTimes(*shown_) : QString());
    setLine(*timingLine_, recording ? displayText(timingNote(timingOfInfos(recording->plan->steps))) : QString());
    setLine(*openedLine_, profiles_.opened() ? "Showing " + originOf(*profiles_.opened()) : QString());
    for (QLabel* line : {timingLine_, openedLine_}) line->setVisible(!line->text().isEmpty());
    empty_->setText(workspace_.showsFile() ? "Press Profile in the tool bar to time each step of the model."
                                           : "Track hands, or open a model, to time each step.");
  }

  Workspace& workspace_;
  std::shared_ptr<const ShownProfile> shown_;
  QLabel* total_ = plainLabel({}, "heading");
  QLabel* statistic_ = plainLabel();
  QLabel* summary_ = makeLine("profileSummary", "muted");
  QLabel* timingLine_ = plainLabel({}, "muted");
  QLabel* openedLine_ = makeLine("profileOpened", "muted");
  QLabel* empty_ = plainLabel({}, "muted");
  QPushButton* close_ = new QPushButton("Close");
  QPushButton* export_ = new QPushButton("Export");
  QWidget* charts_ = new QWidget;
  FrameHistory* history_ = new FrameHistory([this] { timeline_->show(shown_, history_->pickedFrame()); });
  TimelineView* timeline_ = new TimelineView([this](int step) { table_->choose(step); });
  ProfileTableView* table_;
};

}  // namespace

QWidget* makeProfilePanel(Workspace& workspace, ProfileController& profiles, QMenu& exports) {
  return new ProfilePanel(workspace, profiles, exports);
}

}  // namespace opscope

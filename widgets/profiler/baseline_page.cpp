#include "widgets/profiler/baseline_page.hpp"

#include <QBoxLayout>
#include <QLabel>
#include <QPushButton>

#include "widgets/menus/file_dialogs.hpp"
#include "widgets/profiler/profile_page.hpp"
#include "widgets/profiler/profile_table_view.hpp"
#include "widgets/state/text.hpp"
#include "widgets/theme/parts.hpp"

namespace opscope {
namespace {

class BaselinePage : public ProfilePage {
 public:
  BaselinePage(Workspace& workspace, ProfileController& profiles)
      : ProfilePage(profiles), table_(new ProfileTableView(workspace, ProfileModel::Purpose::Comparison)) {
    table_->setObjectName("baseline");
    table_->setAccessibleName("Times beside the baseline's");
    empty_->setAlignment(Qt::AlignCenter);
    empty_->setWordWrap(true);
    auto* row = new QHBoxLayout;
    row->setContentsMargins(12, 0, 12, 0);
    row->addWidget(change_, 1);
    row->addWidget(grouping_);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(0, 1, 0, 0);
    column->addLayout(row);
    column->addWidget(table_, 1);
    column->addWidget(empty_, 1);
    BaselinePage::present(nullptr);
  }

 private:
  void present(const std::shared_ptr<const ShownProfile>& shown) override {
    const auto& baseline = profiles_.baseline();
    const bool compares = baseline && shown && shown->table.baseline;
    table_->present(compares ? shown : nullptr);
    grouping_->setVisible(compares);
    empty_->setVisible(!compares);
    empty_->setText(baseline ? "Profile a model, or track hands, to compare with " + originOf(*baseline) + '.'
                             : "Open a saved profile. Or keep this one, and then change the backend or the model.");
    setLine(*change_, compares ? displayText(changeText(*shown->table.baseline, shown->table.recording)) + " against " +
                                     originOf(*baseline)
                               : QString());
  }

  QLabel* change_ = makeLine("profileBaseline", "");
  QWidget* grouping_ = makeGroupingBox("baselineRows");
  QLabel* empty_ = plainLabel({}, "muted");
  ProfileTableView* table_;
};

}  // namespace

QWidget* makeBaselineControls(ProfileController& profiles) {
  auto* box = new QWidget;
  auto* row = new QHBoxLayout(box);
  row->setContentsMargins({});
  const auto add = [&](const char* name, const char* text, const std::function<void()>& act) {
    auto* button = new QPushButton(text);
    button->setObjectName(name);
    QObject::connect(button, &QPushButton::clicked, &profiles, act);
    row->addWidget(button);
    return button;
  };
  add("openBaseline", "Open a Profile…", [box, &profiles] {
    askWhatToOpen(*box->window(), "Compare with a saved profile", kProfileFiles,
                  std::bind_front(&ProfileController::openBaseline, &profiles));
  });
  QPushButton* keep = add("keepBaseline", "Keep This One", [&profiles] { profiles.keepAsBaseline(); });
  QPushButton* drop = add("dropBaseline", "Stop Comparing", [&profiles] { profiles.dropBaseline(); });
  const auto follow = [keep, drop, &profiles] {
    keep->setEnabled(profiles.recording() != nullptr);
    keep->setToolTip(keep->isEnabled() ? "Compare what runs from now on with the profile on show"
                                       : "Nothing has been timed yet");
    drop->setVisible(profiles.baseline().has_value());
  };
  QObject::connect(&profiles, &ProfileController::changed, box, follow);
  follow();
  return box;
}

QWidget* makeBaselinePage(Workspace& workspace, ProfileController& profiles) {
  return new BaselinePage(workspace, profiles);
}

}  // namespace opscope

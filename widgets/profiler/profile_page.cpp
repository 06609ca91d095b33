#include "widgets/profiler/profile_page.hpp"

#include <QComboBox>
#include <QLabel>

#include "widgets/state/text.hpp"
#include "widgets/theme/parts.hpp"

namespace opscope {

ProfilePage::ProfilePage(ProfileController& profiles) : profiles_(profiles) {
  connect(&profiles, &ProfileController::changed, this, [this] { update(0, 0, 1, 1); });
  connect(&profiles, &ProfileController::shownChanged, this, [this] {
    // The last figures may be tied to the nodes of another document, so they go at once.
    isBehind_ = profiles_.shown() != nullptr;
    isBehind_ ? update(0, 0, 1, 1) : present(nullptr);
  });
}

void ProfilePage::paintEvent(QPaintEvent* /*event*/) {
  QMetaObject::invokeMethod(this, &ProfilePage::catchUp, Qt::QueuedConnection);
}

void ProfilePage::catchUp() {
  if (std::exchange(isBehind_, false)) present(profiles_.shown());
  profiles_.refresh();
}

QWidget* ProfilePage::makeGroupingBox(const char* name) {
  auto* box = new QComboBox;
  box->setObjectName(name);
  box->setAccessibleName("Rows of the profile");
  box->addItems({"By step", "By op kind", "By group"});  // in the order of Grouping
  connect(box, &QComboBox::activated, this, [this](int index) { profiles_.setGrouping(static_cast<Grouping>(index)); });
  connect(&profiles_, &ProfileController::changed, box,
          [this, box] { box->setCurrentIndex(static_cast<int>(profiles_.grouping())); });
  return box;
}

QLabel* ProfilePage::makeLine(const char* name, const char* role) {
  QLabel* label = plainLabel({}, role);
  label->setObjectName(name);
  label->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  return label;
}

void ProfilePage::setLine(QLabel& line, const QString& text) {
  line.setText(text);
  line.setToolTip(plainTooltip(text));
}

QString ProfilePage::originOf(const ProfileController::Named& named) {
  const RecordedPlan& plan = *named.recording.plan;
  return named.name + " (" + displayText(plan.title + ", " + settingsText(plan)) + ")";
}

}  // namespace opscope

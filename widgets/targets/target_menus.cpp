#include <QCheckBox>
#include <QComboBox>
#include <QFile>
#include <QGridLayout>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QMenu>
#include <QToolButton>
#include <QWidgetAction>

#include "core/resources/data_paths.hpp"
#include "widgets/menus/model_opener.hpp"
#include "widgets/state/text.hpp"
#include "widgets/targets/target_controller.hpp"
#include "widgets/targets/target_views.hpp"

namespace opscope {
namespace {

/// A row for each runtime, with a tick and a release. A runtime that is chosen at several releases has a row for each.
class TargetPicker : public QWidget {
 public:
  explicit TargetPicker(TargetController& targets)
      : targets_(targets), grid_(new QGridLayout(this)), byFormat_(new QCheckBox("Choose by the model's format")) {
    grid_->setVerticalSpacing(4);
    grid_->setHorizontalSpacing(16);
    for (const auto& family : targetFamilies()) addRows(*family);
    byFormat_->setObjectName("byFormat");
    grid_->setRowMinimumHeight(static_cast<int>(rows_.size()), 34);
    grid_->addWidget(byFormat_, static_cast<int>(rows_.size()), 0, 1, 2);
    byFormat_->setChecked(targets.choosesByFormat());
    connect(byFormat_, &QCheckBox::clicked, this, [this](bool on) { on ? followFormat() : apply(); });
  }

 private:
  struct Row {
    QCheckBox* tick;
    QComboBox* release;
  };

  void addRows(const TargetFamily& family) {
    const size_t before = rows_.size();
    for (const TargetController::Check& check : targets_.checks()) {
      if (check.target.family.get() == &family) addRow(family, &check.target);
    }
    // Our own backends have their badges already.
    if (rows_.size() == before && std::ranges::count(backendNames(), family.name()) == 0) addRow(family, nullptr);
  }

  void addRow(const TargetFamily& family, const NamedTarget* chosen) {
    const QString name = displayText(family.name());
    const Row row{new QCheckBox(name), releaseBox(family, chosen)};
    row.tick->setObjectName(name);
    row.tick->setChecked(chosen != nullptr);
    row.tick->setMinimumHeight(24);
    row.release->setObjectName(name);
    row.release->setMinimumWidth(90);
    grid_->addWidget(row.tick, static_cast<int>(rows_.size()), 0);
    grid_->addWidget(row.release, static_cast<int>(rows_.size()), 1);
    if (row.release->count() == 0) row.release->hide();
    rows_.push_back(row);
    connect(row.tick, &QCheckBox::clicked, this, &TargetPicker::apply);
    connect(row.release, &QComboBox::activated, this, [this, row] {
      row.tick->setChecked(true);
      apply();
    });
  }

  void apply() {
    QStringList names;
    for (const auto& [tick, release] : rows_) {
      if (tick->isChecked()) names << tick->text() + (release->count() > 0 ? '@' + release->currentText() : QString());
    }
    byFormat_->setChecked(false);
    targets_.choose(names);
    targets_.rememberChoice();
  }

  void followFormat() {
    targets_.chooseByFormat();
    targets_.rememberChoice();
    for (const Row& row : rows_) {
      const auto isThis = [&](const TargetController::Check& check) {
        return lastingName(check.target) == row.tick->text();
      };
      row.tick->setChecked(std::ranges::any_of(targets_.checks(), isThis));
      row.release->setCurrentIndex(0);
    }
  }

  TargetController& targets_;
  QGridLayout* grid_;
  QCheckBox* byFormat_;
  std::vector<Row> rows_;
};

void showReport(const QJsonObject& report, TargetController& targets, ModelOpener& opener) {
  const auto show = [report, &targets] {
    targets.choose(report["targets"].toVariant().toStringList());
    if (report.contains("kernel")) return emit targets.kernelWanted(report["kernel"].toString());
    if (report.contains("error")) return emit targets.explanationWanted(report["error"].toString());
    if (report.contains("pipeline")) targets.showPipeline(report["pipeline"].toString().toStdString());
    emit targets.findingsWanted();
  };
  if (report.contains("model"))
    return opener.open(QString::fromStdString(dataPath(report["model"].toString().toStdString())), show);
  report.contains("pipeline") ? opener.makeWay(show) : show();
}

}  // namespace

QComboBox* releaseBox(const TargetFamily& family, const NamedTarget* chosen) {
  auto* box = new QComboBox;
  box->setAccessibleName("Release of " + displayText(family.name()));
  box->setMaxVisibleItems(16);
  for (const Release& release : family.releases()) box->insertItem(0, displayText(release.text()));
  box->setCurrentIndex(chosen ? box->findText(displayText(chosen->release.text())) : 0);
  return box;
}

QWidget* makeTargetsButton(TargetController& targets) {
  auto* button = new QToolButton;
  button->setObjectName("targets");
  button->setToolTip("The runtimes and releases to check the model against");
  button->setPopupMode(QToolButton::InstantPopup);
  auto* menu = new QMenu(button);
  button->setMenu(menu);
  QObject::connect(menu, &QMenu::aboutToShow, menu, [menu, &targets] {
    menu->clear();
    auto* picker = new QWidgetAction(menu);
    picker->setDefaultWidget(new TargetPicker(targets));
    menu->addAction(picker);
  });
  const auto count = [button, &targets] {
    button->setText(targets.checks().empty() ? QString("Targets")
                                             : QString("Targets (%1)").arg(targets.checks().size()));
  };
  QObject::connect(&targets, &TargetController::checksChanged, button, count);
  count();
  return button;
}

void addReportExamples(QMenu& examples, TargetController& targets, ModelOpener& opener) {
  QObject::connect(&examples, &QMenu::aboutToShow, &targets, [&] {
    QFile file(":/examples.json");
    if (!file.open(QIODevice::ReadOnly)) return;
    examples.addSeparator();
    const QJsonArray reports = QJsonDocument::fromJson(file.readAll())["reports"].toArray();
    for (const auto& entry : reports) {
      const QJsonObject report = entry.toObject();
      examples.addAction(report["title"].toString(), &targets,
                         [report, &targets, &opener] { showReport(report, targets, opener); });
    }
  });
}

}  // namespace opscope

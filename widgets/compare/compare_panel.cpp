#include "widgets/compare/compare_panel.hpp"

#include <QBoxLayout>
#include <QFileInfo>
#include <QLabel>
#include <QMenu>
#include <QProgressBar>
#include <QStackedWidget>
#include <QTabBar>

#include "core/catalog/catalog.hpp"
#include "core/tensor/text.hpp"
#include "widgets/compare/backends_button.hpp"
#include "widgets/compare/compare_controller.hpp"
#include "widgets/compare/result_pages.hpp"
#include "widgets/explore/diff_controller.hpp"
#include "widgets/explore/diff_panel.hpp"
#include "widgets/menus/file_dialogs.hpp"
#include "widgets/profiler/baseline_page.hpp"
#include "widgets/profiler/profile_controller.hpp"
#include "widgets/runtimes/backend_box.hpp"
#include "widgets/shell.hpp"
#include "widgets/state/text.hpp"
#include "widgets/theme/parts.hpp"

namespace opscope {
namespace {

/// Chooses what to compare against, and shows the pages that fit it.
class ComparePanel : public QWidget {
 public:
  ComparePanel(Workspace& workspace, CompareController& runs, DiffController& diffs, ProfileController& profiles)
      : workspace_(workspace),
        runs_(runs),
        diffs_(diffs),
        more_(new BackendsButton(workspace)),
        baseline_(makeBaselineControls(profiles)) {
    setObjectName("page");
    setAttribute(Qt::WA_StyledBackground);
    for (QWidget* page : {makeDiffPanel(workspace, diffs), makeValuesPage(workspace, runs),
                          makeTimesPage(workspace, runs), makeBaselinePage(workspace, profiles)})
      pages_->addWidget(page);
    progress_->setRange(0, 0);
    progress_->setTextVisible(false);
    progress_->setAccessibleName("Comparing");
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(0, 4, 0, 0);
    column->addLayout(makeControls());
    column->addWidget(progress_);
    column->addWidget(pages_, 1);
    connect(against_, &QComboBox::currentIndexChanged, this, &ComparePanel::offerPages);
    connect(tabs_, &QTabBar::currentChanged, this, &ComparePanel::refresh);
    connect(tabs_, &QTabBar::tabBarClicked, this, &ComparePanel::completeResult);
    connect(model_, &QPushButton::clicked, this, &ComparePanel::chooseModel);
    connect(start_, &QPushButton::clicked, this, [this] { isBusy() ? cancel() : start(page()); });
    connect(&runs, &CompareController::taskChanged, this, &ComparePanel::refresh);
    connect(&diffs, &DiffController::changed, this, &ComparePanel::followDiff);
    offerPages();
  }

 private:
  enum class Against : uint8_t { Backend, Profile, Model };
  /// The first three have tabs.
  enum Page : uint8_t { kStructure, kValues, kTimes, kBaseline };

  Against against() const { return static_cast<Against>(against_->currentIndex()); }
  int page() const { return against() == Against::Profile ? kBaseline : tabs_->currentIndex(); }
  bool isBusy() const { return runs_.task() != CompareController::Task::None || diffs_.isBusy(); }
  const Graph* graph() const { return workspace_.document() ? workspace_.document()->graph.get() : nullptr; }

  QLayout* makeControls() {
    against_->setObjectName("against");
    against_->setAccessibleName("What to compare against");
    against_->addItems({"a backend", "a saved profile", "another model"});
    tabs_->setObjectName("compared");
    tabs_->setAccessibleName("What to compare");
    for (const char* title : {"Structure and weights", "Values", "Times"}) tabs_->addTab(title);
    first_->setBackend(QString::fromStdString(backendNames().back()));
    second_->setBackend(QString::fromStdString(backendNames().front()));
    model_->setObjectName("secondModel");
    start_->setObjectName("compare");
    auto* row = new QHBoxLayout;
    row->setContentsMargins(12, 0, 12, 0);
    row->addWidget(plainLabel("Against", "muted"));
    for (QWidget* control :
         std::array<QWidget*, 9>{against_, baseline_, model_, on_, first_, and_, second_, more_, start_})
      row->addWidget(control);
    row->addSpacing(24);
    row->addWidget(tabs_);
    row->addStretch();
    return row;
  }

  void offerPages() {
    const bool isModel = against() == Against::Model;
    tabs_->setTabVisible(kStructure, isModel);
    tabs_->setTabVisible(kTimes, !isModel);
    tabs_->setCurrentIndex(isModel ? kStructure : kValues);
    refresh();
  }

  void refresh() {
    pages_->setCurrentIndex(page());
    on_->setVisible(page() == kValues && against() == Against::Model);
    for (QWidget* control : std::array<QWidget*, 3>{first_, and_, second_})
      control->setVisible(page() == kValues || page() == kTimes);
    more_->setVisible(page() == kTimes);
    baseline_->setVisible(page() == kBaseline);
    tabs_->setVisible(page() != kBaseline);
    model_->setVisible(against() == Against::Model);
    model_->setEnabled(workspace_.showsFile());
    model_->setToolTip(model_->isEnabled() ? plainTooltip(otherModel_) : "Open a model first");
    const QString name = fontMetrics().elidedText(QFileInfo(otherModel_).fileName(), Qt::ElideMiddle, 200);
    model_->setText(otherModel_.isEmpty() ? "Choose…" : QString(name).replace('&', "&&"));
    const bool lacksModel = against() == Against::Model && otherModel_.isEmpty();
    start_->setVisible(page() != kBaseline || isBusy());
    start_->setEnabled(isBusy() || !lacksModel);
    start_->setToolTip(start_->isEnabled() ? "" : "Choose the other model first");
    start_->setText(isBusy() ? "Cancel" : "Compare");
    progress_->setVisible(isBusy());
  }

  /// The other model is the one that is not on show.
  void followDiff() {
    const DiffController::Result& result = diffs_.result();
    if (result.diff) otherModel_ = QString::fromStdString((diffs_.showsSecond() ? result.first : result.second)->path);
    if (!workspace_.showsFile()) otherModel_.clear();
    refresh();
  }

  void chooseModel() {
    const std::string filter = "Models (*" + joined(modelExtensions(), " *") + " *.zip *.tar *.tgz *.gz *.task)";
    askWhatToOpen(*window(), "Compare with another model", QString::fromStdString(filter), [this](const QString& path) {
      tabs_->setCurrentIndex(kStructure);
      diffs_.diffWith(path);
    });
  }

  void start(int wanted) {
    if (wanted == kStructure) return diffs_.diffWith(otherModel_);
    if (wanted == kValues)
      return runs_.compare(first_->backend(), second_->backend(),
                           against() == Against::Model ? otherModel_ : QString());
    std::vector<std::string> backends{first_->backend(), second_->backend()};
    std::ranges::copy_if(more_->chosen(), std::back_inserter(backends), [this](const std::string& backend) {
      return backend != first_->backend() && backend != second_->backend();
    });
    runs_.profile(backends);
  }

  /// Once one page has its result, a look at the other is enough to ask for that.
  void completeResult(int wanted) {
    if (isBusy() || against() != Against::Backend) return;
    const bool hasValues = runs_.compared() != nullptr;
    const bool hasTimes = !runs_.profiles().empty();
    if (hasValues != hasTimes && wanted == (hasValues ? kTimes : kValues)) start(wanted);
  }

  void cancel() {
    runs_.cancel();
    if (diffs_.isBusy()) diffs_.close();
  }

  Workspace& workspace_;
  CompareController& runs_;
  DiffController& diffs_;
  QString otherModel_;
  QComboBox* against_ = new QComboBox;
  QPushButton* model_ = new QPushButton;
  QLabel* on_ = plainLabel("on", "muted");
  BackendBox* first_ = new BackendBox("First backend", [this] { return graph(); });
  QLabel* and_ = plainLabel("and", "muted");
  BackendBox* second_ =
      new BackendBox("Second backend", [this] { return against() == Against::Model ? nullptr : graph(); });
  BackendsButton* more_;
  QWidget* baseline_;
  QPushButton* start_ = new QPushButton;
  QTabBar* tabs_ = new QTabBar;
  QProgressBar* progress_ = new QProgressBar;
  QStackedWidget* pages_ = new QStackedWidget;
};

}  // namespace

void addComparing(const Shell& shell, CompareController& controller) {
  auto* diffs = new DiffController(shell.workspace, shell.window);
  auto* panel = new ComparePanel(shell.workspace, controller, *diffs, *shell.window.findChild<ProfileController*>());
  const Shell::Show show = shell.addPanel("Compare", panel);
  shell.runMenu.addSeparator();
  shell.runMenu.addAction("Compare…", panel, show)
      ->setShortcuts({QKeySequence("Ctrl+D"), QKeySequence("Ctrl+Shift+D")});
}

}  // namespace opscope

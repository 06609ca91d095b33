#include "widgets/runtimes/backend_box.hpp"

#include <QAbstractItemView>
#include <QDialog>
#include <QStandardItemModel>

#include "core/workbench/engine/converting.hpp"
#include "core/workbench/engine/engine.hpp"
#include "widgets/live/live_controller.hpp"
#include "widgets/runtimes/setup_dialogs.hpp"
#include "widgets/state/settings.hpp"
#include "widgets/state/text.hpp"
#include "widgets/theme/theme.hpp"

namespace opscope {
namespace {

constexpr auto kProjects = "tfjs/projects";
constexpr int kMostProjects = 6;

QString familyOf(const QString& name) { return displayText(RuntimeSpec::split(name.toStdString()).family); }

const Graph* graphOf(const Workspace& workspace) {
  return workspace.document() ? workspace.document()->graph.get() : nullptr;
}

class BackendMenu : public BackendBox {
 public:
  BackendMenu(Workspace& workspace, LiveController& live)
      : BackendBox("Backend", [&workspace] { return graphOf(workspace); }), workspace_(workspace), live_(live) {
    connect(&live, &LiveController::stateChanged, this, &BackendMenu::followSettings);
  }

 private:
  enum Command : uint8_t { kNone, kInstall, kProject };
  static constexpr auto kConverted = "converted";
  static constexpr int kCommandRole = Qt::UserRole + 1;

  void followSettings() { setBackend(QString::fromStdString(live_.settings().run.backend)); }

  /// Those of the ticked targets.
  QStringList wantedReleases() const override {
    QStringList names;
    for (const BadgeColumn& column : workspace_.columns()) {
      const std::optional<ChosenRuntime> chosen = findRuntime(column.name);
      if (chosen && chosen->spec.release) names << QString::fromStdString(column.name);
    }
    return names;
  }

  bool hasOffer(const BackendEntry& entry) const override {
    const bool isProject = entry.name.contains('/');
    return entry.obstacle && entry.obstacle->kind == Obstacle::Kind::NotInstalled && !isProject;
  }

  /// A bare name takes the release of a ticked target of the same product.
  QString atTargetsRelease(const QString& name) const {
    ChosenRuntime chosen = findRuntime(name.toStdString()).value();
    for (const QString& wanted : wantedReleases()) {
      const ChosenRuntime other = findRuntime(wanted.toStdString()).value();
      if (!chosen.spec.release && other.runtime->product() == chosen.runtime->product())
        chosen.spec.release = other.spec.release;
    }
    return QString::fromStdString(chosen.spec.text());
  }

  void addEntries(const std::vector<BackendEntry>& entries) override {
    addItem("auto", "auto");
    BackendBox::addEntries(entries);
    insertSeparator(count());
    addCommand("Install a runtime…", kInstall);
    addCommand("Use a project's node_modules…", kProject);
  }

  void addCommand(const QString& text, Command command) {
    addItem(text);
    setItemData(count() - 1, int{command}, kCommandRole);
  }

  void activate(int index) override {
    const QString name = itemData(index).toString();
    const bool isMissing = !name.isEmpty() && hasOffer({name, whyUnavailable(name.toStdString())});
    const int command = isMissing ? kInstall : itemData(index, kCommandRole).toInt();
    if (command == kNone) return use(name);
    followSettings();
    QDialog*& dialog = command == kInstall ? install_ : project_;
    const auto make = command == kInstall ? makeInstallDialog : makeProjectDialog;
    if (!dialog) dialog = make(window(), [this](const QString& ready) { use(ready); });
    if (isMissing) proposeInstall(*dialog, atTargetsRelease(name));
    dialog->show();
    dialog->raise();
  }

  void use(const QString& name) {
    remember("run/backend", name);
    const std::string chosen = name.toStdString();
    live_.change([&](LiveSettings& settings) { settings.run.backend = chosen; });
    const Graph* graph = graphOf(workspace_);
    if (graph == nullptr || !runsConverted(chosen, *graph)) return workspace_.withdraw(kConverted);
    workspace_.post({kConverted, backendLabel(name) + " cannot load this " + displayText(graph->dialect->name()) +
                                     " model, so it runs after a conversion in memory."});
  }

  Workspace& workspace_;
  LiveController& live_;
  // They are kept once closed, so that closing one need not wait for its process to end.
  QDialog* install_ = nullptr;
  QDialog* project_ = nullptr;
};

}  // namespace

std::vector<BackendEntry> backendEntries(const Graph* graph, const QStringList& wanted) {
  QStringList all;
  for (const std::vector<std::string>& group : installedRuntimes()) {
    for (const std::string& name : group) all << QString::fromStdString(name);
  }
  all << wanted << remembered<QStringList>(kProjects);
  all.removeDuplicates();
  std::vector<BackendEntry> entries;
  for (const std::string& name : backendNames()) entries.push_back({QString::fromStdString(name)});
  for (const std::string& family : namesOf(installableRuntimes())) {
    QStringList names = all;
    names.removeIf([&](const QString& name) { return familyOf(name).toStdString() != family; });
    if (names.isEmpty()) names << QString::fromStdString(family);
    for (const QString& name : names) entries.push_back({name, whyUnavailable(name.toStdString(), graph)});
  }
  return entries;
}

QString backendLabel(const QString& name) {
  if (!name.contains('/')) return name;
  QStringList folders = name.split('/', Qt::SkipEmptyParts);
  folders.removeAll("node_modules");
  return familyOf(name) + " in " + folders.value(folders.size() - 1);
}

void rememberProject(const QString& name) {
  auto names = remembered<QStringList>(kProjects);
  names.removeAll(name);
  names.prepend(name);
  remember(kProjects, names.mid(0, kMostProjects));
}

BackendBox::BackendBox(const QString& name, std::function<const Graph*()> graph) : graph_(std::move(graph)) {
  setObjectName(name.toLower());
  setAccessibleName(name);
  setMaxVisibleItems(32);
  connect(this, &QComboBox::activated, this, [this](int index) { activate(index); });
}

void BackendBox::setBackend(const QString& name) {
  backend_ = name;
  clear();
  addEntries(backendEntries(graph_(), wantedReleases()));
  if (findData(backend_) < 0) insertItem(0, backendLabel(backend_), backend_);
  setCurrentIndex(findData(backend_));
  setFixedWidth(std::clamp(fontMetrics().horizontalAdvance(backendLabel(backend_)) + 44, 80, 190));
  view()->setMinimumWidth(view()->sizeHintForColumn(0) + 24);
}

void BackendBox::showPopup() {
  setBackend(backend_);
  QComboBox::showPopup();
}

void BackendBox::addEntries(const std::vector<BackendEntry>& entries) {
  for (const auto& [name, obstacle] : entries) {
    addItem(backendLabel(name), name);
    QStandardItem* item = static_cast<QStandardItemModel*>(model())->item(count() - 1);
    item->setToolTip(plainTooltip(obstacle ? QString::fromStdString(obstacle->reason) : name));
    if (!obstacle) continue;
    if (name != backend_) item->setText(QString("%1  (%2)").arg(item->text(), displayText(obstacle->brief)));
    if (hasOffer({name, obstacle})) {
      item->setToolTip(plainTooltip("Choose it to install " + name + '.'));
    } else {
      item->setForeground(theme().muted);
      item->setEnabled(false);
    }
  }
}

QComboBox* makeBackendMenu(Workspace& workspace, LiveController& live) { return new BackendMenu(workspace, live); }

}  // namespace opscope

#include "widgets/targets/target_controller.hpp"

#include "core/catalog/catalog.hpp"
#include "core/framework/dialect.hpp"
#include "core/tensor/error.hpp"
#include "core/workbench/checking/after_conversion.hpp"
#include "core/workbench/checking/usual_targets.hpp"
#include "core/workbench/pipelines/pipeline.hpp"
#include "core/workbench/trying/seen_report.hpp"
#include "widgets/live/live_controller.hpp"
#include "widgets/state/settings.hpp"
#include "widgets/state/text.hpp"
#include "widgets/targets/target_badges.hpp"

namespace opscope {
namespace {

constexpr auto kTopic = "targets";
constexpr auto kChosen = "targets/chosen";
constexpr auto kByFormat = "targets/byFormat";

QString pointerTopic(const std::string& pipeline) { return "pipeline " + displayText(pipeline); }

/// The inputs' shapes as the document has them, which the user may have given.
std::vector<Feed> feedsOf(const Document& document) {
  std::vector<Feed> feeds;
  for (const Endpoint& input : document.graph->inputs) {
    const std::vector<Fact>& facts = document.nodes[input.tensor.node].outputs;
    if (input.tensor.port >= std::ssize(facts)) continue;
    const Fact& fact = facts[input.tensor.port];
    if (fact.shape) feeds.push_back({input.tensor, fact.dtype, *fact.shape});
  }
  return feeds;
}

bool hasSameSubject(const Document* a, const Document* b) {
  return a && b && a->graph == b->graph && std::ranges::equal(feedsOf(*a), feedsOf(*b), {}, &Feed::shape, &Feed::shape);
}

/// A pipeline is also held against the runtimes of the libraries that run such pipelines, after a conversion if need
/// be.
std::vector<NamedTarget> firstTargets(const Document& document) {
  std::vector<NamedTarget> targets = usualTargets(document);
  if (document.sections.empty()) return targets;
  for (const std::string& name : libraryDialect().usualTargets()) {
    NamedTarget target = findTarget(targetFamilies(), name);
    if (std::ranges::count(targets, target.name, &NamedTarget::name) == 0) targets.push_back(std::move(target));
  }
  return targets;
}

}  // namespace

QString lastingName(const NamedTarget& target) {
  const std::vector<Release> releases = target.family->releases();
  return displayText(releases.empty() || releases.back() == target.release ? target.family->name() : target.name);
}

TargetController::TargetController(Workspace& workspace, LiveController& live) : workspace_(workspace), live_(live) {
  connect(&workspace, &Workspace::documentChanged, this, &TargetController::followDocument);
  if (remembered(kByFormat, true)) return;
  try {
    choose(remembered<QStringList>(kChosen));
  } catch (const std::exception& error) {
    const Notice notice{kTopic, "The targets of last time are set aside: " + displayText(error.what()), true};
    // Later, when there is a bar to show it.
    QMetaObject::invokeMethod(
        this, [this, notice] { workspace_.post(notice); }, Qt::QueuedConnection);
  }
}

void TargetController::choose(const QStringList& names) {
  std::vector<NamedTarget> targets;
  for (const QString& name : names) {
    NamedTarget target = findTarget(targetFamilies(), name.toStdString());
    if (std::ranges::count(targets, target.name, &NamedTarget::name) == 0) targets.push_back(std::move(target));
  }
  chosen_ = std::move(targets);
  check();
}

void TargetController::use(const std::string& name, const std::string& old) {
  const NamedTarget wanted = findTarget(targetFamilies(), name);
  QStringList names;
  for (const Check& check : checks_) names << displayText(check.target.name);
  const auto isOld = [&](const Check& check) { return check.target.name == old || check.target.family->name() == old; };
  auto place = std::ranges::find_if(checks_, isOld);
  if (place == checks_.end() && !names.contains(displayText(wanted.name)))
    place = std::ranges::find(checks_, wanted.family, [](const Check& check) { return check.target.family; });
  if (place == checks_.end()) {
    names << displayText(wanted.name);
  } else {
    names[place - checks_.begin()] = displayText(wanted.name);
  }
  choose(names);
  emit targetUsed(wanted.name);
}

std::optional<NamedTarget> TargetController::targetFor(const std::string& name) const {
  for (const Check& check : checks_) {
    if (name.empty() || name == check.target.name || name == check.target.family->name()) return check.target;
  }
  return name.empty() ? std::nullopt : std::optional(findTarget(targetFamilies(), name));
}

void TargetController::chooseByFormat() {
  chosen_.reset();
  check();
}

void TargetController::rememberChoice() const {
  QStringList names;
  for (const Check& check : checks_) names << lastingName(check.target);
  remember(kByFormat, choosesByFormat());
  remember(kChosen, names);
}

void TargetController::setTryout(const std::string& target, const std::shared_ptr<const Tryout>& tryout) {
  tryouts_[target] = tryout;
  check();
}

void TargetController::forgetTryouts() {
  if (!std::exchange(tryouts_, {}).empty()) check();
}

void TargetController::showPipeline(const std::string& name) {
  live_.change([&](LiveSettings& settings) {
    settings.pipeline = name;
    settings.source = {.source = "demo"};
  });
  live_.resume();
}

void TargetController::followDocument() {
  const auto before = std::exchange(document_, workspace_.document());
  if (hasSameSubject(before.get(), document_.get())) return;
  analysis_.cancel();
  if (!hasSameNodes(before.get(), document_.get())) {
    status_ = "Checking…";
    setSubject(nullptr);
  }
  if (document_) analyse([document = document_] { return subjectOfDocument(*document, feedsOf(*document)); });
}

void TargetController::analyse(const std::function<CheckSubject()>& make) {
  analysis_.start(
      [this, make](const std::stop_token&) {
        return [this, subject = std::make_shared<const CheckSubject>(make())] { setSubject(subject); };
      },
      [this](const QString& message) {
        status_ = "This model cannot be checked: " + message;
        setSubject(nullptr);
      });
}

void TargetController::setSubject(const std::shared_ptr<const CheckSubject>& subject) {
  const auto before = std::exchange(subject_, subject);
  tryouts_.clear();
  conversions_.clear();
  if (before) {
    for (const std::string& pipeline : before->pipelines) workspace_.withdraw(pointerTopic(pipeline));
  }
  check();
  emit subjectChanged();
  if (!subject_) return;
  pointToPipelines();
  const auto fails = [](const Check& check) { return check.report->verdict == Verdict::Fails; };
  if (!before && workspace_.showsFile() && std::ranges::any_of(checks_, fails)) emit faultsFound();
}

void TargetController::pointToPipelines() {
  for (const std::string& name : subject_->pipelines) {
    Notice notice{pointerTopic(name),
                  displayText(name) + " runs a model like this one, and calls more kernels around it."};
    notice.actions.push_back({"Check its calls too", [this, name] { addCallsOf(name); }});
    if (loadLibraryUse(name).hasTracker)
      notice.actions.push_back({"Open the pipeline", [this, name] { showPipeline(name); }});
    workspace_.post(notice);
  }
}

void TargetController::addCallsOf(const std::string& pipeline) {
  analyse([subject = subject_, pipeline] {
    CheckSubject whole = *subject;
    std::erase(whole.pipelines, pipeline);
    for (const LibraryUse::Calls& calls : loadLibraryUse(pipeline).calls) {
      for (const std::string& kernel : calls.kernels) whole.calls.push_back({kernel, calls.when});
    }
    return whole;
  });
  emit findingsWanted();
}

void TargetController::check() {
  std::vector<Check> checks;
  std::vector<BadgeColumn> columns;
  std::vector<NamedTarget> unconverted;
  const std::vector<NamedTarget> usual = document_ && !chosen_ ? firstTargets(*document_) : std::vector<NamedTarget>();
  for (const NamedTarget& target : chosen_ ? *chosen_ : usual) {
    Check& check = checks.emplace_back(Check{target});
    if (const auto tried = tryouts_.find(target.name); tried != tryouts_.end()) check.tryout = tried->second;
    if (subject_) {
      TargetReport report = checkAgainst(*subject_, target);
      if (check.tryout) report = withTryout(std::move(report), *check.tryout);
      check.report = std::make_shared<const TargetReport>(std::move(report));
    }
    if (!subject_ || !failsBeforeConversion(*subject_, target, *check.report)) {
      columns.push_back(targetColumn(target, check.report, document_.get()));
      continue;
    }
    check.afterConversion = conversions_[target.name];
    if (!check.afterConversion) unconverted.push_back(target);
    columns.push_back(convertedColumn(target, check.report, check.afterConversion, document_.get()));
  }
  checks_ = std::move(checks);
  workspace_.setTargetColumns(columns);
  emit checksChanged();
  findOutlooks();
  checkConversions(std::move(unconverted));
}

void TargetController::checkConversions(std::vector<NamedTarget> targets) {
  if (targets.empty()) return converting_.cancel();
  converting_.start(
      [this, subject = subject_, targets = std::move(targets)](const std::stop_token& stop) {
        decltype(conversions_) reports;
        for (const NamedTarget& target : targets)
          reports[target.name] = std::make_shared<const TargetReport>(checkAfterConversion(*subject, target, {}, stop));
        return [this, reports] {
          for (const auto& [name, report] : reports) conversions_[name] = report;
          check();
        };
      },
      [this](const QString& message) {
        workspace_.post({kTopic, "The converted model cannot be checked: " + message, true});
      });
}

void TargetController::findOutlooks() {
  if (!subject_ || checks_.empty()) return outlooks_.cancel();
  outlooks_.start(
      [this, subject = subject_, asked = checks_](const std::stop_token& stop) {
        std::vector<Check> checks = asked;
        for (Check& check : checks) {
          Outlook& outlook = check.outlook.emplace(outlookOf(*subject, check.target, stop));
          for (const Check& other : asked) {
            if (other.tryout) correctOutlook(outlook, check.target, other.target, *other.tryout);
          }
        }
        return [this, checks] {
          for (size_t i = 0; i < checks.size(); ++i) checks_[i].outlook = checks[i].outlook;
          emit outlooksChanged();
        };
      },
      [this](const QString& message) {
        workspace_.post({kTopic, "Other releases cannot be checked: " + message, true});
      });
}

}  // namespace opscope

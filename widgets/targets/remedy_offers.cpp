#include "widgets/targets/remedy_offers.hpp"

#include "core/workbench/repair/edit.hpp"
#include "widgets/menus/model_opener.hpp"
#include "widgets/model/model_controller.hpp"
#include "widgets/repair/repair_controller.hpp"
#include "widgets/state/text.hpp"
#include "widgets/targets/target_badges.hpp"
#include "widgets/targets/target_controller.hpp"
#include "widgets/targets/tryout_controller.hpp"
#include "widgets/theme/theme.hpp"

namespace opscope {
namespace {

using Kind = Remedy::Kind;

ButtonPlan refused(const QString& label, const QString& whyNot) { return {label, whyNot}; }

/// The offer, disabled where the document cannot be rewritten now, or not for that target.
ButtonPlan asEdit(const ShipParts& ship, ButtonPlan offer, const std::optional<NamedTarget>& target = {}) {
  if (ship.repairs.isBusy()) return refused(offer.label, "Another edit is under way.");
  if (ship.repairs.showsBefore()) return refused(offer.label, "This is the graph before the last edit. Choose After.");
  if (!ship.workspace.showsFile()) return offer;
  const std::string refusal = refusalOf(*ship.workspace.document()->graph, {.target = target});
  return refusal.empty() ? std::move(offer) : refused(offer.label, displayText(refusal));
}

bool hasFaultAt(const CheckSubject& subject, const NamedTarget& target, const std::vector<NodeId>& nodes) {
  const TargetReport report = checkAgainst(subject, target);
  return std::ranges::any_of(nodes,
                             [&](NodeId id) { return verdictOf(report.answers.at(id).findings) >= Verdict::Suspect; });
}

/// An error seldom names its build, so this is the first that has a fault at the nodes: the likely one, one of those
/// that are chosen, or any that takes the same models.
NamedTarget targetWithFaultAt(const TargetController& targets, const NamedTarget& likely,
                              const std::vector<NodeId>& nodes) {
  if (!targets.subject() || nodes.empty()) return likely;
  std::vector<NamedTarget> candidates{likely};
  for (const TargetController::Check& check : targets.checks()) candidates.push_back(check.target);
  for (const auto& family : targetFamilies()) candidates.push_back(findTarget({family}, family->name()));
  const auto found = std::ranges::find_if(candidates, [&](const NamedTarget& candidate) {
    return candidate.family->dialect() == likely.family->dialect() && hasFaultAt(*targets.subject(), candidate, nodes);
  });
  return found == candidates.end() ? likely : *found;
}

/// Turns one remedy into what its button does.
class Offering {
 public:
  Offering(const ShipParts& ship, const Remedy& remedy, const RemedyScope& scope)
      : ship_(ship),
        remedy_(remedy),
        scope_(scope),
        target_(ship.targets.targetFor(remedy.target.empty() ? scope.target : remedy.target)) {}

  /// Nothing where only the user can act.
  std::optional<ButtonPlan> offer() const {
    const bool isUpgradable = target_ && !scope_.target.empty() && !target_->family->releases().empty();
    switch (remedy_.kind) {
      case Kind::Advice: return std::nullopt;
      case Kind::Upgrade: return isUpgradable ? std::optional(upgrade()) : std::nullopt;
      case Kind::UseRuntime: return runtimeOffer(ship_, remedy_.runtimes, scope_.target);
      case Kind::FixPipeline: return saveStandIns();
      default: return ship_.workspace.showsFile() || scope_.finding ? onTheModel() : openTheModel();
    }
  }

  const KernelStandIns& standIns() const { return *target_.value().family->standIns(); }

 private:
  const Graph& graph() const { return *ship_.workspace.document()->graph; }

  ButtonPlan upgrade() const {
    return releaseOffer(ship_, target_.value(), remedy_.release.value_or(target_.value().family->releases().back()));
  }

  ButtonPlan saveStandIns() const {
    return {"Save " + displayText(standIns().file({}).name) + "…",
            "Write the file that registers it. It has not been run with your code.",
            [ship = ship_, &standIns = standIns(), kernel = remedy_.kernel] {
              ship.repairs.saveStandIns(standIns, kernel);
            }};
  }

  ButtonPlan openTheModel() const {
    return {"Open the Model…", "Choose the model that this error is about", [ship = ship_] { ship.opener.askWhat(); }};
  }

  ButtonPlan onTheModel() const {
    switch (remedy_.kind) {
      case Kind::Cut: return cut();
      case Kind::GiveShape: return giveShape();
      case Kind::Run:
        return {"Run It", "Run the model on the tool bar's backend",
                [ship = ship_] { ship.model.start(ModelController::Task::Run); }};
      case Kind::Inspect:
        return {"Show the Model", "Its format, inputs and outputs", [ship = ship_] {
                  ship.workspace.select(kNoNode);
                  emit ship.targets.summaryWanted();
                }};
      default: return onTheTarget();
    }
  }

  ButtonPlan onTheTarget() const {
    const QString verb = remedy_.kind == Kind::Fix ? "Fix" : remedy_.kind == Kind::Try ? "Try It" : "Check It";
    if (!target_) return refused(verb, "Choose a target under Findings first.");
    if (remedy_.kind == Kind::Try) return tryOffer(ship_, *target_);
    if (remedy_.kind == Kind::Fix)
      return asEdit(ship_, {verb, "Rewrite the nodes, and prove the result", fix(*target_)}, target_);
    return {verb, "Hold the model against " + displayText(target_->name), [ship = ship_, name = target_->name] {
              ship.targets.use(name);
              emit ship.targets.findingsWanted();
            }};
  }

  std::function<void()> fix(const NamedTarget& target) const {
    if (scope_.finding) return [ship = ship_, target, finding = *scope_.finding] { ship.repairs.fix(target, finding); };
    return [ship = ship_, target, nodes = remedy_.target.empty() ? scope_.nodes : std::vector<NodeId>()] {
      const NamedTarget failing = targetWithFaultAt(ship.targets, target, nodes);
      ship.targets.use(failing.name);
      ship.repairs.rewrite("Fix all for " + displayText(failing.name), {.target = failing});
    };
  }

  ButtonPlan cutTo(const QString& label, const QString& title, const RepairRequest& request) const {
    if (request.tensors.inputs.empty() && request.tensors.outputs.empty())
      return refused(label, "Nothing would remain.");
    return {label, title, [ship = ship_, title, request] { ship.repairs.rewrite(title, request); }};
  }

  ButtonPlan cut() const {
    if (!ship_.workspace.showsFile()) return refused("Cut", "Open the model by itself to cut it.");
    if (!remedy_.tensor.empty()) {
      const QString label = "Cut at " + displayText(remedy_.tensor);
      return asEdit(ship_,
                    cutTo(label, label, {.tensors = {.inputs = {{.name = remedy_.tensor}}}, .dropDebugOps = false}));
    }
    if (scope_.nodes.empty()) return asEdit(ship_, refused("Cut", "Select where, and cut from the Edit menu."));
    if (std::ranges::any_of(scope_.nodes, [&](NodeId id) { return graph().node(id).function != kMainGraph; }))
      return refused("Cut", "A model cannot be cut inside a function.");
    const QString op = displayText(graph().node(scope_.nodes.front()).op);
    RepairRequest after = startingAfter(graph(), scope_.nodes);
    const auto isDropped = [&](const Endpoint& output) {
      return std::ranges::count(scope_.nodes, output.tensor.node) > 0;
    };
    if (std::ranges::all_of(graph().outputs, isDropped)) after = {};
    return asEdit(ship_,
                  {"Cut",
                   "Choose which side to keep",
                   nullptr,
                   {cutTo("Keep What Comes Before", "End the model before " + op, endingBefore(graph(), scope_.nodes)),
                    cutTo("Keep What Comes After", "Start the model after " + op, after)}});
  }

  ButtonPlan giveShape() const {
    const QString label = "Give the Shape";
    for (size_t i = 0; ship_.workspace.showsFile() && i < graph().inputs.size(); ++i) {
      if (!assumedShape(declaredInput(graph(), graph().inputs[i]).shape))
        return {label, "Type the sizes in the Model panel", [ship = ship_, i] { emit ship.model.shapeWanted(i); }};
    }
    return refused(label, "The inputs' shapes are fixed.");
  }

  const ShipParts& ship_;
  const Remedy& remedy_;
  const RemedyScope& scope_;
  std::optional<NamedTarget> target_;
};

QString asideOf(const Finding& finding) {
  QStringList words{displayText(nameOf(finding.kind)).replace('-', ' ')};
  if (finding.nodes.size() > 1) words << QString("%L1 nodes").arg(finding.nodes.size());
  if (finding.evidence == Evidence::Seen) words << "seen";
  return words.join(" · ");
}

}  // namespace

void addRemedies(AdviceCard& card, const ShipParts& ship, const Remedies& remedies, const RemedyScope& scope) {
  QStringList advice;
  bool hasStandIns = false;  // one file serves every library
  for (const Remedy& remedy : remedies) {
    if (remedy.kind == Kind::FixPipeline && std::exchange(hasStandIns, true)) continue;
    const Offering offering(ship, remedy, scope);
    const QString text = displayText(remedy.plainText());
    const std::optional<ButtonPlan> offer = offering.offer();
    if (!offer) {
      advice << text;
    } else if (remedy.kind == Kind::FixPipeline) {
      card.offer(*offer, text + " Load it after the backend, and before the library:");
      card.code(loadingCode(offering.standIns()));
    } else {
      card.offer(*offer, text);
    }
  }
  for (const QString& text : std::as_const(advice)) card.advice(text);
}

void addFindingCard(CardList& cards, const ShipParts& ship, const Finding& finding, const std::string& target,
                    const QString& lead) {
  const Badge badge = badgeOf(finding);
  AdviceCard& card = cards.add(badge.glyph() + ' ' + lead + titleOf(finding), badge.color(theme()), asideOf(finding));
  const QString call = finding.when.empty() ? QString() : " The library calls it " + displayText(finding.when) + '.';
  card.paragraph(displayText(finding.reason + ' ' + finding.origin) + call);
  if (const auto& subject = ship.targets.subject()) card.nodes(ship.workspace, finding.nodes, subject->nodeNames);
  addRemedies(card, ship, finding.remedies, {target, finding.nodes, &finding});
}

ButtonPlan fixAllOffer(const ShipParts& ship, const NamedTarget& target, const std::vector<Finding>& findings) {
  if (!ship.workspace.showsFile() && target.family->standIns() == nullptr)
    return refused("Fix All", "A pipeline is repaired only for its own library's runtimes.");
  return asEdit(ship,
                {"Fix All", "Mend all the findings of this target, and prove the result",
                 [ship, target, findings] { ship.repairs.fixAll(target, findings); }},
                target);
}

ButtonPlan tryOffer(const ShipParts& ship, const NamedTarget& target) {
  if (ship.tryouts.busyWith() == target.name) return {"Cancel", "Stop trying it", [ship] { ship.tryouts.cancel(); }};
  if (!ship.tryouts.busyWith().empty()) return refused("Try It", "Another target is being tried.");
  if (const QString whyNot = ship.tryouts.whyNot(target); !whyNot.isEmpty()) return refused("Try It", whyNot);
  const bool installs = ship.tryouts.installsFirst(target);
  const QString input =
      ship.workspace.showsFile() ? "the model on the Model panel's input" : "the models on the newest frame";
  return {installs ? "Install and Try" : "Try It",
          QString("%1 %2, runs %3 there, and compares with our reference.")
              .arg(installs ? "Installs" : "Starts", displayText(target.name), input),
          [ship, target] { ship.tryouts.start(target); }};
}

ButtonPlan releaseOffer(const ShipParts& ship, const NamedTarget& target, Release release) {
  const std::string name = NamedTarget::of(target.family, release).name;
  ButtonPlan offer = runtimeOffer(ship, {name}, target.name);
  offer.label = "Switch to " + displayText(release.text());
  return offer;
}

ButtonPlan runtimeOffer(const ShipParts& ship, const std::vector<std::string>& runtimes, const std::string& old) {
  ButtonPlan menu{"Use Another", "Check against another runtime instead"};
  for (const std::string& name : runtimes) {
    menu.choices.push_back(
        {"Use " + displayText(name), "Check against " + displayText(name) + " instead", [ship, name, old] {
           ship.targets.use(name, old);
           emit ship.targets.findingsWanted();
         }});
  }
  return menu.choices.size() == 1 ? menu.choices.front() : menu;
}

const Finding* refusalIn(const TargetReport& report) {
  const auto found = std::ranges::find(report.findings, FindingKind::UnsupportedFormat, &Finding::kind);
  return found == report.findings.end() ? nullptr : &*found;
}

QString titleOf(const Finding& finding) {
  const QString op = displayText(finding.op);
  const QString kernel = displayText(finding.kernel);
  if (op.isEmpty()) return kernel.isEmpty() ? "The model" : kernel;
  return kernel.isEmpty() || kernel == op ? op : kernel + " in " + op;
}

}  // namespace opscope

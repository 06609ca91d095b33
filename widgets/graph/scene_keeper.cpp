#include "widgets/graph/scene_keeper.hpp"

#include "core/drawing/constants.hpp"
#include "core/drawing/wrapping.hpp"
#include "core/workbench/drawing/graph_drawing.hpp"
#include "widgets/state/text.hpp"

namespace opscope {
namespace {

using drawing::Answer;
using drawing::Group;

Answer answerOf(Badge::State state) {
  switch (state) {
    case Badge::State::Yes: return Answer::Yes;
    case Badge::State::No: return Answer::No;
    case Badge::State::Unknown: return Answer::Unknown;
    case Badge::State::Suspect: return Answer::Suspect;
    case Badge::State::Elsewhere: return Answer::Elsewhere;
    case Badge::State::NotNeeded: break;
  }
  return Answer::NotNeeded;
}

drawing::Column answersOf(const BadgeColumn& target, const Document& document) {
  drawing::Column column{target.name, target.label.toStdString(), true};
  column.cannotLoad = target.cannotLoad.toStdString();
  if (!column.cannotLoad.empty()) return column;
  for (NodeId id = 0; id < std::ssize(document.nodes); ++id) {
    const Badge badge = target.badge(document, id);
    column.answers.push_back(answerOf(badge.state));
    if (badge.state != Badge::State::No) continue;
    column.causes[id] = {document.graph->node(badge.source == kNoNode ? id : badge.source).op,
                         badge.reason.section('\n', 0, 0).toStdString()};
  }
  return column;
}

int targetRowsOf(const Workspace& workspace) {
  const auto hasBadges = [](const BadgeColumn& column) { return column.isTarget() && column.cannotLoad.isEmpty(); };
  return drawing::targetRowsFor(std::ranges::count_if(workspace.columns(), hasBadges));
}

std::vector<drawing::SlowStep> slowestOf(const StepTimes& times) {
  constexpr size_t kNamed = 5;
  std::vector<drawing::SlowStep> steps;
  for (const int32_t step : times.slowest(kNamed))
    steps.push_back({times.leads[step], times.nameOf(step).toStdString(), times.ms[step]});
  return steps;
}

bool isStep(const Scene& scene, int32_t group) { return scene.grouping.groups[group].kind == Group::Kind::Step; }

/// Whether the card is a folded scope or region.
bool isScope(const Scene& scene, const Card& card) {
  return card.group != drawing::kNoGroup && !isStep(scene, card.group);
}

}  // namespace

SceneKeeper::SceneKeeper(Workspace& workspace) : workspace_(workspace) {
  connect(&workspace, &Workspace::documentChanged, this, &SceneKeeper::followDocument);
  connect(&workspace, &Workspace::selectionChanged, this, &SceneKeeper::followSelection);
  connect(&workspace, &Workspace::timesChanged, this, &SceneKeeper::followTimes);
  connect(&workspace, &Workspace::looksChanged, this, &SceneKeeper::followLooks);
  connect(&workspace, &Workspace::columnsChanged, this, [this] {
    askColumns();
    if (targetRowsOf(workspace_) != targetRows_) layOut();
  });
}

void SceneKeeper::followDocument() {
  // A scene with the same nodes can stay up meanwhile, since the ids of the selection and the times still fit it.
  if (!scene_ || !hasSameNodes(scene_->document.get(), workspace_.document().get())) annotations_ = {};
  if (scene_ && !hasSameNodes(scene_->document.get(), workspace_.document().get())) {
    aspect_ = 0;
    folding_ = {};
    chosen_ = kNoNode;
    setScene(nullptr);
  }
  if (!scene_) folding_.unfoldedConstants.clear();  // they may be of a document that was never laid out
  unfoldSelectedConstant();
  followLooks();
  askColumns();
  layOut();
}

void SceneKeeper::followTimes() {
  const auto& times = workspace_.times();
  annotations_.times.clear();
  annotations_.slowestMs = 0;
  annotations_.slowest = times ? slowestOf(*times) : std::vector<drawing::SlowStep>();
  if (times && workspace_.document()) annotateTimes(annotations_, *workspace_.document(), *times->steps, times->ms);
  if (times) annotations_.slowestMs = times->slowestMs;  // which holds still
  for (size_t id = 0; id < annotations_.times.size(); ++id) annotations_.times[id].turns = times->nodes[id].turns;
  followMarks();
  if (updateLeads()) layOut();
  emit timesChanged();
}

void SceneKeeper::followMarks() {
  if (annotations_.marks.empty() && workspace_.marks().empty()) return;
  annotations_.marks.clear();
  for (const NodeMark& mark : workspace_.marks()) {
    annotations_.marks.push_back({mark.text.toStdString(), mark.severity, mark.isWrong});
  }
  emit colorsChanged();
}

void SceneKeeper::followLooks() {
  annotations_.colors = workspace_.looks().colors;
  annotations_.isDimmed = workspace_.looks().isDimmed;
  emit colorsChanged();
}

void SceneKeeper::askColumns() {
  if (!workspace_.document()) return answers_.cancel();
  answers_.start(
      [this, document = workspace_.document(), asked = workspace_.columns()](const std::stop_token& stop) {
        auto columns = std::make_shared<std::vector<drawing::Column>>(backendAnswers(*document));
        while (columns->size() < asked.size() && !stop.stop_requested()) {
          columns->push_back(answersOf(asked[columns->size()], *document));
        }
        return [this, columns] {
          annotations_.columns = std::move(*columns);
          followTimes();
          emit answersChanged();
          emit colorsChanged();
        };
      },
      [this](const QString& message) {
        workspace_.post({"layout", "The badges cannot be drawn: " + message, true});
      });
}

void SceneKeeper::layOut() {
  if (!workspace_.document()) return layout_.cancel();
  targetRows_ = targetRowsOf(workspace_);
  unwrapped_ = nullptr;
  arrange([document = workspace_.document(), rows = targetRows_, folding = folding_](const std::stop_token& stop) {
    return std::make_shared<const Scene>(
        Scene{drawing::buildScene(drawingSourceOf(document), rows, folding, stop), document});
  });
}

bool SceneKeeper::setWrapping(double aspect) {
  constexpr double kNoticeable = 0.1;
  if (std::abs(aspect - aspect_) <= kNoticeable * aspect) return false;
  aspect_ = aspect;
  unwrapped_ ? arrange([scene = unwrapped_](const std::stop_token&) { return scene; }) : layOut();
  return true;
}

void SceneKeeper::arrange(const std::function<std::shared_ptr<const Scene>(const std::stop_token&)>& build) {
  layout_.start(
      [this, build, aspect = aspect_](const std::stop_token& stop) {
        const std::shared_ptr<const Scene> plain = build(stop);
        const auto shown =
            aspect > 0 ? std::make_shared<const Scene>(Scene{drawing::wrapScene(*plain, aspect), plain->document})
                       : plain;
        return [this, plain, shown] {
          unwrapped_ = plain;
          setScene(shown);
        };
      },
      [this](const QString& message) {
        workspace_.post({"layout", "The graph cannot be drawn: " + message, true});
      });
}

void SceneKeeper::setScene(std::shared_ptr<const Scene> scene) {
  const std::shared_ptr<const Scene> before = std::exchange(scene_, std::move(scene));
  emit sceneReplaced(scene_ ? before.get() : nullptr);
  if (!scene_) return;
  // A group that has been opened hands the selection on to its first card, and what has been folded to its new card.
  if (chosen_ != kNoNode) return choose(scene_->cardFor(chosen_));
  if (unfoldAroundSelection()) layOut();
}

const Card* SceneKeeper::selectedCard() const {
  if (!scene_) return nullptr;
  if (chosen_ != kNoNode) return scene_->cardFor(chosen_);
  const Card* card = scene_->cardFor(workspace_.selection());
  return card && card->node == workspace_.selection() && !isScope(*scene_, *card) ? card : nullptr;
}

void SceneKeeper::choose(const Card* card) {
  const NodeId node = card ? card->node : kNoNode;
  const bool isNoNode = card && isScope(*scene_, *card);
  workspace_.select(isNoNode ? kNoNode : node);
  chosen_ = isNoNode ? node : kNoNode;
  emit selectionMoved();
}

void SceneKeeper::followSelection() {
  chosen_ = kNoNode;
  const bool wasInReader = unfoldSelectedConstant();
  if (unfoldAroundSelection() || wasInReader) layOut();
  emit selectionMoved();
}

bool SceneKeeper::unfoldSelectedConstant() {
  const NodeId node = workspace_.selection();
  const std::shared_ptr<const Document>& document = workspace_.document();
  if (node == kNoNode || !isKnownAtLoad(*document, node) || folding_.unfoldedConstants.contains(node)) return false;
  if (const Card* card = selectedCard(); card && !card->isUnfolded && scene_->document == document) return false;
  for (const NodeId id : drawing::wayToReader(drawingSourceOf(document), node)) folding_.unfoldedConstants.insert(id);
  return true;
}

bool SceneKeeper::unfoldAroundSelection() {
  if (!scene_ || !scene_->cardFor(workspace_.selection())) return false;
  const NodeId node = scene_->hostOf[workspace_.selection()];
  bool wasHidden = false;
  for (const int32_t index : scene_->grouping.around(node)) {
    const Group& group = scene_->grouping.groups[index];
    // A step's card already shows its first node.
    const bool leadsIt = isStep(*scene_, index) && node < std::ssize(folding_.leads) && folding_.leads[node] == node;
    if (leadsIt || !folding_.isFolded(group)) continue;
    folding_.setFolded(group, false);
    wasHidden = true;
  }
  return wasHidden;
}

/// The selected node may lose its card. The selection then passes to the card that takes it in.
void SceneKeeper::layOutFolded() {
  if (chosen_ == kNoNode && scene_) chosen_ = workspace_.selection();
  layOut();
}

void SceneKeeper::foldSelection() {
  const Card* card = selectedCard();
  if (!card || !scene_->canFold(*card)) return;
  if (card->showsConstants || card->isUnfolded) {
    for (const NodeId id : drawing::constantsBehind(scene_->source, card->node)) folding_.unfoldedConstants.erase(id);
    if (!card->showsConstants) folding_.unfoldedConstants.erase(card->node);
  } else {
    folding_.setFolded(*scene_->groupAround(*card), true);
  }
  layOutFolded();
}

void SceneKeeper::unfoldSelection() {
  const Card* card = selectedCard();
  if (!card || !card->canUnfold()) return;
  if (card->hidesConstants) {
    for (const NodeId id : drawing::constantsToUnfold(scene_->source, card->node))
      folding_.unfoldedConstants.insert(id);
  } else {
    folding_.setFolded(scene_->grouping.groups[card->group], false);
  }
  layOut();
}

void SceneKeeper::foldAll(Group::Kind kind) {
  if (!scene_) return;
  for (const Group& group : scene_->grouping.groups) {
    if (group.kind == kind) folding_.setFolded(group, true);
  }
  layOutFolded();
}

void SceneKeeper::unfoldAll() {
  folding_.unfoldedConstants = std::exchange(folding_, {}).unfoldedConstants;
  foldsSteps_ = false;
  layOut();
}

void SceneKeeper::unfoldComputedConstants() {
  if (!scene_) return;
  for (const NodeId id : drawing::computedConstants(scene_->source)) folding_.unfoldedConstants.insert(id);
  layOut();
}

void SceneKeeper::foldConstants() {
  folding_.unfoldedConstants.clear();
  layOutFolded();
}

void SceneKeeper::setFoldsSteps(bool folds) {
  foldsSteps_ = folds;
  if (scene_ && !folds) {
    for (const Group& group : scene_->grouping.groups) {
      if (group.kind == Group::Kind::Step) folding_.setFolded(group, true);  // as they start, for the next time
    }
  }
  if (updateLeads()) layOutFolded();
}

/// Between two plans there are no times. The steps then stay as they were, so that the graph does not jump twice.
bool SceneKeeper::updateLeads() {
  if (foldsSteps_ && annotations_.times.empty()) return false;
  std::vector<NodeId> leads(foldsSteps_ ? annotations_.times.size() : 0);
  for (size_t id = 0; id < leads.size(); ++id) leads[id] = annotations_.times[id].lead;
  return std::exchange(folding_.leads, leads) != leads;
}

}  // namespace opscope

#include "widgets/explore/spotlight.hpp"

#include "core/workbench/explore/tracing.hpp"
#include "widgets/explore/snapshot.hpp"
#include "widgets/graph/search_box.hpp"
#include "widgets/state/text.hpp"
#include "widgets/theme/theme.hpp"

namespace opscope {

struct Spotlight::Light {
  std::vector<bool> isDimmed;
  std::array<int, 2> traced{-1, -1};  ///< by Stream, without constants; -1 where it is not traced

  void trace(const Document& document, NodeId start, Stream stream) {
    isDimmed.resize(document.nodes.size(), true);
    const std::vector<bool> isReached = traceFrom(*document.graph, start, stream);
    int count = 0;
    for (NodeId id = 0; id < std::ssize(isReached); ++id) {
      if (!isReached[id]) continue;
      isDimmed[id] = false;
      if (id != start && !isKnownAtLoad(document, id)) ++count;
    }
    traced[static_cast<size_t>(stream)] = count;
  }

  void narrowTo(const Document& document, const std::vector<NodeId>& matches) {
    std::vector<bool> isMatch(document.nodes.size());
    for (const NodeId id : matches) isMatch[id] = true;
    isMatch = withReadersOfConstants(document, std::move(isMatch));
    isDimmed.resize(isMatch.size(), false);
    for (size_t id = 0; id < isMatch.size(); ++id) isDimmed[id] = isDimmed[id] || !isMatch[id];
  }
};

Spotlight::Spotlight(Workspace& workspace, const SearchBox& search, QObject* parent)
    : QObject(parent),
      workspace_(workspace),
      search_(search),
      upstream_(namedIcon("upstream"), "Trace &Upstream", this),
      downstream_(namedIcon("downstream"), "Trace &Downstream", this) {
  upstream_.setShortcut(QKeySequence("Alt+Up"));
  upstream_.setToolTip("Trace what feeds the selected node (Alt+Up)");
  downstream_.setShortcut(QKeySequence("Alt+Down"));
  downstream_.setToolTip("Trace what the selected node feeds (Alt+Down)");
  for (QAction* action : {&upstream_, &downstream_}) {
    action->setCheckable(true);
    action->setIconVisibleInMenu(false);  // it would hide the tick
    connect(action, &QAction::toggled, this, &Spotlight::refresh);
  }
  connect(&search, &SearchBox::matchesChanged, this, &Spotlight::refresh);
  connect(&workspace, &Workspace::documentChanged, this, &Spotlight::refresh);
  connect(&workspace, &Workspace::selectionChanged, this, [this] {
    if (upstream_.isChecked() || downstream_.isChecked()) refresh();
  });
  show({});
}

void Spotlight::refresh() {
  job_.cancel();
  const NodeId start = workspace_.selection();
  const bool up = upstream_.isChecked() && start != kNoNode;
  const bool down = downstream_.isChecked() && start != kNoNode;
  if (!workspace_.document() || (!up && !down && search_.matches().empty())) return show({});
  job_.start(
      [=, this, document = workspace_.document(), matches = search_.matches()](const std::stop_token&) {
        Light light;
        if (up) light.trace(*document, start, Stream::Up);
        if (down) light.trace(*document, start, Stream::Down);
        if (!matches.empty()) light.narrowTo(*document, matches);
        return [this, light] { show(light); };
      },
      [this](const QString& message) {
        workspace_.post({"trace", "The trace failed: " + message, true});
      });
}

void Spotlight::show(const Light& light) {
  const auto label = [](QAction& action, int count, const char* idle) {
    action.setIconText(count >= 0           ? QString("%L1 %2").arg(count).arg(idle)
                       : action.isChecked() ? "select a node"
                                            : idle);
  };
  label(upstream_, light.traced[0], "up");
  label(downstream_, light.traced[1], "down");
  if (light.isDimmed == workspace_.looks().isDimmed) return;
  NodeLooks looks = workspace_.looks();
  looks.isDimmed = light.isDimmed;
  workspace_.setLooks(std::move(looks));
}

}  // namespace opscope

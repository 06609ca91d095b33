#pragma once

#include <unordered_set>

#include "core/convert/op_view.hpp"
#include "core/convert/origins.hpp"
#include "core/convert/source.hpp"
#include "core/graph/node_names.hpp"
#include "core/lower/lower.hpp"
#include "core/passes/links.hpp"

namespace opscope::convert {

/// What follows a layer and can go into the same node.
struct Ending {
  std::optional<ValueId> bias;     ///< a constant vector, with an element for each channel
  const Op* activation = nullptr;  ///< the layer's result is its first input, and its others are constant
  ValueId result = -1;             ///< the value that the node gives
};

/// A graph while a translator writes it. It names the nodes after their sources, and collects the refusals.
class Draft {
 public:
  explicit Draft(const Source& source);

  Graph graph;
  std::vector<std::string> notes;  ///< for people, such as how the result is loaded

  const Source& source() const { return source_; }

  /// Calls `write` for each op in turn, but for those that `absorb` has taken. An Error that it throws refuses the
  /// op's nodes, and what depends on them is passed over. `write` may call this for a loop's or a branch's program.
  void forEachOp(const Program& program, const std::function<void(const OpView&)>& write);
  /// The nodes that follow are for this input or output.
  void startPort(const Port& port);
  /// Whether an op was refused. The graph is then thrown away, and some values have no nodes.
  bool hasRefusals() const { return !refusals_.empty(); }

  /// Adds a node, and notes its sources. One without a name is named after them: the first as they are, and the rest
  /// with their op after a slash. A name that is given must be a port's, or come from `freshName`.
  NodeId add(Node node);
  /// A name that no node and no port has: that of the op in hand, and then "/part" unless that is empty.
  std::string freshName(std::string_view part = {});

  // Fusing, within `forEachOp`.

  /// The op that alone reads a value of the program in hand. Null where there are more, or it is an output.
  const Op* onlyReader(ValueId value) const;
  /// Whether any op reads the value, or it is an output.
  bool isRead(ValueId value) const;
  /// The nodes of the op in hand do the work of this later op too, so it is passed over.
  void absorb(const Op& later);
  /// Finds and absorbs what follows the op in hand. A convolution's bias is its own third input, and another op's is
  /// an Add after it, where `takesBias`. `fuses` chooses among the ops that might be the activation.
  Ending takeEnding(bool takesBias, const std::function<bool(const OpView&)>& fuses);

  const Origins& origins() const { return origins_; }
  const std::vector<NodeProblem>& refusals() const { return refusals_; }

 private:
  /// Where `forEachOp` is in one program.
  struct Place {
    const Program* program = nullptr;
    const passes::Links* links = nullptr;
    const Op* op = nullptr;
    std::unordered_set<const Op*> absorbed;
    std::vector<NodeId> nodes;
    std::string name;
  };

  void startOp(const Op& op);

  const Source& source_;
  NodeNames names_;
  std::unordered_set<std::string> usedStems_;
  Place place_;
  Origins origins_;
  std::vector<NodeProblem> refusals_;
};

}  // namespace opscope::convert

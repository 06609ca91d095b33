#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/graph/graph.hpp"

namespace opscope {

namespace convert {
class Translator;
}
namespace lowering {
struct Rules;
}
namespace rewrite {
class RuleBook;
}
class Writer;

/// A node's part in control flow that is wired among a graph's ordinary nodes, rather than held in functions.
enum class Framing : uint8_t {
  None,
  EntersLoop,
  EntersBranch,
  Leaves,
  TurnsBack,  ///< it hands a value to the loop's next turn
};

/// One family of op names, with their meanings. Each has one object, so that dialects are compared by address.
/// The defaults claim nothing: a dialect that keeps them can be drawn, checked and run, but not rewritten.
class Dialect {
 public:
  virtual ~Dialect() = default;

  /// For people: "TFLite".
  virtual std::string_view name() const = 0;
  virtual const lowering::Rules& loweringRules() const = 0;
  /// The target families that a model is checked against until the user chooses.
  virtual std::vector<std::string> usualTargets() const = 0;
  /// The dialect whose op names this one uses.
  virtual const Dialect& vocabulary() const { return *this; }

  // Rewriting.

  /// Null where its graphs cannot be repaired.
  virtual const rewrite::RuleBook* repairRules() const { return nullptr; }
  /// Null where its files are not written.
  virtual const Writer* writer() const { return nullptr; }
  /// Null where models of other dialects cannot be converted to it.
  virtual const convert::Translator* translator() const { return nullptr; }
  /// Why a repair cannot give a model of this dialect from one of `source`, with the remedy. Empty where it can.
  virtual std::string whyNotMadeFrom(const Dialect& source) const;

  // Libraries, such as hand trackers, that run image ops around models.

  /// The dialect of a library's own calls around models of this one. Null where no known library runs them.
  virtual const Dialect* libraryDialect() const { return nullptr; }
  /// Whether its graphs are our picture of such calls, rather than models.
  virtual bool isLibraryCode() const { return false; }
  /// The kernel that a library calls for a node of that picture.
  virtual std::string kernelCalledFor(const Node& node) const { return node.op; }

  // What a node is.

  /// Whether its result jumps when an operand moves by a rounding error, as top-k's does.
  virtual bool makesChoice(const Node& /*node*/) const { return false; }
  virtual bool isRandom(const Node& /*node*/) const { return false; }
  virtual Framing framingOf(const Graph& /*graph*/, const Node& /*node*/) const { return Framing::None; }
  /// Whether an output is a handle or an index that each runtime keeps in a way of its own.
  virtual bool isBookkeeping(const Node& /*node*/, int32_t /*port*/) const { return false; }
  /// Why a node must not run, where the file says something about it that we do not understand. Mostly empty.
  virtual std::string whyUnreadable(const Node& /*node*/) const { return {}; }
  /// What an op without a lowering rule is, worded to follow "is".
  virtual std::string describeUnknownOp(const Node& /*node*/) const { return "an op that opscope does not know"; }

  // Drawing.

  /// What its files call a function.
  virtual std::string_view wordForFunction() const { return "function"; }
  /// Where the main graph only calls functions: the one that does the work. Null for any other graph.
  virtual const Function* servedFunction(const Graph& /*graph*/) const { return nullptr; }
};

}  // namespace opscope

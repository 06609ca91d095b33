#pragma once

#include <memory>

#include "core/framework/writer.hpp"
#include "core/targets/finding.hpp"
#include "core/targets/presence.hpp"
#include "core/tensor/fact.hpp"

namespace opscope {

class Runtime;

/// A model with what analysis knows about it. It is made once, and then held against any number of targets.
struct Subject {
  std::shared_ptr<const Graph> graph;
  std::vector<std::vector<Fact>> facts;  ///< by node, then by port; empty where nothing is known
  std::vector<bool> isNeeded;            ///< the outputs need it, as data or through a control edge
  std::vector<std::string> problems;     ///< by node: why no runtime could run it, such as a cycle; mostly empty

  /// An empty fact where nothing is known.
  const Fact& factOf(TensorRef tensor) const;
};

/// One node of a subject.
struct NodeView {
  const Subject& subject;
  NodeId id;

  const Graph& graph() const { return *subject.graph; }
  const Node& node() const { return graph().node(id); }
  /// An empty fact where the node has no such input, or nothing is known.
  const Fact& input(size_t index) const;
  const Fact& output(int32_t port = 0) const { return subject.factOf({id, port}); }
};

/// A target's answer about one node.
struct NodeAnswer {
  std::vector<std::string> kernels;  ///< those that it really calls; none for an op in plain JavaScript
  std::vector<Finding> findings;     ///< none where it is supported. Their `nodes` are filled in by the caller.
  Evidence evidence = Evidence::Registry;
};

/// A runtime at a release that we have facts about. Immutable, and quick to ask.
class Target {
 public:
  virtual ~Target() = default;
  /// Why it cannot load or start the model at all. For an unsupported format, nodes are then not asked about.
  virtual std::optional<Finding> checkFormat(const Graph& graph) const = 0;
  /// Whether `check` is asked about the node. Some runtimes want a kernel even for one that they never run.
  virtual bool loads(const NodeView& node) const { return node.subject.isNeeded[node.id]; }
  virtual NodeAnswer check(const NodeView& node) const = 0;
  /// About a kernel that a library calls outside any graph.
  virtual NodeAnswer checkKernel(std::string_view kernel) const;
  /// What follows from all the answers together, such as a delegate's partitions, for people.
  virtual std::vector<std::string> summarize(const Subject& subject, const std::vector<NodeAnswer>& answers) const;
};

/// Code of ours that can take the place of kernels which a library calls and a runtime lacks.
class KernelStandIns {
 public:
  virtual ~KernelStandIns() = default;
  virtual bool has(std::string_view kernel) const = 0;
  /// The file to ship, headed by the kernels that it was asked for. It holds all that it can stand in for.
  virtual WrittenFile file(const std::vector<std::string>& kernels) const = 0;
  /// The code that loads that file.
  virtual std::vector<std::string> loadingLines() const = 0;
};

/// One runtime across its releases, such as "tfjs-wasm".
class TargetFamily {
 public:
  virtual ~TargetFamily() = default;
  virtual std::string name() const = 0;
  /// Oldest first. Empty where the facts are not by release.
  virtual std::vector<Release> releases() const = 0;
  /// `release` is one of `releases()`, or a default one where there are none.
  virtual std::shared_ptr<const Target> at(Release release) const = 0;

  /// What it is a part of, for people: "TensorFlow.js".
  virtual std::string product() const { return name(); }
  /// For a badge: "wasm".
  virtual std::string shortName() const { return name(); }
  /// The dialect of the models that a repair writes for it. Null where it takes each model as it is.
  virtual const Dialect* dialect() const = 0;
  /// The real thing, to run a model on. Null where opscope cannot.
  virtual const Runtime* runtime() const { return nullptr; }
  /// Null where its kernels are not listed by release.
  virtual const Presence* kernels() const { return nullptr; }
  /// Null where libraries do not call its kernels.
  virtual const KernelStandIns* standIns() const { return nullptr; }
  /// The npm packages whose version is its release, the most telling first. None where it does not come from npm.
  virtual std::vector<std::string> packages() const { return {}; }
};

using TargetFamilies = std::vector<std::shared_ptr<const TargetFamily>>;

/// For a target that cannot load a graph: advice to use a runtime of the graph's own dialect.
Remedy useOwnRuntime(const Graph& graph);

}  // namespace opscope

#pragma once

#include "core/drawing/annotations.hpp"
#include "core/targets/report.hpp"
#include "core/workbench/engine/document.hpp"

namespace opscope {

struct DrawingOptions {
  std::vector<NamedTarget> targets;  ///< each gets a badge on every card
  std::span<const StepInfo> steps;   ///< of a profile, whose times go on the cards
  std::span<const double> stepMs;    ///< by step
  int scopeDepth = -1;               ///< name scopes inside this many others are folded; negative for none
  bool isDark = false;
  bool showsComputedConstants = false;  ///< gives a card to each node that is computed at load
  bool isOverview = false;              ///< wraps the graph to the shape of a screen
};

/// The whole annotated graph as one <svg> element: a file by itself, and safe to put inside HTML.
std::string graphAsSvg(const std::shared_ptr<const Document>& document, const DrawingOptions& options = {},
                       const std::stop_token& stop = {});

drawing::Source drawingSourceOf(const std::shared_ptr<const Document>& document);
/// The shape of a tensor, as inferred or else as declared: "1×224×224×3". Empty where neither is known.
std::string shownShape(const Document& document, TensorRef tensor);

/// A column for each of our own backends.
std::vector<drawing::Column> backendAnswers(const Document& document);
/// "wasm 3.3.0". TensorFlow itself is "TF", so that it is not taken for the TensorFlow.js backend of that name.
std::string badgeLabelOf(const NamedTarget& target);
/// By node, the one whose answer its badge shows. A node that we fold has no card, yet the target runs it, so its fault
/// passes to the cards that read it.
std::vector<NodeId> worstSources(const Document& document, const TargetReport& report);

/// Puts a plan's times on the nodes, each step's once, on its first node. Set the columns first.
/// `stepMs` is negative for a step that is not running.
void annotateTimes(drawing::Annotations& annotations, const Document& document, std::span<const StepInfo> steps,
                   std::span<const double> stepMs);

}  // namespace opscope

#include <algorithm>
#include <array>
#include <cstdio>
#include <nlohmann/json.hpp>

#include "app/cli/commands.hpp"
#include "app/cli/options.hpp"
#include "app/cli/output.hpp"
#include "core/tensor/error.hpp"
#include "core/tensor/text.hpp"
#include "core/tensor/text_lines.hpp"
#include "core/workbench/checking/checking.hpp"
#include "core/workbench/explain/explain.hpp"

namespace opscope::cli {
namespace {

constexpr size_t kMostNodesShown = 8;
constexpr size_t kMostMegabytes = 64;

std::string standardInput() {
  std::string text;
  std::array<char, 4096> block{};
  while (const size_t count = std::fread(block.data(), 1, block.size(), stdin)) {
    text.append(block.data(), count);
    if (text.size() > kMostMegabytes << 20U)
      fail("the text is over {} MB. Give only the part around the error", kMostMegabytes);
  }
  return text;
}

std::optional<CheckSubject> subjectOf(const Arguments& arguments) {
  if (arguments.has("MODEL") && arguments.has("--pipeline")) fail("choose either a model or --pipeline");
  if (arguments.has("--pipeline")) return subjectOfPipeline(arguments.text("--pipeline"));
  if (!arguments.has("MODEL")) return std::nullopt;
  return subjectOfModel(arguments.text("MODEL"), openModel(arguments, arguments.text("MODEL")));
}

std::string textOf(const Explanation& explanation, const std::vector<std::string>& nodes) {
  std::vector<std::string> lines{explanation.title, explanation.cause};
  if (!nodes.empty()) lines.push_back("Nodes: " + abridged(nodes, kMostNodesShown));
  for (size_t i = 0; i < explanation.remedies.size(); ++i)
    lines.push_back(fmt::format("{}. {}", i + 1, explanation.remedies[i].text));
  return joinedLines(lines, "\n  ");
}

Status run(const Arguments& arguments) {
  const std::optional<CheckSubject> subject = subjectOf(arguments);
  const std::string text = arguments.text("TEXT") == "-" ? standardInput() : arguments.text("TEXT");
  Json all = Json::array();
  std::vector<std::string> paragraphs;
  bool isRecognised = false;
  for (const Explanation& explanation : explainError(text, subject ? &*subject : nullptr)) {
    isRecognised = isRecognised || explanation.kind != kUnrecognisedError;
    std::vector<std::string> nodes;
    if (subject)
      std::ranges::transform(explanation.nodes, std::back_inserter(nodes),
                             [&](NodeId id) { return subject->nodeNames.at(id); });
    paragraphs.push_back(textOf(explanation, nodes));
    all.push_back({{"kind", explanation.kind},
                   {"title", explanation.title},
                   {"cause", explanation.cause},
                   {"remedies", textsOf(explanation.remedies)},
                   {"nodes", nodes},
                   {"target", explanation.target.empty() ? Json() : Json(explanation.target)}});
  }
  if (arguments.has("--json")) {
    printLine(jsonText(Json{{"explanations", all}}));
  } else if (!all.empty()) {
    printLine(joined(paragraphs, "\n\n"));
  }
  if (isRecognised) return Status::Yes;
  printMessage(
      "note", "no known error is in this text. Give the whole message, or look for the cause with 'opscope-cli check'");
  return Status::No;
}

}  // namespace

Command explainCommand() {
  return Command{"explain",
                 "Say what a runtime's error message means, and what to do",
                 "explain \"Kernel 'SparseToDense' not registered for backend 'wasm'\" model.json",
                 {required(single("TEXT", "TEXT", "The error, with its stack if you have it; - reads standard input")),
                  single("MODEL", "PATH", "The model that failed, to name its nodes"),
                  single("--pipeline", "NAME", "The pipeline that failed, in place of a model"), jsonFlag()},
                 run}
      .with(limitOptions());
}

}  // namespace opscope::cli

#include "core/targets/remedy.hpp"

#include <fmt/core.h>

namespace opscope {
namespace {

Remedy worded(Remedy remedy, Remedy::Kind kind, const Remedy::Wording& wording) {
  remedy.kind = kind;
  remedy.text = fmt::format("{}`{}`{}", wording.before, remedy.command(), wording.after);
  remedy.plain = wording.plain.empty() ? wording.before.substr(0, wording.before.rfind(':')) + '.' : wording.plain;
  return remedy;
}

}  // namespace

Remedy Remedy::of(Kind kind, std::string text, std::string plain) {
  Remedy remedy(std::move(text));
  remedy.kind = kind;
  remedy.plain = std::move(plain);
  return remedy;
}

Remedy Remedy::upgrade(Release release, std::string text) {
  Remedy remedy = of(Kind::Upgrade, std::move(text));
  remedy.release = release;
  return remedy;
}

Remedy Remedy::fix(std::string target, const Wording& wording) {
  Remedy remedy("");
  remedy.target = std::move(target);
  return worded(std::move(remedy), Kind::Fix, wording);
}

Remedy Remedy::fixPipeline(std::string pipeline, std::string target, const Wording& wording) {
  Remedy remedy("");
  remedy.pipeline = std::move(pipeline);
  remedy.target = std::move(target);
  return worded(std::move(remedy), Kind::FixPipeline, wording);
}

Remedy Remedy::cut(std::string tensor, const Wording& wording) {
  Remedy remedy("");
  remedy.tensor = std::move(tensor);
  return worded(std::move(remedy), Kind::Cut, wording);
}

Remedy Remedy::useRuntime(std::vector<std::string> runtimes, std::string text) {
  Remedy remedy = of(Kind::UseRuntime, std::move(text));
  remedy.runtimes = std::move(runtimes);
  return remedy;
}

std::string Remedy::command() const {
  switch (kind) {
    case Kind::Fix:
      return target.empty() ? "opscope-cli fix" : fmt::format("opscope-cli fix MODEL --target {} --out DIR", target);
    case Kind::FixPipeline: return fmt::format("opscope-cli fix --pipeline {} --target {} --out DIR", pipeline, target);
    case Kind::Cut: return tensor.empty() ? "opscope-cli cut" : "opscope-cli cut MODEL --input " + tensor;
    default: return {};
  }
}

std::vector<std::string> textsOf(const Remedies& remedies) {
  std::vector<std::string> texts;
  texts.reserve(remedies.size());
  for (const Remedy& remedy : remedies) texts.push_back(remedy.text);
  return texts;
}

Remedies::iterator afterUpgrade(Remedies& remedies) {
  const bool startsWithUpgrade = !remedies.empty() && remedies.front().kind == Remedy::Kind::Upgrade;
  return remedies.begin() + (startsWithUpgrade ? 1 : 0);
}

}  // namespace opscope

#include "core/targets/named_target.hpp"

#include <algorithm>

#include "core/framework/runtime_spec.hpp"
#include "core/tensor/error.hpp"
#include "core/tensor/text.hpp"

namespace opscope {
namespace {

NamedTarget atRelease(const std::shared_ptr<const TargetFamily>& family, std::string_view text) {
  const std::vector<Release> releases = family->releases();
  if (releases.empty()) fail("the target {} has no releases. Leave out '@{}'", family->name(), text);
  const std::optional<Release> wanted = text == "latest" ? releases.back() : Release::parse(text);
  if (!wanted) fail("'{}' is not a release. Write it as in {}@{}", text, family->name(), releases.back().text());

  const auto later = std::ranges::upper_bound(releases, *wanted);
  const auto isOfSameMinor = [&](const Release& other) {
    return std::equal(other.numbers.begin(), other.numbers.begin() + 2, wanted->numbers.begin());
  };
  if (later != releases.end() && isOfSameMinor(*later) && (later == releases.begin() || !isOfSameMinor(later[-1]))) {
    NamedTarget named = NamedTarget::of(family, *later);
    named.note = fmt::format("{} is checked as its patch release {}, which may have mended faults.", wanted->text(),
                             later->text());
    return named;
  }
  if (later == releases.begin())
    fail("opscope has no facts about {}@{}. The oldest known is {}", family->name(), text, later->text());
  const Release& known = *std::prev(later);
  NamedTarget named = NamedTarget::of(family, known);
  if (known == *wanted) return named;
  if (later == releases.end()) {
    named.note = fmt::format("{} is newer than opscope's facts, so it is checked as {}, the newest known.",
                             wanted->text(), known.text());
  } else if (isOfSameMinor(known)) {
    named.note = fmt::format("{} is checked as {}, of which it is a patch release.", wanted->text(), known.text());
  } else {
    fail("{} has no known release {}. The nearest are {} and {}", family->name(), text, known.text(), later->text());
  }
  return named;
}

}  // namespace

NamedTarget NamedTarget::of(const std::shared_ptr<const TargetFamily>& family, Release release) {
  const std::string name = family->releases().empty() ? family->name() : RuntimeSpec{family->name(), release}.text();
  return {.name = name, .family = family, .release = release, .target = family->at(release)};
}

NamedTarget findTarget(const TargetFamilies& families, std::string_view text) {
  const auto [name, suffix] = RuntimeSpec::split(text);
  std::vector<std::string> names;
  for (const auto& family : families) {
    if (names.emplace_back(family->name()) != name) continue;
    if (suffix) return atRelease(family, *suffix);
    return NamedTarget::of(family, family->releases().empty() ? Release{} : family->releases().back());
  }
  fail("there is no target '{}'. The nearest: {}. All: {}", name, joined(nearestNames(name, names, 2)), joined(names));
}

}  // namespace opscope

#include "core/workbench/trying/real_runtime.hpp"

#include <filesystem>

#include "core/hosts/project_release.hpp"
#include "core/tensor/error.hpp"
#include "core/workbench/checking/checking.hpp"
#include "core/workbench/engine/runtimes.hpp"

namespace opscope {
namespace {

/// A lock file that is given by itself may ask for another release than the folder around it has.
bool hasOwnPackages(const RuntimeSpec& own, const NpmProduct& product, Release wanted) {
  try {
    return !whyUnavailable(own.text()) && releaseInProject(own.project, product) == wanted;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

std::string realRuntimeName(const std::string& targetText, const std::string& project) {
  const NamedTarget target = findTarget(targetFamilies(), targetText);
  const TargetFamily& family = *target.family;
  if (const auto suffix = RuntimeSpec::split(targetText).suffix)
    return RuntimeSpec{family.name(), Release::parse(*suffix).value_or(target.release)}.text();
  if (project.empty() || family.packages().empty()) return target.name;

  const NpmProduct product{family.product(), target.name, family.packages()};
  const Release release = releaseInProject(project, product);
  const std::filesystem::path path = std::filesystem::weakly_canonical(std::filesystem::absolute(project));
  const RuntimeSpec own{.family = family.name(), .project = is_directory(path) ? path : path.parent_path()};
  return (hasOwnPackages(own, product, release) ? own : RuntimeSpec{family.name(), release}).text();
}

std::optional<Obstacle> whyNotTried(const std::string& name, const CheckSubject* subject) {
  if (!findRuntime(name)) {
    return Obstacle{Obstacle::Kind::NoSuchRuntime, "cannot be run",
                    fmt::format("opscope has facts about {}, but no way to run it", RuntimeSpec::split(name).family)};
  }
  if (subject == nullptr) return whyUnavailable(name);
  if (subject->parts.empty())
    return Obstacle{Obstacle::Kind::WrongFormat, "has no model", "the pipeline's file names no models"};
  std::optional<Obstacle> obstacle;
  for (const CheckSubject::Part& part : subject->parts) {
    if (!obstacle || needsInstall(obstacle)) obstacle = whyNotLoaded(name, part.subject.graph.get());
  }
  return obstacle;
}

bool needsInstall(const std::optional<Obstacle>& obstacle) {
  return obstacle && obstacle->kind == Obstacle::Kind::NotInstalled;
}

RealRuntime madeReady(const std::string& name, const InstallProgress& progress, const std::stop_token& stop) {
  try {
    if (needsInstall(whyNotTried(name))) installRuntime(name, progress, stop);
  } catch (const Error& error) {
    return {name, error.what()};
  }
  const std::optional<Obstacle> obstacle = whyNotTried(name);
  return {name, obstacle ? obstacle->reason : ""};
}

}  // namespace opscope

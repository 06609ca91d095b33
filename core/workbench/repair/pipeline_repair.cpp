#include "core/workbench/repair/pipeline_repair.hpp"

#include <algorithm>
#include <filesystem>

#include "core/tensor/error.hpp"
#include "core/workbench/pipelines/pipeline.hpp"

namespace opscope {
namespace {

std::vector<std::string> modelPathsOf(const std::string& pipeline, const std::stop_token& stop) {
  LibraryUse library = loadLibraryUse(pipeline);
  if (!library.hasTracker) return std::move(library.modelPaths);
  const auto loaded = loadPipeline(pipeline, stop);
  return {loaded->palm.path, loaded->landmarks.path};
}

std::string folderFor(const std::filesystem::path& model, const std::vector<PipelineRepair::Model>& earlier) {
  std::string folder =
      model.stem() == "model" ? std::filesystem::absolute(model).parent_path().filename() : model.stem();
  while (folder.empty() || folder.starts_with('.') ||
         std::ranges::count(earlier, folder, &PipelineRepair::Model::folder) > 0)
    folder.insert(0, "_");
  return folder;
}

}  // namespace

CallRepair repairCalls(const NamedTarget& target, std::vector<Finding> findings) {
  CallRepair calls{.standIns = target.family->standIns()};
  for (Finding& finding : findings) {
    finding.nodes.clear();
    if (hasStandIn(*target.family, finding)) {
      calls.kernels.push_back(finding.kernel);
    } else {
      calls.remaining.push_back(std::move(finding));
    }
  }
  return calls;
}

PipelineRepair repairPipeline(const std::string& nameOrPath, const RepairRequest& request,
                              const std::stop_token& stop) {
  if (!request.target || request.target->family->standIns() == nullptr)
    fail("a pipeline is a JavaScript library's. Choose a tfjs- target, or repair its models one by one");
  PipelineRepair result;
  CheckSubject calls = subjectOfPipeline(nameOrPath);
  calls.parts.clear();
  result.calls = repairCalls(*request.target, checkAgainst(calls, *request.target).findings);
  result.files.push_back(result.calls.standIns->file(result.calls.kernels));
  result.isComplete = std::ranges::none_of(result.calls.remaining, isFault);

  RepairRequest whole = request;
  whole.tensors = {};
  whole.onlyNodes = {};
  for (const std::string& path : modelPathsOf(nameOrPath, stop)) {
    PipelineRepair::Model model{path, folderFor(path, result.models)};
    const auto graph = openGraph(path, stop);
    const CheckSubject subject = subjectOfModel(path, graph);
    if (std::ranges::any_of(checkAgainst(subject, *request.target).findings, isFault)) {
      model.repair = repairModel(graph, whole, stop);
      result.isComplete = result.isComplete && model.repair->isComplete;
      for (const WrittenFile& file : model.repair->files)
        result.files.push_back({fmt::format("{}/{}", model.folder, file.name), file.bytes});
    } else if (request.tryOn) {
      model.tryout = tryOut(subject, patternInputs(subject), *request.tryOn, stop);
      result.isComplete = result.isComplete && model.tryout->worst().outcome == Tryout::Outcome::Agrees;
    }
    result.models.push_back(std::move(model));
  }
  return result;
}

}  // namespace opscope

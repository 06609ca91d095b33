// fix and cut.
#include <nlohmann/json.hpp>

#include "app/cli/commands.hpp"
#include "app/cli/options.hpp"
#include "app/cli/repair_output.hpp"
#include "app/cli/tryouts.hpp"
#include "core/tensor/error.hpp"
#include "core/tensor/text.hpp"

namespace opscope::cli {
namespace {

std::vector<Option> rewriteOptions() {
  return {
      repeated("--input", "NAME[=FILE]", "A tensor that is to be an input, with a file to prove the result on"),
      repeated("--output", "NAME", "A tensor that is to be an output (default: the model's outputs)"),
      repeated("--shape", "NAME=1,256,256,3", "The shape that a dynamic input is likely to have; NAME= is a scalar"),
      repeated("--fill", "NAME=0.5", "In the proof, give an input one value"),
      pinOption(),
      flag("--fold-constants", "Replace the nodes whose results never change by constants"),
      flag("--fold-batch-norms", "Move batch norms into the weights of the convolutions before them"),
      flag("--fix-shapes", "Build the shapes of --shape, or a batch of 1, into the model"),
      flag("--force", "Replace files of the same names, though never the input's"),
      jsonFlag(),
  };
}

RepairRequest requestOf(const Arguments& arguments) {
  return {.tensors = runRequestOf(arguments),
          .foldBranches = arguments.has("--pin"),
          .foldConstants = arguments.has("--fold-constants"),
          .foldBatchNorms = arguments.has("--fold-batch-norms"),
          .fixShapes = arguments.has("--fix-shapes")};
}

/// Writes the files of a Repair or a PipelineRepair, and prints it.
template <typename Result>
Status deliver(const Arguments& arguments, const Result& result, const std::vector<std::string>& models) {
  std::vector<std::string> paths;
  if (!result.files.empty())
    paths = exportFiles(result.files, {arguments.text("--out"), models, arguments.has("--force")});
  if (arguments.has("--json")) {
    Json json = jsonOf(result);
    json["files"] = paths;
    printLine(jsonText(json));
  } else {
    printLine(textOf(result));
    printLine(paths.empty() ? "Nothing was written." : fmt::format("Wrote {}.", abridged(paths, 3)));
  }
  if (result.isComplete) return Status::Yes;
  printMessage("note", "the result is incomplete: see what remains, differs or is unproved above");
  return Status::No;
}

/// The runtime is installed first, so that the proof runs on it too.
void prepareTryout(const Arguments& arguments, RepairRequest& request) {
  if (arguments.has("--run")) request.tryOn = installedForTryout(realRuntimeName(arguments.text("--target")));
}

std::shared_ptr<const Repair> repairOf(const Arguments& arguments, RepairRequest request) {
  auto graph = openModel(arguments, arguments.text("MODEL"));
  // Where a folder's usual format cannot hold the model, it keeps its own.
  if (request.writer != nullptr && !request.writer->fileType().isOneFile && !refusalOf(*graph, request).empty())
    request.writer = nullptr;
  request.tensors = runRequestOf(*graph, arguments);
  if (arguments.has("--pin")) graph = pinnedModel(*graph, arguments, request.tensors);
  prepareTryout(arguments, request);
  std::shared_ptr<const Repair> repair = repairModel(graph, request);
  if (repair->tryout) warnOfGaps(*repair->tryout);
  return repair;
}

Status fixPipeline(const Arguments& arguments, RepairRequest request) {
  if (!request.tensors.inputs.empty() || !request.tensors.outputs.empty() || arguments.has("--pin"))
    fail("a pipeline's models are repaired whole. To name tensors, repair that model by itself");
  prepareTryout(arguments, request);
  const PipelineRepair repair = repairPipeline(arguments.text("--pipeline"), request);
  std::vector<std::string> models;
  models.reserve(repair.models.size());
  for (const PipelineRepair::Model& model : repair.models) models.push_back(model.path);
  return deliver(arguments, repair, models);
}

Status fix(const Arguments& arguments) {
  if (arguments.has("MODEL") == arguments.has("--pipeline"))
    fail("name either a model to repair, or a pipeline with --pipeline");
  RepairRequest request = requestOf(arguments);
  request.target = findTarget(targetFamilies(), arguments.text("--target"));
  if (arguments.has("--pipeline")) return fixPipeline(arguments, std::move(request));
  return deliver(arguments, *repairOf(arguments, std::move(request)), {arguments.text("MODEL")});
}

Status cut(const Arguments& arguments) {
  RepairRequest request = requestOf(arguments);
  request.dropDebugOps = arguments.has("--drop-debug-ops");
  request.writer = &writerFor(arguments.text("--out"));
  const std::string path = arguments.text("MODEL");
  const std::shared_ptr<const Repair> repair = repairOf(arguments, std::move(request));
  if (!repair->refusal.empty()) throw Error(repair->refusal);
  return deliver(arguments, *repair, {path});
}

}  // namespace

Command fixCommand() {
  return Command{"fix",
                 "Convert or repair a model so that it runs on a runtime, and prove the result",
                 "fix model.json --target tfjs-wasm@3.3.0 --out fixed",
                 {single("MODEL", "PATH", "A model's file, folder or archive"),
                  single("--pipeline", "NAME",
                         "handpose, hand-pose-detection or a file: write kernels.js for the library's calls"),
                  required(single("--target", "TARGET", "The runtime, such as tfjs-wasm@3.3.0, ort-cpu or tflite")),
                  required(single("--out", "DIR", "The folder to write to")), runFlag()},
                 fix}
      .with(rewriteOptions())
      .with(pixelOptions())
      .with(limitOptions());
}

Command cutCommand() {
  return Command{"cut",
                 "Save the part of a model between some tensors",
                 "cut inception.pb --input Mul:0 --output softmax:0 --fold-batch-norms --out part.pb",
                 {modelArgument(),
                  required(single("--out", "PATH", "An .onnx, .tflite or .pb file, or a folder for TensorFlow.js")),
                  flag("--drop-debug-ops", "Take out assertions, prints and checks for NaN")},
                 cut}
      .with(rewriteOptions())
      .with(limitOptions());
}

}  // namespace opscope::cli

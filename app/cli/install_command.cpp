#include <fmt/core.h>

#include "app/cli/commands.hpp"
#include "app/cli/interruptible.hpp"
#include "app/cli/output.hpp"
#include "core/tensor/text.hpp"
#include "core/workbench/engine/runtimes.hpp"

namespace opscope::cli {
namespace {

std::string installUntilInterrupted(const std::string& target) {
  std::string name;
  const auto progress = [](const std::string& line) { printMessage("note", line); };
  untilInterrupted([&](const std::stop_token& stop) { name = installRuntime(target, progress, stop); });
  return name;
}

Status listInstalled() {
  const std::vector<std::vector<std::string>> all = installedRuntimes();
  if (all.empty()) printMessage("note", "no runtime is installed. Name one, as in: install tfjs-wasm@4.22.0");
  for (const std::vector<std::string>& names : all) printLine(joined(names, "  "));
  return Status::Yes;
}

Status install(const Arguments& arguments) {
  if (!arguments.has("TARGET")) return listInstalled();
  const std::string name = installUntilInterrupted(arguments.text("TARGET"));
  const Registry registry = readRegistry(name);
  for (const std::string& warning : registry.warnings) printMessage("warning", warning);
  if (arguments.has("--kernels")) {
    for (const std::string& kernel : registry.kernels) printLine(kernel);
  } else {
    const std::string kernels =
        registry.kernels.empty() ? "" : fmt::format(", with {} kernels", registry.kernels.size());
    printLine(fmt::format("Release {} is ready{}. Use it with --backend {}", registry.release, kernels, name));
  }
  return Status::Yes;
}

}  // namespace

Command installCommand() {
  return {"install",
          "Install TensorFlow.js, ONNX Runtime or LiteRT with npm, to use as a backend",
          "install tfjs-wasm@4.22.0",
          {single("TARGET", "NAME",
                  "A real backend, such as tfjs-wasm, litert-webgpu or ort-cpu, with @RELEASE; with @FOLDER, only "
                  "inspect that project's packages (default: list what is installed)"),
           flag("--kernels", "Print the kernels that the backend has registered")},
          install};
}

}  // namespace opscope::cli

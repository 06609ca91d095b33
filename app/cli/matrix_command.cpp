#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "app/cli/commands.hpp"
#include "app/cli/options.hpp"
#include "app/cli/output.hpp"
#include "core/tensor/error.hpp"
#include "core/workbench/checking/checking.hpp"
#include "core/workbench/checking/kernel_matrix.hpp"

namespace opscope::cli {
namespace {

/// That of the target, or else the first that has all the kernels which are asked for.
const KernelMatrix& matrixOf(const Arguments& arguments) {
  if (arguments.has("--target")) {
    const NamedTarget target = findTarget(targetFamilies(), arguments.all("--target").front());
    if (const KernelMatrix* matrix = kernelMatrixOf(*target.family)) return *matrix;
    fail("the kernels of {} are not listed by release. Check a model against it instead", target.family->name());
  }
  for (const KernelMatrix& matrix : kernelMatrices()) {
    const auto has = [&](const std::string& kernel) { return std::ranges::binary_search(matrix.kernels(), kernel); };
    if (std::ranges::all_of(arguments.all("--kernel"), has)) return matrix;
  }
  return kernelMatrix();
}

std::vector<std::string> kernelsOf(const KernelMatrix& matrix, const Arguments& arguments) {
  if (!arguments.has("--kernel")) return matrix.kernels();
  std::vector<std::string> chosen = arguments.all("--kernel");
  for (const std::string& kernel : chosen) matrix.requireKernel(kernel);
  return chosen;
}

Json jsonOf(const KernelMatrix& matrix, const std::vector<std::string>& kernels) {
  Json json{{"releases", Json::array()}, {"kernels", Json::object()}};
  for (const Release& release : matrix.releases()) json["releases"].push_back(release.text());
  for (const std::string& kernel : kernels) {
    for (const auto& column : matrix.columns()) {
      Json& ranges = json["kernels"][kernel][column->name()] = Json::array();
      for (const auto& [first, end] : rangesOf(*column, kernel)) {
        ranges.push_back({{"since", first.text()}, {"removed_in", end ? Json(end->text()) : Json()}});
      }
    }
  }
  return json;
}

Status run(const Arguments& arguments) {
  const KernelMatrix& matrix = matrixOf(arguments);
  const std::vector<std::string> kernels = kernelsOf(matrix, arguments);
  if (arguments.has("--json")) {
    printLine(jsonText(jsonOf(matrix, kernels)));
    return Status::Yes;
  }
  std::vector<std::vector<std::string>> rows{{"kernel"}};
  for (const auto& column : matrix.columns()) rows[0].push_back(column->name());
  for (const std::string& kernel : kernels) {
    std::vector<std::string>& row = rows.emplace_back(1, kernel);
    for (const auto& column : matrix.columns()) row.push_back(arrivalText(*column, kernel));
  }
  printTable(rows);
  printLine(fmt::format("\nEach cell is the release that the kernel arrived in. The facts run from {} to {}.",
                        matrix.releases().front().text(), matrix.releases().back().text()));
  return Status::Yes;
}

}  // namespace

Command matrixCommand() {
  return {"matrix",
          "List a runtime's kernels by backend and release",
          "matrix --kernel FlipLeftRight",
          {repeated("--kernel", "NAME", "Only this kernel"),
           single("--target", "T", "List the kernels of this target's runtime, such as ort-cpu"), jsonFlag()},
          run};
}

}  // namespace opscope::cli

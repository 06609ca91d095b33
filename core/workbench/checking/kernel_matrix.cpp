#include "core/workbench/checking/kernel_matrix.hpp"

#include <algorithm>
#include <set>

#include "core/tensor/error.hpp"
#include "core/tensor/text.hpp"
#include "core/workbench/checking/checking.hpp"

namespace opscope {

KernelMatrix::KernelMatrix(const TargetFamilies& families, std::string product) : product_(std::move(product)) {
  std::set<std::string> kernels;
  std::set<Release> releases;
  for (const auto& family : families) {
    if (family->product() != product_ || family->kernels() == nullptr) continue;
    columns_.push_back(family);
    for (const auto& entry : *family->kernels()) kernels.insert(entry.first);
    for (const Release release : family->releases()) releases.insert(release);
  }
  kernels_.assign(kernels.begin(), kernels.end());
  releases_.assign(releases.begin(), releases.end());
}

void KernelMatrix::requireKernel(const std::string& kernel) const {
  if (std::ranges::binary_search(kernels_, kernel)) return;
  fail("no {} backend has had a kernel '{}'. The nearest: {}", product_, kernel,
       joined(nearestNames(kernel, kernels_)));
}

const std::vector<KernelMatrix>& kernelMatrices() {
  static const std::vector<KernelMatrix> kMatrices = [] {
    std::vector<KernelMatrix> matrices;
    for (const auto& family : targetFamilies()) {
      if (family->kernels() != nullptr && std::ranges::count(matrices, family->product(), &KernelMatrix::product) == 0)
        matrices.emplace_back(targetFamilies(), family->product());
    }
    return matrices;
  }();
  return kMatrices;
}

const KernelMatrix& kernelMatrix() { return kernelMatrices().front(); }

const KernelMatrix* kernelMatrixOf(const TargetFamily& family) {
  const auto found = std::ranges::find(kernelMatrices(), family.product(), &KernelMatrix::product);
  return found == kernelMatrices().end() ? nullptr : &*found;
}

std::vector<ReleaseRange> rangesOf(const TargetFamily& column, const std::string& kernel) {
  const auto found = column.kernels()->find(kernel);
  return found == column.kernels()->end() ? std::vector<ReleaseRange>{} : found->second;
}

std::string arrivalText(const TargetFamily& column, const std::string& kernel) {
  std::vector<std::string> parts;
  for (const auto& [first, end] : rangesOf(column, kernel))
    parts.push_back(end ? fmt::format("{} until {}", first.text(), end->text()) : first.text());
  return parts.empty() ? "never" : joined(parts);
}

}  // namespace opscope

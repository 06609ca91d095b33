#pragma once

#include "core/targets/check_subject.hpp"

namespace opscope {

/// Which release of which runtime of one product has which kernel.
class KernelMatrix {
 public:
  /// Its columns are those of the product's families that list their kernels.
  KernelMatrix(const TargetFamilies& families, std::string product);

  const TargetFamilies& columns() const { return columns_; }
  /// Every kernel that any column has had, sorted.
  const std::vector<std::string>& kernels() const { return kernels_; }
  /// Of all the columns, oldest first.
  const std::vector<Release>& releases() const { return releases_; }
  /// Whose kernels these are, for people: "TensorFlow.js".
  const std::string& product() const { return product_; }

  /// Throws with the nearest names where no column has ever had the kernel.
  void requireKernel(const std::string& kernel) const;

 private:
  TargetFamilies columns_;
  std::vector<std::string> kernels_;
  std::vector<Release> releases_;
  std::string product_;
};

/// One for each product that lists its kernels.
const std::vector<KernelMatrix>& kernelMatrices();
/// The first of those, whose kernels the pipelines' libraries call.
const KernelMatrix& kernelMatrix();
/// Null for a family that is in none.
const KernelMatrix* kernelMatrixOf(const TargetFamily& family);

/// The releases in which a column has a kernel.
std::vector<ReleaseRange> rangesOf(const TargetFamily& column, const std::string& kernel);
/// The same for people: "3.8.0", "3.0.0 until 3.5.0" or "never".
std::string arrivalText(const TargetFamily& column, const std::string& kernel);

}  // namespace opscope

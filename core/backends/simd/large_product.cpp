#include "core/backends/simd/large_product.hpp"

#include <map>

#include "core/backends/simd/packed_matrix.hpp"
#include "core/runtime/float_backend.hpp"

namespace opscope::simd {
namespace {

constexpr int64_t kLargeMatrixBytes = int64_t{2} << 20;
constexpr int64_t kLargeModelBytes = int64_t{512} << 20;
constexpr int64_t kBlockDepth = 256;  // a block of weights stays in the second cache level
constexpr int64_t kBlockColumns = 256;

int64_t constantBytes(const Fact& fact) {
  return fact.constant ? elementCount(*fact.shape) * static_cast<int64_t>(elementSize(fact.dtype)) : 0;
}

bool isLarge(const Program& program) {
  int64_t bytes = 0;
  for (const Fact& fact : program.values) bytes += constantBytes(fact);
  return bytes > kLargeModelBytes;
}

/// The weights come from main memory in every run either way, so packing a block at a time adds little.
class LargeProduct {
 public:
  LargeProduct(int64_t depth, int64_t columns, bool isTransposed, int threads, InstructionSet set)
      : depth_(depth), columns_(columns), isTransposed_(isTransposed), set_(set), threads_(threads) {}

  void operator()(std::span<const Tensor> inputs, std::span<Tensor> outputs, Workers& workers) {
    const Operands operands{inputs[0].data<float>(), inputs[1].data<float>(), outputs[0].data<float>(),
                            outputs[0].size() / columns_};
    std::ranges::fill(outputs[0].values<float>(), 0.0F);
    if (operands.rows == 1)
      return shareOut(workers, columns_, depth_, [&](Range part, int) { multiplyOneRow(operands, part); });
    blocks_.resize(threads_);
    shareOut(workers, divideUp(columns_, kBlockColumns), depth_ * kBlockColumns, [&](Range part, int thread) {
      for (int64_t block = part.begin; block < part.end; ++block) {
        for (int64_t k = 0; k < depth_; k += kBlockDepth)
          addBlock(operands, {k, std::min(k + kBlockDepth, depth_)},
                   Range{block, block + 1}.scaled(kBlockColumns, columns_), blocks_[thread]);
      }
    });
  }

 private:
  struct Operands {
    const float* left;
    const float* weights;
    float* out;
    int64_t rows;
  };
  /// One thread's, by depth and width, of which there are two each at most.
  using Blocks = std::map<std::pair<int64_t, int64_t>, PackedMatrix>;

  void multiplyOneRow(const Operands& operands, Range columns) const {
    const GemmKernels& kernels = gemmKernels(set_);
    float* sums = operands.out + columns.begin;
    if (isTransposed_)
      return kernels.addDots(operands.left, operands.weights + columns.begin * depth_, depth_, sums, columns.size());
    kernels.addRows(operands.left, operands.weights + columns.begin, columns_, depth_, sums, columns.size());
  }

  void addBlock(const Operands& operands, Range depths, Range columns, Blocks& blocks) const {
    PackedMatrix& block =
        blocks.try_emplace({depths.size(), columns.size()}, set_, depths.size(), Range{0, columns.size()}, Epilogue{})
            .first->second;
    const auto [depthStride, columnStride] =
        isTransposed_ ? std::pair<int64_t, int64_t>(1, depth_) : std::pair<int64_t, int64_t>(columns_, 1);
    block.pack(operands.weights + depths.begin * depthStride + columns.begin * columnStride, depthStride, columnStride);
    float* out = operands.out + columns.begin;
    block.multiply({operands.left + depths.begin, operands.rows, depth_}, {out, columns_},
                   {out, columns_, columns.size()});
  }

  int64_t depth_;
  int64_t columns_;
  bool isTransposed_;
  InstructionSet set_;
  int threads_;
  std::vector<Blocks> blocks_;
};

}  // namespace

std::optional<Offer> offerLargeProduct(const OpSite& site, InstructionSet set) {
  const auto& operation = *site.op().as<ops::MatMul>();
  if (operation.transposeA || constantBytes(site.input(1)) < kLargeMatrixBytes || !isLarge(site.program()))
    return std::nullopt;
  return offerKernel(site, "matmul in place",
                     LargeProduct(site.input(0).shape->back(), site.output().shape->back(), operation.transposeB,
                                  site.threads(), set));
}

}  // namespace opscope::simd

#pragma once

#include <typeindex>
#include <unordered_map>

#include "core/runtime/backend.hpp"
#include "core/tensor/error.hpp"

namespace opscope::reference {

using Inputs = std::span<const Tensor>;
using Outputs = std::span<Tensor>;

/// The kernel of each kind of op. The op's shape rule has vouched for the operands' shapes.
class KernelTable {
 public:
  using Entry = std::function<void(const Operation&, Inputs, Outputs)>;

  template <typename T>
  void add(void (*kernel)(const T&, Inputs, Outputs)) {
    addFor<T, T>(kernel);
  }
  /// For a kernel that serves all the ops of a base class.
  template <typename T, typename Base>
  void addFor(void (*kernel)(const Base&, Inputs, Outputs)) {
    entries_[typeid(T)] = [kernel](const Operation& operation, Inputs inputs, Outputs outputs) {
      kernel(static_cast<const T&>(operation), inputs, outputs);
    };
  }
  const Entry* find(const Operation& operation) const;

 private:
  std::unordered_map<std::type_index, Entry> entries_;
};

// A file for each family.
void addElementwise(KernelTable& table);
void addConvolution(KernelTable& table);
void addQuantized(KernelTable& table);
void addRecurrent(KernelTable& table);
void addRecurrentLayer(KernelTable& table);
void addTrees(KernelTable& table);
void addDetection(KernelTable& table);
void addMovement(KernelTable& table);
void addReduction(KernelTable& table);
void addImage(KernelTable& table);
void addIndexing(KernelTable& table);
void addGeneration(KernelTable& table);
void addSearch(KernelTable& table);
void addBlocks(KernelTable& table);
void addMatrix(KernelTable& table);
void addWindows(KernelTable& table);
void addSignal(KernelTable& table);
void addDecode(KernelTable& table);
void addLists(KernelTable& table);

/// Writes `source` into `output`, converting it to the output's type. They hold equally many elements.
void store(const Tensor& source, Tensor& output);
/// Copies `count` elements of any one type, strings included.
void copyElements(const Tensor& from, int64_t fromIndex, Tensor& to, int64_t toIndex, int64_t count = 1);
/// The strides under which a tensor of `shape` is read when it is broadcast to `target`.
Shape broadcastStrides(const Shape& shape, const Shape& target);

/// Counts through the indices of a shape in row-major order, and keeps the offset under some strides.
class Cursor {
 public:
  Cursor(Shape shape, Shape strides, int64_t start = 0)
      : shape_(std::move(shape)), strides_(std::move(strides)), index_(shape_.size()), offset_(start) {}

  int64_t offset() const { return offset_; }
  const Shape& index() const { return index_; }
  void advance() {
    for (size_t axis = shape_.size(); axis-- > 0;) {
      offset_ += strides_[axis];
      if (++index_[axis] < shape_[axis]) return;
      offset_ -= strides_[axis] * shape_[axis];
      index_[axis] = 0;
    }
  }

 private:
  Shape shape_;
  Shape strides_;
  Shape index_;
  int64_t offset_;
};

/// Calls `compute` with a zero of float, double or int64_t: the type in which elements of `dtype` are worked on.
template <typename Compute>
void inWorkingType(DType dtype, const Compute& compute) {
  if (dtype == DType::Float64) return compute(0.0);
  if (isFloating(dtype)) return compute(0.0F);
  return compute(int64_t{0});
}

}  // namespace opscope::reference

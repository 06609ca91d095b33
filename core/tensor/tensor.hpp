#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/tensor/dtype.hpp"
#include "core/tensor/shape.hpp"

namespace opscope {

/// A dense row-major array. Copies share their elements, so write only to a tensor that you made or were handed as
/// an output. A default-constructed tensor is "absent": an omitted operand, or the branch that a condition did not
/// take.
class Tensor {
 public:
  Tensor();
  Tensor(const Tensor&);
  Tensor(Tensor&&) noexcept;
  Tensor& operator=(const Tensor&);
  Tensor& operator=(Tensor&&) noexcept;
  ~Tensor();

  /// Zero-filled and aligned to 64 bytes. Throws above `limits().tensorBytes`.
  Tensor(DType dtype, Shape shape);

  /// Looks at memory that `owner` keeps alive. `data` must be aligned for the type and hold the whole shape.
  static Tensor view(DType dtype, Shape shape, const void* data, std::shared_ptr<const void> owner);
  /// Throws where the number of bytes does not match the shape.
  static Tensor copyOf(DType dtype, Shape shape, std::span<const std::byte> bytes);
  static Tensor listOf(std::vector<Tensor> items);
  static Tensor ofStrings(Shape shape, std::vector<std::string> strings);

  template <typename T>
  static Tensor of(Shape shape, const std::vector<T>& values) {
    return copyOf(dtypeOf<T>(), std::move(shape), std::as_bytes(std::span(values)));
  }
  template <typename T>
  static Tensor scalar(T value) {
    return copyOf(dtypeOf<T>(), {}, std::as_bytes(std::span(&value, 1)));
  }
  /// A vector of int32, as shapes and axes are passed.
  static Tensor ofInts(const std::vector<int64_t>& values);

  explicit operator bool() const { return dtype_ != DType::Unknown; }
  DType dtype() const { return dtype_; }
  const Shape& shape() const { return shape_; }
  size_t rank() const { return shape_.size(); }
  int64_t dim(size_t axis) const { return shape_.at(axis); }
  int64_t size() const { return size_; }
  size_t byteSize() const { return static_cast<size_t>(size_) * elementSize(dtype_); }

  const std::byte* bytes() const { return static_cast<const std::byte*>(data_); }
  std::byte* bytes() { return static_cast<std::byte*>(data_); }

  /// Throws where T is not the tensor's type.
  template <typename T>
  const T* data() const {
    requireType(dtypeOf<T>());
    return static_cast<const T*>(data_);
  }
  template <typename T>
  T* data() {
    requireType(dtypeOf<T>());
    return static_cast<T*>(data_);
  }
  template <typename T>
  std::span<const T> values() const {
    return {data<T>(), static_cast<size_t>(size_)};
  }
  template <typename T>
  std::span<T> values() {
    return {data<T>(), static_cast<size_t>(size_)};
  }
  std::span<const std::string> strings() const;
  std::span<std::string> strings();
  const std::vector<Tensor>& items() const;

  /// One element of any numeric type, by its flat index. Bounds are checked.
  double numberAt(int64_t index) const;
  int64_t integerAt(int64_t index) const;
  /// All elements as integers: for shapes, axes and indices.
  std::vector<int64_t> integers() const;

  /// The same elements under another shape.
  Tensor reshaped(Shape shape) const;
  /// Looks at the elements of `other`, keeping this shape. Allocates nothing.
  void shareElementsOf(const Tensor& other);
  Tensor clone() const;
  /// Converts as a C cast does, but floats saturate. Shares the elements where the type is the same.
  Tensor converted(DType dtype) const;

 private:
  void requireType(DType dtype) const;

  DType dtype_ = DType::Unknown;
  Shape shape_;
  int64_t size_ = 0;
  void* data_ = nullptr;
  std::shared_ptr<const void> owner_;
};

/// Throws where a tensor of this type and shape would be above `limits().tensorBytes`.
size_t checkedByteSize(DType dtype, const Shape& shape);
/// Zero-filled memory, aligned to 64 bytes.
std::shared_ptr<std::byte> allocateAligned(size_t bytes);

}  // namespace opscope

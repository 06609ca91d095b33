#include "core/tensor/tensor.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "core/tensor/error.hpp"
#include "core/tensor/limits.hpp"

namespace opscope {

size_t checkedByteSize(DType dtype, const Shape& shape) {
  const size_t each = dtype == DType::String ? sizeof(std::string) : elementSize(dtype);
  const size_t bytes = static_cast<size_t>(elementCount(shape)) * each;
  if (bytes > static_cast<size_t>(limits().tensorBytes)) {
    fail("a {} tensor of shape {} needs {} MB, above the limit of {} MB. If that is intended, raise --max-tensor-mb",
         dtypeName(dtype), shapeText(shape), bytes >> 20U, limits().tensorBytes >> 20);
  }
  return bytes;
}

std::shared_ptr<std::byte> allocateAligned(size_t bytes) {
  constexpr size_t kAlignment = 64;
  // calloc leaves large blocks untouched until they are used, which aligned_alloc with memset would not.
  size_t space = bytes + kAlignment;
  void* start = std::calloc(space, 1);
  if (start == nullptr)
    fail("out of memory while allocating {} MB. Close other programs or use a smaller input", bytes >> 20U);
  const std::shared_ptr<void> block(start, [](void* memory) { std::free(memory); });
  return {block, static_cast<std::byte*>(std::align(kAlignment, bytes, start, space))};
}

Tensor::Tensor() = default;
Tensor::Tensor(const Tensor&) = default;
Tensor::Tensor(Tensor&&) noexcept = default;
Tensor& Tensor::operator=(const Tensor&) = default;
Tensor& Tensor::operator=(Tensor&&) noexcept = default;
Tensor::~Tensor() = default;

Tensor::Tensor(DType dtype, Shape shape) : dtype_(dtype), shape_(std::move(shape)), size_(elementCount(shape_)) {
  const size_t bytes = checkedByteSize(dtype, shape_);
  if (dtype == DType::String) {
    *this = ofStrings(shape_, std::vector<std::string>(size_));
  } else if (dtype == DType::List) {
    *this = listOf({});
  } else {
    auto memory = allocateAligned(bytes);
    data_ = memory.get();
    owner_ = std::move(memory);
  }
}

Tensor Tensor::view(DType dtype, Shape shape, const void* data, std::shared_ptr<const void> owner) {
  Tensor tensor;
  tensor.dtype_ = dtype;
  tensor.size_ = elementCount(shape);
  tensor.shape_ = std::move(shape);
  tensor.data_ = const_cast<void*>(data);
  tensor.owner_ = std::move(owner);
  return tensor;
}

Tensor Tensor::copyOf(DType dtype, Shape shape, std::span<const std::byte> bytes) {
  const size_t expected = static_cast<size_t>(elementCount(shape)) * elementSize(dtype);
  if (bytes.size() != expected) {
    fail("a {} tensor of shape {} needs {} bytes, but there are {}", dtypeName(dtype), shapeText(shape), expected,
         bytes.size());
  }
  Tensor tensor(dtype, std::move(shape));
  std::ranges::copy(bytes, tensor.bytes());
  return tensor;
}

Tensor Tensor::listOf(std::vector<Tensor> items) {
  const auto owner = std::make_shared<std::vector<Tensor>>(std::move(items));
  return view(DType::List, {}, owner.get(), owner);
}

Tensor Tensor::ofStrings(Shape shape, std::vector<std::string> strings) {
  if (elementCount(shape) != std::ssize(strings))
    fail("{} strings do not fill the shape {}", strings.size(), shapeText(shape));
  const auto owner = std::make_shared<std::vector<std::string>>(std::move(strings));
  return view(DType::String, std::move(shape), owner->data(), owner);
}

Tensor Tensor::ofInts(const std::vector<int64_t>& values) {
  return of<int64_t>({std::ssize(values)}, values).converted(DType::Int32);
}

std::span<const std::string> Tensor::strings() const {
  requireType(DType::String);
  return {static_cast<const std::string*>(data_), static_cast<size_t>(size_)};
}

std::span<std::string> Tensor::strings() {
  requireType(DType::String);
  return {static_cast<std::string*>(data_), static_cast<size_t>(size_)};
}

const std::vector<Tensor>& Tensor::items() const {
  requireType(DType::List);
  return *static_cast<const std::vector<Tensor>*>(data_);
}

std::vector<int64_t> Tensor::integers() const {
  const Tensor wide = converted(DType::Int64);
  return {wide.values<int64_t>().begin(), wide.values<int64_t>().end()};
}

Tensor Tensor::reshaped(Shape shape) const {
  if (elementCount(shape) != size_) fail("cannot reshape {} to {}", shapeText(shape_), shapeText(shape));
  return view(dtype_, std::move(shape), data_, owner_);
}

void Tensor::shareElementsOf(const Tensor& other) {
  other.requireType(dtype_);
  if (other.size_ != size_) fail("cannot reshape {} to {}", shapeText(other.shape_), shapeText(shape_));
  data_ = other.data_;
  owner_ = other.owner_;
}

Tensor Tensor::clone() const {
  if (dtype_ == DType::String) return ofStrings(shape_, {strings().begin(), strings().end()});
  if (elementSize(dtype_) == 0) return *this;  // absent, or a list, which is never changed in place
  return copyOf(dtype_, shape_, {bytes(), byteSize()});
}

void Tensor::requireType(DType dtype) const {
  if (dtype != dtype_) fail("expected a {} tensor, but got {}", dtypeName(dtype), dtypeName(dtype_));
}

}  // namespace opscope

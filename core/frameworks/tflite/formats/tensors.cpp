#include "core/frameworks/tflite/formats/tensors.hpp"

#include <algorithm>

#include "core/formats/reading.hpp"
#include "core/frameworks/tflite/formats/builtins.hpp"
#include "core/frameworks/tflite/formats/model_fields.hpp"
#include "core/frameworks/tflite/formats/sparse.hpp"
#include "core/tensor/limits.hpp"

namespace opscope::tflite {
namespace {

/// The kinds of details that can take the place of a quantisation's scales and zero points.
struct DetailsKind {
  enum { None = 0, Custom = 1, Blockwise = 2, MultiAxis = 3 };
};
struct BlockwiseField {
  enum { Scales = 0, ZeroPoints = 1, Size = 2, Count };
};
struct ExternalField {
  enum { Id = 0, Group = 1, Offset = 2, Length = 3, Packing = 4 };
};

int typeCodeOf(const FlatTable& tensor) { return tensor.scalar<uint8_t>(TensorField::Type); }

int detailsKindOf(const FlatTable& quantization) {
  return quantization.scalar<uint8_t>(QuantizationField::DetailsKind);
}

Quantization quantizationOf(const FlatTable& table) {
  if (detailsKindOf(table) != DetailsKind::None) return {};
  Quantization result{.scales = table.numbers<float>(QuantizationField::Scales)};
  if (!result) return {};
  result.zeroPoints = table.numbers<int64_t>(QuantizationField::ZeroPoints);
  result.axis = table.scalar<int32_t>(QuantizationField::Axis);
  return result;
}

/// A count, the offset of each string and of the end, then the text.
Tensor stringsIn(const Blob& stored, const Shape& shape) {
  const FlatBuffer flat(stored.bytes);
  const int64_t count = flat.at<int32_t>(0);
  if (count != elementCount(shape)) failDamaged("its strings do not fill its shape");
  std::vector<std::string> strings;
  for (int64_t i = 1; i <= count; ++i) {
    const uint64_t start = flat.at<uint32_t>(4 * i);
    strings.emplace_back(Blob{flat.range(start, flat.at<uint32_t>(4 * i + 4) - start)}.text());
  }
  return Tensor::ofStrings(shape, std::move(strings));
}

/// The first element is in the lowest bits.
Tensor widened(const Blob& stored, TensorType type, const Shape& shape) {
  Tensor wide(type.dtype, shape);
  const int range = 1 << type.packedBits;
  for (int64_t i = 0; i < wide.size(); ++i) {
    const int64_t bit = i * type.packedBits;
    const int value = std::to_integer<int>(stored.bytes[bit / 8] >> (bit % 8)) % range;
    wide.bytes()[i] = static_cast<std::byte>(type.dtype == DType::Int8 && value >= range / 2 ? value - range : value);
  }
  return wide;
}

size_t bitsOf(TensorType type) { return type.packedBits != 0 ? type.packedBits : 8 * elementSize(type.dtype); }

}  // namespace

Shape storedShape(const FlatTable& tensor) {
  Shape shape = tensor.ints(TensorField::Sizes);
  checkRank(shape.size());
  return shape;
}

bool isVariable(const FlatTable& tensor) { return tensor.flag(TensorField::IsVariable); }

bool isSparse(const FlatTable& tensor) { return static_cast<bool>(tensor.table(TensorField::Sparsity)); }

int packedBits(const FlatTable& tensor) { return tensorType(typeCodeOf(tensor)).packedBits; }

std::string unknownEncoding(const FlatTable& tensor, bool isConstant) {
  const DType dtype = tensorType(typeCodeOf(tensor)).dtype;
  if (dtype == DType::Unknown) return fmt::format("has TFLite's type number {}", typeCodeOf(tensor));
  const FlatTable quantization = tensor.table(TensorField::Quantization);
  if (isInteger(dtype) && quantization.hasFieldsFrom(QuantizationField::Count))
    return "has quantisation fields of a newer schema";
  switch (const int kind = detailsKindOf(quantization)) {
    case DetailsKind::None: return {};
    case DetailsKind::Custom: return "has custom quantisation details";
    case DetailsKind::MultiAxis: return "has multi-axis quantisation details";
    case DetailsKind::Blockwise: break;
    default: return fmt::format("has quantisation details of kind {}", kind);
  }
  if (!isConstant || !isInteger(dtype)) return "has blockwise quantisation without being a constant of integers";
  const bool isNewer = quantization.table(QuantizationField::Details).hasFieldsFrom(BlockwiseField::Count);
  return isNewer ? "has blockwise quantisation with fields of a newer schema" : "";
}

DeclaredTensor declaredTensor(const FlatTable& tensor) {
  DeclaredTensor declared{.name = tensor.string(TensorField::Name), .dtype = tensorType(typeCodeOf(tensor)).dtype};
  Shape shape = storedShape(tensor);
  const Shape signature = tensor.ints(TensorField::Signature);
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] < 0 || (signature.size() == shape.size() && signature[axis] < 0)) shape[axis] = -1;
  }
  if (!shape.empty() || tensor.flag(TensorField::HasRank)) declared.shape = std::move(shape);
  // Converters leave calibration results on float tensors, which TFLite ignores.
  if (isInteger(declared.dtype)) declared.quantization = quantizationOf(tensor.table(TensorField::Quantization));
  return declared;
}

WeightStore::WeightStore(const ModelFile& file, FlatBuffer& flat, const FlatTable& model)
    : file_(file),
      flat_(flat),
      buffers_(model.tables(ModelField::Buffers)),
      externalGroups_(model.tables(ModelField::ExternalGroups)) {
  for (const FlatTable& buffer : model.tables(ModelField::ExternalBuffers)) {
    externalBuffers_[buffer.scalar<uint32_t>(ExternalField::Id)] = buffer;
  }
  for (const FlatTable& entry : model.tables(ModelField::Metadata)) {
    isCompressed_ = isCompressed_ || entry.string(0) == "COMPRESSION_METADATA";
  }
}

std::string WeightStore::unknownStorage(const FlatTable& tensor) const {
  if (isCompressed_) return "may be stored with TFLite Micro's compression";
  const auto id = tensor.scalar<uint32_t>(TensorField::External);
  if (const auto external = externalBuffers_.find(id); id != 0 && external != externalBuffers_.end()) {
    const std::string packing = external->second.string(ExternalField::Packing);
    if (!packing.empty() && packing != "unpacked") return fmt::format("is stored with the packing '{}'", packing);
  }
  return unknownEncoding(tensor, true);
}

std::optional<BlockScales> WeightStore::blockScales(const FlatTable& tensor, const std::vector<FlatTable>& tensors) {
  const FlatTable quantization = tensor.table(TensorField::Quantization);
  if (detailsKindOf(quantization) != DetailsKind::Blockwise) return std::nullopt;
  const auto constantAt = [&](int32_t index) {
    const FlatTable& other = itemAt(tensors, index, "tensor");
    const Blob stored = bytesOf(other);
    return stored.bytes.empty() || !unknownStorage(other).empty() ? Tensor() : decode(other, stored);
  };
  const FlatTable details = quantization.table(QuantizationField::Details);
  BlockScales blocks{details.scalar<int32_t>(BlockwiseField::Size),
                     constantAt(details.scalar<int32_t>(BlockwiseField::Scales))};
  if (!isFloating(blocks.scales.dtype())) fail("its blockwise scales are no constant of floats");
  const auto zeroPointsAt = details.scalar<int32_t>(BlockwiseField::ZeroPoints);
  if (zeroPointsAt == -1) return blocks;
  const Tensor zeroPoints = constantAt(zeroPointsAt);
  const bool areIntegers = isInteger(zeroPoints.dtype());
  // TFLite's kernels never read the field, and where a writer leaves it out, it points at whatever tensor is first.
  if (zeroPointsAt == 0 && !(areIntegers && zeroPoints.shape() == blocks.scales.shape())) return blocks;
  if (!areIntegers) fail("its blockwise zero points are no constant of integers");
  blocks.zeroPoints = zeroPoints;
  return blocks;
}

Blob WeightStore::bytesOf(const FlatTable& tensor) {
  if (const auto id = tensor.scalar<uint32_t>(TensorField::External); id != 0) return externalBytes(id);
  return buffer(tensor.scalar<uint32_t>(TensorField::Buffer));
}

Blob WeightStore::buffer(uint32_t index) const {
  if (index == 0) return {};
  const FlatTable& buffer = itemAt(buffers_, index, "buffer");
  // Large models keep their weights after the flatbuffer. An offset of 1 is the converter's mark for "none".
  const auto offset = buffer.scalar<uint64_t>(BufferField::Offset);
  return {
      offset > 1 ? flat_.range(offset, buffer.scalar<uint64_t>(BufferField::Size)) : buffer.bytes(BufferField::Data),
      file_.content.owner};
}

Blob WeightStore::externalBytes(uint32_t id) {
  const auto found = externalBuffers_.find(id);
  if (found == externalBuffers_.end()) failDamaged("it refers to an external buffer that it does not list");
  const FlatTable& buffer = found->second;
  const std::string path =
      itemAt(externalGroups_, buffer.scalar<uint32_t>(ExternalField::Group), "weight file").string(0);
  if (file_.folder == nullptr) fail("its weights are in '{}'. Open the model from the folder that has that file", path);
  Blob& content = externalFiles_[path];
  if (!content.owner) content = file_.folder->read(path);
  return within("weight file", path, [&] {
    const auto offset = buffer.scalar<uint64_t>(ExternalField::Offset);
    return Blob{FlatBuffer(content.bytes).range(offset, buffer.scalar<uint64_t>(ExternalField::Length)), content.owner};
  });
}

void WeightStore::countUnpacked(DType dtype, const Shape& shape) {
  unpackedBytes_ += checkedByteSize(dtype, shape);
  if (unpackedBytes_ > static_cast<size_t>(limits().unpackedBytes)) {
    fail("the weights unpack to more than the limit of {} MB. If that is intended, raise --max-unpacked-mb",
         limits().unpackedBytes >> 20);
  }
}

Tensor WeightStore::plainElements(int typeCode, const Shape& shape, const Blob& stored) {
  const TensorType type = tensorType(typeCode);
  const int64_t count = elementCount(shape);
  const size_t needed = (count * bitsOf(type) + 7) / 8;
  if (stored.bytes.size() < needed) {
    failDamaged(
        fmt::format("the shape {} needs {} bytes, but there are {}", shapeText(shape), needed, stored.bytes.size()));
  }
  Tensor& elements = decoded_[{stored.bytes.data(), typeCode, count}];
  if (elements) return elements.reshaped(shape);
  if (type.dtype == DType::String) {
    elements = stringsIn(stored, shape);
  } else if (type.packedBits != 0) {
    elements = widened(stored, type, shape);
  } else {
    elements = tensorIn({stored.bytes.first(needed), stored.owner}, type.dtype, shape);
  }
  const bool isCopy = elements.bytes() != stored.bytes.data();
  if (isCopy && stored.owner == file_.content.owner)
    flat_.spend(type.dtype == DType::String ? stored.bytes.size() : needed);
  if (isCopy) countUnpacked(type.dtype, shape);
  return elements;
}

Tensor WeightStore::decode(const FlatTable& tensor, const Blob& stored) {
  const int typeCode = typeCodeOf(tensor);
  const TensorType type = tensorType(typeCode);
  const Shape shape = storedShape(tensor);
  const size_t bits = bitsOf(type);
  if (bits == 0) return type.dtype == DType::String ? plainElements(typeCode, shape, stored) : Tensor();
  const FlatTable sparsity = tensor.table(TensorField::Sparsity);
  if (!sparsity) return plainElements(typeCode, shape, stored);
  countUnpacked(type.dtype, shape);
  flat_.spend(stored.bytes.size());
  const auto count = static_cast<int64_t>(stored.bytes.size() * 8 / bits);
  return densify(sparsity, plainElements(typeCode, {count}, stored), shape);
}

Tensor WeightStore::initialValue(const FlatTable& tensor) {
  const DeclaredTensor declared = declaredTensor(tensor);
  const Shape shape = storedShape(tensor);
  if (elementSize(declared.dtype) == 0 && elementCount(shape) != 0) return {};
  countUnpacked(declared.dtype, shape);
  Tensor value(declared.dtype, shape);
  const std::vector<int64_t>& zeros = declared.quantization.zeroPoints;
  if (declared.dtype == DType::Int8 && !zeros.empty() && zeros[0] != 0) {
    flat_.spend(value.byteSize());
    std::ranges::fill(value.values<int8_t>(), static_cast<int8_t>(zeros[0]));
  }
  return value;
}

}  // namespace opscope::tflite

#pragma once

#include <onnx.pb.h>

#include <map>

#include "core/formats/format.hpp"

namespace opscope::onnx {

/// What a declaration says about a tensor, a sequence or a map.
DeclaredTensor declaredTensor(const schema::Declaration& declaration);

/// Reads stored tensors, and takes their bytes out of the messages where it can.
class TensorReader {
 public:
  explicit TensorReader(const Folder* folder) : folder_(folder) {}

  /// A Const. Where its external file is missing it has no value, and says so.
  Node constant(schema::Tensor& stored);
  Node constant(schema::SparseTensor& stored);
  /// Throws where its external file is missing.
  Tensor tensor(schema::Tensor& stored);
  Tensor tensor(schema::SparseTensor& stored);

  /// The external files that were asked for in vain.
  std::vector<std::string> missingFiles() const;

 private:
  /// Nothing where the file is missing.
  std::optional<Blob> externalBytes(const schema::Tensor& stored);
  void countUnpacked(size_t bytes);

  const Folder* folder_;
  std::map<std::string, std::optional<Blob>> files_;
  size_t unpackedBytes_ = 0;
};

}  // namespace opscope::onnx

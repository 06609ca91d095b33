#pragma once

// The field numbers of the tables that make up a model.
namespace opscope::tflite {

struct ModelField {
  enum {
    Version = 0,
    OpCodes = 1,
    Subgraphs = 2,
    Description = 3,
    Buffers = 4,
    Metadata = 6,
    Signatures = 7,
    ExternalGroups = 8,
    ExternalBuffers = 9
  };
};
struct OpCodeField {
  enum { ShortCode = 0, CustomName = 1, Version = 2, Code = 3 };
};
struct SubgraphField {
  enum { Tensors = 0, Inputs = 1, Outputs = 2, Operators = 3, Name = 4 };
};
struct OperatorField {
  enum {
    OpCode = 0,
    Inputs = 1,
    Outputs = 2,
    OptionsKind = 3,
    Options = 4,
    Custom = 5,
    Intermediates = 8,
    CustomOffset = 9,
    CustomSize = 10
  };
};
struct TensorField {
  enum {
    Sizes = 0,
    Type = 1,
    Buffer = 2,
    Name = 3,
    Quantization = 4,
    IsVariable = 5,
    Sparsity = 6,
    Signature = 7,
    HasRank = 8,
    External = 10
  };
};
struct QuantizationField {
  enum { Scales = 2, ZeroPoints = 3, DetailsKind = 4, Details = 5, Axis = 6, Count };
};
struct BufferField {
  enum { Data = 0, Offset = 1, Size = 2 };
};
struct SignatureField {
  enum { Inputs = 0, Outputs = 1, Key = 2, Subgraph = 4 };
};
/// Of a signature's input or output, and of an item of metadata.
struct EntryField {
  enum { Name = 0, Index = 1 };
};

}  // namespace opscope::tflite

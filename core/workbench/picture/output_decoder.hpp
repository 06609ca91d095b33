#pragma once

#include "core/framework/model_hints.hpp"
#include "core/workbench/engine/model_inputs.hpp"
#include "core/workbench/picture/labels.hpp"
#include "core/workbench/picture/overlay.hpp"

namespace opscope {

enum class OutputKind : uint8_t { Classes, Boxes, Mask, Keypoints };
inline constexpr std::array<std::string_view, 4> kOutputKindNames{"classes", "boxes", "mask", "keypoints"};

inline std::string_view nameOf(OutputKind kind) { return kOutputKindNames.at(static_cast<size_t>(kind)); }

/// What the user says about drawing a model's outputs.
struct DrawingChoices {
  std::optional<OutputKind> kind;        ///< nothing leaves it to a guess
  std::shared_ptr<const Labels> labels;  ///< in the place of any that the model's file has
};

struct DecodedOutputs {
  std::optional<OutputKind> kind;  ///< nothing where they cannot be drawn
  Overlay overlay;
  std::string account;             ///< a sentence on what was drawn and whether that is a guess, or on why nothing was
  std::vector<std::string> notes;  ///< what is amiss with the labels or the metadata
};

/// The picture that a run was fed.
struct FedPicture {
  std::string input;  ///< its name, as in the request
  Tensor pixels;      ///< as a frame's
};
/// The first input that is fed a frame or an image file, which is read.
std::optional<FedPicture> fedPicture(const RunRequest& request);

/// Turns the outputs of one model into an overlay. It keeps to its first guess, so that a live picture holds still.
class OutputDecoder {
 public:
  explicit OutputDecoder(std::shared_ptr<const Graph> graph);

  /// The range that the file's metadata asks of pictures, where it is one that can be chosen.
  std::optional<PixelRange> statedRange() const;
  /// `outputs` are those of `fed.fetches`.
  DecodedOutputs decode(const FedPicture& picture, const BoundRequest& fed, std::span<const Tensor> outputs,
                        const DrawingChoices& choices);

 private:
  std::shared_ptr<const Graph> graph_;
  ModelHints hints_;
  std::shared_ptr<const Labels> packedLabels_;
  std::optional<OutputKind> guess_;
};

}  // namespace opscope

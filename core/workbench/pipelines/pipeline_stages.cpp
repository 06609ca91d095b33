#include "core/workbench/pipelines/pipeline_stages.hpp"

#include "core/catalog/catalog.hpp"

namespace opscope {
namespace {

constexpr const char* kWhenFlipped = "only when the input is flipped";
constexpr const char* kWhenSearching = "only while looking for a hand";
constexpr const char* kWhenFound = "only when a palm is found";

/// Writes a small graph of the kernels that a library would call.
class StageWriter {
 public:
  explicit StageWriter(const TrackerOptions& options) : options_(options) { graph_.dialect = &libraryDialect(); }

  TensorRef input(std::string name, DType dtype, const Shape& shape) {
    const TensorRef tensor{graph_.add(makePlaceholder(std::move(name), dtype, shape))};
    graph_.inputs.push_back({tensor});
    feeds_.push_back({tensor, dtype, shape});
    return tensor;
  }
  TensorRef floats(std::string name, const Shape& shape) { return input(std::move(name), DType::Float32, shape); }
  TensorRef frame() { return input("frame", DType::UInt8, {1, options_.height, options_.width, 3}); }
  TensorRef floatFrame() { return op("to_float", "Cast", {frame()}, {Attribute::ofType("DstT", DType::Float32)}); }

  TensorRef constant(std::string name, Tensor value) {
    return {graph_.add(makeConstant(std::move(name), std::move(value)))};
  }
  TensorRef number(std::string name, double value) {
    return constant(std::move(name), Tensor::scalar(static_cast<float>(value)));
  }
  TensorRef square(int side) { return constant("size", Tensor::ofInts({side, side})); }

  TensorRef op(std::string name, std::string kind, std::vector<TensorRef> inputs,
               std::vector<Attribute> attributes = {}) {
    return {graph_.add({.name = std::move(name),
                        .op = std::move(kind),
                        .inputs = std::move(inputs),
                        .attributes = std::move(attributes)})};
  }

  /// From 0 to 255 into the range and the layout that the model takes.
  TensorRef normalized(TensorRef image, const PipelineModel& model) {
    const double span = model.inputHigh - model.inputLow;
    image = op("to_unit", "RealDiv", {image, number("white", 255)});
    if (model.inputLow != 0) image = op("centre", "Sub", {image, number("zero_level", -model.inputLow / span)});
    if (span != 1) image = op("stretch", "Mul", {image, number("span", span)});
    if (model.isChannelsFirst)
      image = op("to_planes", "Transpose", {image, constant("order", Tensor::ofInts({0, 3, 1, 2}))});
    return image;
  }

  /// The stage gives the first `outputs` outputs of the node `last`.
  PipelineStage finish(PipelineStage stage, TensorRef last, int32_t outputs = 1) {
    for (int32_t port = 0; port < outputs; ++port) {
      stage.fetches.push_back({last.node, port});
      graph_.outputs.push_back({stage.fetches.back()});
    }
    stage.feeds = std::move(feeds_);
    stage.graph = std::make_shared<const Graph>(std::move(graph_));
    return stage;
  }

 private:
  TrackerOptions options_;
  Graph graph_;
  std::vector<Feed> feeds_;
};

class StageMaker {
 public:
  StageMaker(const Pipeline& pipeline, const TrackerOptions& options)
      : pipeline_(pipeline), recipe_(pipeline.recipe), options_(options) {}

  std::vector<PipelineStage> mediaPipe() const {
    return {flip(),
            transform(resizeStage({{0, 0}}), pipeline_.palm, recipe_.palmSize, "constant"),
            palm(),
            weightedSuppression(),
            transform(cropStage(1), pipeline_.landmarks, recipe_.landmarkSize, "nearest"),
            landmarks()};
  }

  std::vector<PipelineStage> handpose() const { return {stretch(), palm(), bestBox(), rotateAndCrop(), landmarks()}; }

 private:
  static PipelineStage resizeStage(std::vector<PipelineStage::Link> links) {
    return {.name = "resize", .condition = kWhenSearching, .role = &TrackerStages::resize, .links = std::move(links)};
  }
  PipelineStage selectStage() const {
    return {.name = "select",
            .condition = kWhenSearching,
            .role = &TrackerStages::select,
            .links = {{0, 0}, {1, pipeline_.palm.outputs.size() - 1}}};
  }
  /// The feeds after the frame say where the palm is.
  static PipelineStage cropStage(size_t regionFeeds) {
    PipelineStage stage{.name = "crop", .condition = kWhenFound, .role = &TrackerStages::crop};
    for (size_t feed = 1; feed <= regionFeeds; ++feed) stage.links.push_back({feed, 0});
    return stage;
  }

  static PipelineStage model(PipelineStage stage, const PipelineModel& source, int size) {
    stage.graph = source.graph;
    stage.feeds = {{source.graph->inputs[0].tensor, DType::Float32, source.inputShape(size)}};
    stage.fetches = source.outputs;
    stage.modelPath = source.path;
    stage.links = {{0, 0}};
    return stage;
  }
  PipelineStage palm() const {
    return model({"palm", kWhenSearching, &TrackerStages::palm}, pipeline_.palm, recipe_.palmSize);
  }
  PipelineStage landmarks() const {
    return model({"landmarks", kWhenFound, &TrackerStages::landmarks}, pipeline_.landmarks, recipe_.landmarkSize);
  }

  PipelineStage flip() const {
    StageWriter writer(options_);
    const TensorRef flipped = writer.op("mirror", "FlipLeftRight", {writer.frame()});
    return writer.finish({"flip", kWhenFlipped, &TrackerStages::flip}, flipped);
  }

  PipelineStage transform(PipelineStage stage, const PipelineModel& reader, int size, const char* fillMode) const {
    StageWriter writer(options_);
    const TensorRef sampled =
        writer.op("sample", "Transform", {writer.floatFrame(), writer.floats("transform", {1, 8})},
                  {Attribute::ofString("interpolation", "bilinear"), Attribute::ofString("fillMode", fillMode),
                   Attribute::ofFloat("fillValue", 0), Attribute::ofInts("outputShape", {size, size})});
    return writer.finish(std::move(stage), writer.normalized(sampled, reader));
  }

  PipelineStage stretch() const {
    StageWriter writer(options_);
    const TensorRef resized =
        writer.op("sample", "ResizeBilinear", {writer.floatFrame(), writer.square(recipe_.palmSize)},
                  {Attribute::ofBool("align_corners", false), Attribute::ofBool("half_pixel_centers", false)});
    return writer.finish(resizeStage({}), writer.normalized(resized, pipeline_.palm));
  }

  PipelineStage rotateAndCrop() const {
    StageWriter writer(options_);
    const TensorRef turned = writer.op(
        "turn", "RotateWithOffset", {writer.floatFrame(), writer.floats("radians", {}), writer.floats("center", {2})},
        {Attribute::ofFloat("fillValue", 0)});
    const TensorRef cut =
        writer.op("cut", "CropAndResize",
                  {turned, writer.floats("box", {1, 4}), writer.constant("box_index", Tensor::ofInts({0})),
                   writer.square(recipe_.landmarkSize)},
                  {Attribute::ofString("method", "bilinear"), Attribute::ofFloat("extrapolation_value", 0)});
    return writer.finish(cropStage(3), writer.normalized(cut, pipeline_.landmarks));
  }

  std::vector<TensorRef> suppressionInputs(StageWriter& writer, int64_t rowLength, int32_t most) const {
    return {writer.floats("boxes", {recipe_.anchorCount(), rowLength}),
            writer.floats("scores", {recipe_.anchorCount()}), writer.constant("most", Tensor::scalar(most)),
            writer.number("overlap", recipe_.palmOverlap), writer.number("threshold", recipe_.palmThreshold)};
  }

  PipelineStage weightedSuppression() const {
    StageWriter writer(options_);
    const TensorRef merged =
        writer.op("merge", "WeightedNonMaxSuppression", suppressionInputs(writer, kPalmNumbers, options_.maxHands));
    return writer.finish(selectStage(), merged, 3);
  }

  PipelineStage bestBox() const {
    StageWriter writer(options_);
    // Padding fixes the output's shape, so that a frame allocates nothing.
    const TensorRef best = writer.op("best", "NonMaxSuppressionV3", suppressionInputs(writer, 4, 1),
                                     {Attribute::ofBool("pad_to_max_output_size", true)});
    return writer.finish(selectStage(), best);
  }

  const Pipeline& pipeline_;
  const TrackerRecipe& recipe_;
  const TrackerOptions& options_;
};

}  // namespace

std::vector<PipelineStage> pipelineStages(const Pipeline& pipeline, const TrackerOptions& options) {
  const StageMaker maker(pipeline, options);
  return pipeline.recipe.kind == TrackerKind::MediaPipe ? maker.mediaPipe() : maker.handpose();
}

}  // namespace opscope

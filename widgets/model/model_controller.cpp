#include "widgets/model/model_controller.hpp"

#include <QRegularExpression>

#include "core/resources/data_paths.hpp"
#include "core/runtime/node_error.hpp"
#include "widgets/model/model_pictures.hpp"
#include "widgets/state/text.hpp"

namespace opscope {
namespace {

constexpr auto kTopic = "model";
constexpr int kResultEveryMs = 200;

std::optional<Shape> sizesIn(const QString& text) {
  static const QRegularExpression kSeparators("[x×,\\s]+");
  Shape shape;
  for (const QString& word : text.split(kSeparators, Qt::SkipEmptyParts)) {
    bool isNumber = false;
    shape.push_back(word.toLongLong(&isNumber));
    if (!isNumber || shape.back() < 0) return std::nullopt;
  }
  return shape;
}

}  // namespace

/// A copy of all that a task needs, for its own thread.
struct ModelController::Order {
  Task task;
  std::shared_ptr<const Document> document;
  RunRequest request;
  std::vector<bool> isLive;
  RunSettings settings;
  std::optional<SourceSettings> source;
  int64_t firstFrame = 0;
  Frame newest;

  bool takeFrame(FrameSource& frames, const std::stop_token& stop) {
    const std::optional<Frame> frame = frames.next(stop);
    for (size_t i = 0; frame && i < isLive.size(); ++i) {
      if (isLive[i]) request.inputs[i].picture = frame->pixels;
    }
    if (frame) newest = *frame;
    return frame.has_value();
  }

  std::unique_ptr<FrameSource> openAtFirstFrame(const SourceWarning& warn, const std::stop_token& stop) {
    std::unique_ptr<FrameSource> frames = openSource(*source, dataPath("demo"), warn);
    if (firstFrame > 0) frames->seek(firstFrame);
    if (!takeFrame(*frames, stop)) fail("The source gave no frame. Choose another.");
    return frames;
  }
};

ModelController::ModelController(Workspace& workspace, LiveController& live)
    : workspace_(workspace), live_(live), pictures_(new ModelPictures(workspace)) {
  pictures_->setParent(this);
  connect(&workspace, &Workspace::documentChanged, this, &ModelController::followDocument);
  connect(&live, &LiveController::stateChanged, this, &ModelController::followSettings);
}

void ModelController::followDocument() {
  const auto graph = workspace_.showsFile() ? workspace_.document()->graph : nullptr;
  if (graph == graph_) return;
  stop();
  reshaping_.cancel();
  if (!graph) {
    const std::scoped_lock untilTheCameraIsFree(sourceMutex_);
  }
  workspace_.withdraw(kTopic);
  graph_ = graph;
  result_.reset();
  pictures_->reset();
  if (graph) request_.pixels.range = OutputDecoder(graph).statedRange().value_or(request_.pixels.range);
  request_.inputs.assign(graph ? graph->inputs.size() : 0, {});
  isLive_.assign(request_.inputs.size(), false);
  for (size_t i = 0; i < isLive_.size(); ++i) request_.inputs[i].name = tensorName(*graph, graph->inputs[i].tensor);
  emit modelChanged();
  emit resultChanged();
  askForShape(false);
}

void ModelController::followSettings() {
  const bool retimes = result_ && task_ == Task::Profile && settings_.run.fuse != live_.settings().run.fuse;
  if (retimes || (isRunning_ && settings_ != live_.settings())) start(task_);
}

bool ModelController::askForShape(bool isProblem) {
  for (size_t i = 0; i < isLive_.size(); ++i) {
    const InputChoice& choice = request_.inputs[i];
    const bool isSettled = choice.shape || isLive_[i] || !choice.file.empty();
    if (isSettled || assumedShape(declaredInput(*graph_, graph_->inputs[i]).shape)) continue;
    const QString text = "The input '" + displayText(choice.name) +
                         "' has a dynamic shape. Give its sizes, or feed it an image or a .npy file.";
    workspace_.post({kTopic, text, isProblem, {{"Give the sizes", [this, i] { emit shapeWanted(i); }}}});
    if (isProblem) emit shapeWanted(i);
    return true;
  }
  return false;
}

void ModelController::feed(size_t input, const InputChoice& choice, bool isLive) {
  request_.inputs.at(input).file = choice.file;
  request_.inputs[input].fill = choice.fill;
  isLive_[input] = isLive;
  emit inputsChanged();
  if (isRunning_) start(task_);
}

bool ModelController::setShape(size_t input, const QString& text) {
  const bool isScalar = text.trimmed().toLower() == "scalar";
  const std::optional<Shape> shape = isScalar ? Shape() : sizesIn(text);
  if (!shape) {
    workspace_.post(
        {kTopic, "'" + text + "' is not a shape. Give every size, as in 1×256×256×3, or type scalar.", true});
    return false;
  }
  const DeclaredShape wanted = shape->empty() && !isScalar ? std::nullopt : shape;
  if (std::exchange(request_.inputs.at(input).shape, wanted) == wanted) return true;
  emit inputsChanged();
  stop();
  workspace_.withdraw(kTopic);
  askForShape(false);
  reshaping_.start(
      [this, document = workspace_.document(), choices = request_.inputs](const std::stop_token&) {
        return [this, shaped = withShapes(document, choices)] { workspace_.setDocument(shaped); };
      },
      [this](const QString& message) { blame(message, {}); });
  return true;
}

void ModelController::setPixels(PixelFormat pixels) {
  if (std::exchange(request_.pixels, pixels) != pixels) emit inputsChanged();
  if (isRunning_) start(task_);
}

ModelController::Order ModelController::orderFor(Task task) {
  Order order{task,         workspace_.document(),        request_, isLive_, live_.settings().run,
              std::nullopt, std::exchange(firstFrame_, 0)};
  if (std::find(isLive_.begin(), isLive_.end(), true) != isLive_.end()) order.source = live_.lendSource();
  return order;
}

std::function<RunRequest(const std::stop_token&)> ModelController::freezeInputs() {
  stop();
  return [this, given = orderFor(Task::Run)](const std::stop_token& stop) {
    Order order = given;
    const std::scoped_lock lock(sourceMutex_);
    if (order.source) order.openAtFirstFrame(live_.sourceWarning(), stop);
    return order.request;
  };
}

void ModelController::start(Task task) {
  stop();
  if (!graph_ || askForShape(true)) return;
  workspace_.withdraw(kTopic);
  reshaping_.cancel();
  task_ = task;
  settings_ = live_.settings();
  running_.start([this, order = orderFor(task)](const std::stop_token& stop) { return work(order, stop); },
                 [this](const QString& message) { blame(message, {}); });
  isRunning_ = true;
  hasAnswered_ = false;
  emit stateChanged();
}

bool ModelController::isStreaming() const {
  return isRunning_ && task_ == Task::Run && std::find(isLive_.begin(), isLive_.end(), true) != isLive_.end();
}

void ModelController::seek(int64_t position) {
  firstFrame_ = position;
  start(Task::Run);
}

void ModelController::stop() {
  running_.cancel();
  isRunning_ = false;
  emit stateChanged();
}

std::function<void()> ModelController::work(Order order, const std::stop_token& stop) {
  bool hasInput = !order.source;
  try {
    ModelRunner runner(order.document, order.settings);
    if (order.source) {
      const std::scoped_lock lock(sourceMutex_);
      const std::unique_ptr<FrameSource> source = order.openAtFirstFrame(live_.sourceWarning(), stop);
      hasInput = true;
      if (order.task == Task::Run) stream(order, runner, *source, stop);
    }
    const auto run = std::make_shared<const ModelRun>(order.task == Task::Run ? runner.run(order.request, stop)
                                                                              : runner.profile(order.request, stop));
    OutputDecoder decoder(order.document->graph);
    return [this, run, picture = pictures_->decode(decoder, order.request, order.newest, *run)] {
      this->stop();
      pictures_->show(picture);
      show(run);
    };
  } catch (const NodeError& error) {
    return [this, message = QString::fromUtf8(error.what()), nodes = error.nodes] { blame(message, nodes); };
  } catch (const Error& error) {
    if (!hasInput) throw;
    // This throws again where an input is to blame, and not the backend.
    bindRequest(*order.document->graph, order.request);
    return [this, message = QString::fromUtf8(error.what())] {
      // The new settings start the task anew.
      if (!live_.leaveFailedRuntime(message)) blame(message, {});
    };
  }
}

void ModelController::stream(Order& order, ModelRunner& runner, FrameSource& source, const std::stop_token& stop) {
  QElapsedTimer sinceShown;
  std::vector<FrameTimes> frames;
  OutputDecoder decoder(order.document->graph);
  do {
    const auto run = std::make_shared<ModelRun>(runner.run(order.request, stop));
    frames.push_back(run->frames.front());
    const auto draw = [this, picture = pictures_->decode(decoder, order.request, order.newest, *run), stop] {
      if (!stop.stop_requested()) pictures_->show(picture);
    };
    QMetaObject::invokeMethod(this, draw, Qt::QueuedConnection);
    if (sinceShown.isValid() && !sinceShown.hasExpired(kResultEveryMs)) continue;
    sinceShown.start();
    run->frames = std::exchange(frames, {});
    const auto deliver = [this, run, stop] {
      if (!stop.stop_requested()) show(run);
    };
    QMetaObject::invokeMethod(this, deliver, Qt::QueuedConnection);
  } while (order.takeFrame(source, stop));
}

void ModelController::show(const std::shared_ptr<const ModelRun>& run) {
  result_ = run;
  workspace_.setDocument(run->document);
  for (const FrameTimes& frame : run->frames) timeKeeper_.add(*run->document, run->steps, run->ranWith, frame);
  workspace_.setTimes(timeKeeper_.times(*run->document));
  emit resultChanged();
  if (!std::exchange(hasAnswered_, true)) emit answered(task_);
}

void ModelController::blame(const QString& message, const std::vector<NodeId>& nodes) {
  stop();
  result_.reset();
  pictures_->show(nullptr);
  workspace_.setTimes(nullptr);
  emit resultChanged();
  Notice notice{kTopic, asSentence(message), true};
  std::vector<NodeId> cards = nodes;
  std::erase_if(cards, [this](NodeId node) { return isKnownAtLoad(*workspace_.document(), node); });
  std::ranges::sort(cards);
  if (cards.size() > 1) {
    notice.actions.push_back({"Next node", [this, cards] {
                                const auto next = std::ranges::upper_bound(cards, workspace_.selection());
                                workspace_.select(next == cards.end() ? cards.front() : *next);
                              }});
  }
  workspace_.post(notice);
  if (!nodes.empty()) workspace_.select(cards.empty() ? nodes.front() : cards.front());
}

}  // namespace opscope

#include "widgets/model/model_pictures.hpp"

#include "core/tensor/text.hpp"
#include "widgets/state/text.hpp"

namespace opscope {
namespace {

constexpr auto kTopic = "labels";
constexpr auto kNotesTopic = "drawing";

std::vector<std::string> notesOf(const ModelPictures::Pointer& picture) {
  return picture ? picture->decoded.notes : std::vector<std::string>{};
}

}  // namespace

void ModelPictures::show(Pointer picture) {
  decoding_.cancel();
  if (const std::vector<std::string> notes = notesOf(picture); notes != notesOf(picture_)) {
    notes.empty() ? workspace_.withdraw(kNotesTopic)
                  : workspace_.post({kNotesTopic, displayText(joined(notes, " ")), true});
  }
  picture_ = std::move(picture);
  emit pictureChanged();
}

void ModelPictures::reset() {
  reading_.cancel();
  workspace_.withdraw(kTopic);
  show(nullptr);
  choose({});
}

DrawingChoices ModelPictures::choices() const {
  const std::scoped_lock lock(mutex_);
  return choices_;
}

void ModelPictures::chooseKind(std::optional<OutputKind> kind) { choose({kind, choices().labels}); }

void ModelPictures::chooseLabels(const QString& path) {
  workspace_.withdraw(kTopic);
  reading_.start(
      [this, file = path.toStdString()](const std::stop_token&) {
        const auto labels = file.empty() ? nullptr : std::make_shared<const Labels>(readLabels(file));
        return [this, labels] { choose({choices().kind, labels}); };
      },
      [this](const QString& message) {
        workspace_.post({kTopic, asSentence(message), true});
      });
}

void ModelPictures::choose(const DrawingChoices& choices) {
  {
    const std::scoped_lock lock(mutex_);
    choices_ = choices;
  }
  emit choicesChanged();
  if (!picture_) return;
  decoding_.start(
      [this, old = picture_, choices](const std::stop_token&) {
        const auto picture = std::make_shared<ModelPicture>(*old);
        picture->decoded =
            OutputDecoder(old->graph).decode({old->input, old->frame.pixels}, old->fed, old->outputs, choices);
        return [this, picture] { show(picture); };
      },
      [this](const QString& message) {
        workspace_.post({kTopic, asSentence(message), true});
      });
}

ModelPictures::Pointer ModelPictures::decode(OutputDecoder& decoder, const RunRequest& request, Frame frame,
                                             const ModelRun& run) const {
  const std::optional<FedPicture> fed = fedPicture(request);
  if (!fed) return nullptr;
  frame.pixels = fed->pixels;
  ModelPicture picture{std::move(frame), fed->input,          run.document->graph, run.fed, {},
                       run.totalMs,      timingOf(*run.steps)};
  for (const ModelOutput& output : run.outputs) picture.outputs.push_back(output.tensor);
  picture.decoded = decoder.decode(*fed, run.fed, picture.outputs, choices());
  return std::make_shared<const ModelPicture>(std::move(picture));
}

}  // namespace opscope

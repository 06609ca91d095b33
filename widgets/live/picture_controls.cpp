#include "widgets/live/picture_controls.hpp"

#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <QPushButton>
#include <QToolButton>

#include "core/workbench/engine/picture_input.hpp"
#include "widgets/live/chooser.hpp"
#include "widgets/live/picture_feed.hpp"
#include "widgets/live/picture_view.hpp"
#include "widgets/menus/file_dialogs.hpp"
#include "widgets/model/model_pictures.hpp"
#include "widgets/state/settings.hpp"
#include "widgets/state/text.hpp"
#include "widgets/theme/parts.hpp"
#include "widgets/theme/theme.hpp"

namespace opscope {
namespace {

Choices resolutionsOf(const LiveController& live) {
  const auto text = [](Resolution size) { return QString("%1×%2").arg(size.width).arg(size.height); };
  const SourceSettings& source = live.settings().source;
  Choices list{{{"Default size", text({})}}, text(source.resolution)};
  for (const CameraInfo& camera : live.cameras()) {
    if (camera.device != source.source && camera.device != "/dev/video" + source.source) continue;
    for (const Resolution size : camera.resolutions) list.items.emplace_back(text(size), text(size));
  }
  return list;
}

QComboBox* makeResolutionBox(LiveController& live) {
  QComboBox* box = makeChooser(
      "Resolution", live, [&live] { return resolutionsOf(live); },
      [&live](const QString& size) {
        live.change([&](LiveSettings& settings) {
          settings.source.resolution = {size.section(u'×', 0, 0).toInt(), size.section(u'×', 1).toInt()};
        });
      });
  QObject::connect(&live, &LiveController::stateChanged, box, [box] { box->setVisible(box->count() > 1); });
  return box;
}

QAction* makeRotateAction(LiveController& live, QWidget& owner) {
  auto* rotate = new QAction(namedIcon("rotate"), "Rotate the source a quarter turn", &owner);
  QObject::connect(rotate, &QAction::triggered, &live, [&live] {
    live.change([](LiveSettings& settings) { settings.source.rotation = (settings.source.rotation + 90) % 360; });
  });
  QObject::connect(&live, &LiveController::stateChanged, rotate,
                   [rotate, &live] { rotate->setEnabled(!live.settings().saved); });
  return rotate;
}

/// `name` is that of its icon and of its setting.
QAction* makeToggle(const char* name, const QString& text, QWidget& owner, const std::function<void(bool)>& apply) {
  auto* toggle = new QAction(namedIcon(name), text, &owner);
  toggle->setObjectName(name);
  toggle->setCheckable(true);
  const QString setting = QString("live/") + name;
  toggle->setChecked(remembered(setting, false));
  apply(toggle->isChecked());
  QObject::connect(toggle, &QAction::toggled, &owner, [apply, setting](bool on) {
    apply(on);
    remember(setting, on);
  });
  return toggle;
}

QComboBox* makeKindBox(ModelPictures& pictures) {
  auto* box = new QComboBox;
  box->setObjectName("drawAs");
  box->setAccessibleName("Draw the outputs as");
  box->setSizeAdjustPolicy(QComboBox::AdjustToContents);
  box->addItem("Guess");
  for (const std::string_view name : kOutputKindNames) box->addItem(asSentence(displayText(name)));
  QObject::connect(box, &QComboBox::activated, &pictures, [&pictures](int index) {
    pictures.chooseKind(index == 0 ? std::nullopt : std::optional(static_cast<OutputKind>(index - 1)));
  });
  QObject::connect(&pictures, &ModelPictures::choicesChanged, box, [&pictures, box] {
    const std::optional<OutputKind> kind = pictures.choices().kind;
    box->setCurrentIndex(kind ? static_cast<int>(*kind) + 1 : 0);
  });
  return box;
}

QPushButton* makeLabelsButton(ModelPictures& pictures) {
  auto* button = new QPushButton;
  button->setObjectName("labels");
  const auto follow = [&pictures, button] {
    const auto labels = pictures.choices().labels;
    button->setText(labels ? "Drop Labels" : "Labels…");
    button->setToolTip(labels ? plainTooltip("Stop using " + displayText(labels->source))
                              : "Name the classes from a text or JSON file");
  };
  QObject::connect(&pictures, &ModelPictures::choicesChanged, button, follow);
  follow();
  QObject::connect(button, &QPushButton::clicked, button, [&pictures, button] {
    if (pictures.choices().labels) return pictures.chooseLabels({});
    askWhatToOpen(*button, "Name the classes", "Labels (*.txt *.json *.csv *.names *.labels *.pbtxt)",
                  [&pictures](const QString& path) { pictures.chooseLabels(path); });
  });
  return button;
}

QWidget* makeDrawingChoices(ModelPictures& pictures) {
  auto* choices = new QWidget;
  auto* row = new QHBoxLayout(choices);
  row->setContentsMargins({});
  row->setSpacing(6);
  row->addWidget(plainLabel("Draw", "muted"));
  row->addWidget(makeKindBox(pictures));
  row->addWidget(makeLabelsButton(pictures));
  return choices;
}

}  // namespace

QWidget* makePictureControls(PictureFeed& feed, PictureView& view, const QList<QAction*>& commands) {
  auto* controls = new QWidget;
  controls->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  QWidget* choices = makeDrawingChoices(feed.model().pictures());
  QToolButton* smooth = toolButton(makeToggle("smooth", "Smooth the drawn skeleton; the reported landmarks stay raw",
                                              *controls, [&feed](bool on) { feed.setSmooths(on); }));
  QAction* mirror = makeToggle("mirror", "Mirror the preview", *controls, [&view](bool on) { view.setMirrored(on); });
  auto* stepping = new QWidget;
  auto* steppingRow = new QHBoxLayout(stepping);
  steppingRow->setObjectName("pictureControls");
  steppingRow->setContentsMargins({});
  steppingRow->setSpacing(2);

  auto* row = new QHBoxLayout(controls);
  row->setContentsMargins(8, 2, 6, 4);
  row->setSpacing(2);
  row->addWidget(choices);
  row->addWidget(stepping);
  row->addStretch();
  row->addWidget(makeResolutionBox(feed.live()));
  row->addWidget(smooth);
  for (QAction* action : QList{makeRotateAction(feed.live(), *controls), mirror} + commands)
    row->addWidget(toolButton(action));
  const auto follow = [&model = feed.model(), choices, stepping, smooth] {
    choices->setVisible(model.graph() && pictureInput(*model.graph()));
    stepping->setVisible(!model.graph());
    smooth->setVisible(!model.graph());
  };
  QObject::connect(&feed.model(), &ModelController::modelChanged, controls, follow);
  follow();
  return controls;
}

}  // namespace opscope

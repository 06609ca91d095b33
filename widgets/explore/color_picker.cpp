#include "widgets/explore/color_picker.hpp"

#include <QActionGroup>
#include <QBoxLayout>
#include <QComboBox>
#include <QEvent>
#include <QMenu>
#include <QPainter>

#include "widgets/explore/coloring.hpp"
#include "widgets/explore/diff_controller.hpp"
#include "widgets/graph/graph_canvas.hpp"
#include "widgets/state/text.hpp"
#include "widgets/theme/parts.hpp"
#include "widgets/theme/theme.hpp"

namespace opscope {
namespace {

/// One line of swatches. Where it is cut short, its tooltip has the rest.
class Legend : public QWidget {
 public:
  Legend() {
    setObjectName("legend");
    setAccessibleName("Legend");
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  }

  void setKeys(const Coloring& coloring) {
    keys_ = coloring.legend;
    note_ = coloring.note;
    QStringList words;
    QString rows;
    for (const Coloring::Key& key : keys_) {
      words << key.label;
      rows += QString("<span style='color:%1'>■</span> %2\n").arg(key.color.name(), key.label.toHtmlEscaped());
    }
    if (!note_.isEmpty()) words << note_;
    setAccessibleDescription(words.join(", "));
    setToolTip("<p style='white-space:pre'>" + (rows + note_.toHtmlEscaped()).trimmed() + "</p>");
    update();
  }

 protected:
  void paintEvent(QPaintEvent* /*event*/) override {
    constexpr double kSwatch = 9;
    constexpr double kLeastRoom = 70;
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    const QFont font = paintFont(12);
    QRectF room = rect();
    for (const Coloring::Key& key : keys_) {
      if (room.width() < kLeastRoom) return;
      fillRounded(painter, {room.left(), room.center().y() - kSwatch / 2, kSwatch, kSwatch}, 2.5, key.color);
      room.setLeft(room.left() + kSwatch + 4);
      room.setLeft(room.left() + drawLabel(painter, room, key.label, font, theme().text) + 11);
    }
    if (room.width() >= kLeastRoom) drawLabel(painter, room, note_, font, theme().muted);
  }

 private:
  std::vector<Coloring::Key> keys_;
  QString note_;
};

class ColorPicker : public QWidget {
 public:
  ColorPicker(Workspace& workspace, const GraphCanvas& canvas, DiffController& diffs, QMenu& menu)
      : workspace_(workspace), canvas_(canvas), diffs_(diffs) {
    box_->setObjectName("colorBy");
    box_->setAccessibleName("Colour by");
    box_->setToolTip("What the colours of the cards tell");
    // In the order of ColorBy.
    box_->addItems({"Op kind", "Verdict", "Backend", "Time", "Multiply-adds", "Memory", "Error", "Diff"});
    fillMenu(*menu.addMenu("&Colour By"));
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins({});
    row->setSpacing(8);
    row->addWidget(box_);
    row->addWidget(legend_, 1);
    connect(box_, &QComboBox::currentIndexChanged, this, &ColorPicker::refresh);
    connect(&workspace, &Workspace::documentChanged, this, &ColorPicker::refresh);
    connect(&workspace, &Workspace::columnsChanged, this, [this] {
      if (choice() == ColorBy::Verdict) refresh();
    });
    connect(&workspace, &Workspace::timesChanged, this, [this] {
      if (choice() == ColorBy::Backend || choice() == ColorBy::Time || choice() == ColorBy::Error) refresh();
      followTiles();
    });
    connect(&canvas, &GraphCanvas::viewChanged, this, &ColorPicker::followTiles);
    connect(&diffs, &DiffController::changed, this, &ColorPicker::followDiff);
    refresh();
  }

 protected:
  void changeEvent(QEvent* event) override {
    if (event->type() == QEvent::StyleChange && theme().panel != themeSeen_) refresh();
  }

 private:
  ColorBy choice() const { return static_cast<ColorBy>(box_->currentIndex()); }
  void choose(ColorBy by) { box_->setCurrentIndex(static_cast<int>(by)); }

  void fillMenu(QMenu& menu) {
    auto* group = new QActionGroup(this);
    for (int i = 0; i < box_->count(); ++i) {
      QAction* action = menu.addAction(box_->itemText(i), this, [this, i] { box_->setCurrentIndex(i); });
      action->setCheckable(true);
      action->setChecked(i == 0);
      group->addAction(action);
    }
    connect(box_, &QComboBox::currentIndexChanged, group, [group](int i) { group->actions().at(i)->setChecked(true); });
  }

  /// A new diff takes the colours, and gives them back when it ends.
  void followDiff() {
    const auto& diff = diffs_.result().diff;
    if (std::exchange(diffSeen_, diff) != diff) {
      if (diff && choice() != ColorBy::Diff) beforeDiff_ = choice();
      if (diff || choice() == ColorBy::Diff) choose(diff ? ColorBy::Diff : beforeDiff_);
    }
    if (choice() == ColorBy::Diff) refresh();
  }

  void followTiles() {
    if (std::exchange(showsTimeTiles_, canvas_.showsTimeTiles()) != canvas_.showsTimeTiles() &&
        choice() == ColorBy::OpKind)
      refresh();
  }

  void refresh() {
    job_.cancel();
    themeSeen_ = theme().panel;
    if (!workspace_.document()) return apply({.note = "Open a model to colour its nodes."});
    if (choice() == ColorBy::OpKind && showsTimeTiles_) {
      return apply({.legend = {{"quick", blend(theme().border, theme().heat(0), 0.4)},
                               {"slow", theme().heat(1)},
                               {"fails", theme().bad}},
                    .note = "from afar, colour is time"});
    }
    const ColorSources sources{Snapshot(workspace_), choice() == ColorBy::Error ? workspace_.marks() : NodeMarks(),
                               diffs_.result().diff, diffs_.showsSecond()};
    job_.start(
        [this, sources, by = choice(), colors = theme()](const std::stop_token&) {
          return [this, coloring = colorNodes(by, sources, colors)] { apply(coloring); };
        },
        [this](const QString& message) { apply({.note = "The nodes cannot be coloured: " + message}); });
  }

  void apply(const Coloring& coloring) {
    legend_->setKeys(coloring);
    if (coloring.colors == workspace_.looks().colors) return;
    NodeLooks looks = workspace_.looks();
    looks.colors = coloring.colors;
    workspace_.setLooks(std::move(looks));
  }

  Workspace& workspace_;
  const GraphCanvas& canvas_;
  DiffController& diffs_;
  QComboBox* box_ = new QComboBox;
  Legend* legend_ = new Legend;
  std::shared_ptr<const ModelDiff> diffSeen_;
  ColorBy beforeDiff_ = ColorBy::OpKind;
  QColor themeSeen_;
  bool showsTimeTiles_ = false;
  BackgroundJob job_;
};

}  // namespace

QWidget* makeColorPicker(Workspace& workspace, const GraphCanvas& canvas, DiffController& diffs, QMenu& menu) {
  return new ColorPicker(workspace, canvas, diffs, menu);
}

}  // namespace opscope

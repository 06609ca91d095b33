#include "widgets/theme/theme.hpp"

#include <QApplication>
#include <QFile>
#include <QFontDatabase>
#include <QIcon>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QPalette>
#include <QPointer>
#include <utility>

namespace opscope {
namespace {

QByteArray resource(const QString& path) {
  QFile file(path);
  return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

QJsonObject colorsOf(bool dark) {
  return QJsonDocument::fromJson(resource(dark ? ":/themes/dark.json" : ":/themes/light.json")).object();
}

Theme& currentTheme() {
  static Theme current = Theme::load(false);
  return current;
}

bool isDark(const QPalette& palette) {
  return palette.color(QPalette::Window).lightness() < palette.color(QPalette::WindowText).lightness();
}

QPalette platformPalette() {
  QApplication::setPalette(QPalette());  // drops our own colours, which hide the platform's
  return QApplication::palette();
}

QPalette paletteOf(const Theme& colors) {
  QPalette palette(colors.card, colors.window);
  for (const auto role :
       {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::HighlightedText, QPalette::ToolTipText}) {
    palette.setColor(role, colors.text);
    palette.setColor(QPalette::Disabled, role, colors.edge);
  }
  palette.setColor(QPalette::Window, colors.panel);
  palette.setColor(QPalette::Base, colors.panel);
  palette.setColor(QPalette::AlternateBase, colors.window);
  palette.setColor(QPalette::ToolTipBase, colors.card);
  palette.setColor(QPalette::Highlight, colors.selection);
  palette.setColor(QPalette::PlaceholderText, colors.muted);
  palette.setColor(QPalette::Link, colors.accent);
  return palette;
}

QString styleSheetOf(const QJsonObject& colors) {
  QString sheet = QString::fromUtf8(resource(":/themes/style.qss"));
  for (const QString& name : colors.keys()) sheet.replace('@' + name, colors[name].toString());
  return sheet;
}

void chooseStyleAndFont() {
  QApplication::setStyle("Fusion");
  if (!QFontDatabase::hasFamily("Inter")) return;
  QFont font("Inter");
  font.setPointSizeF(QApplication::font().pointSizeF());
  QApplication::setFont(font);
}

/// Keeps the application in the chosen theme. Some desktops announce a change of theirs with an event to each window,
/// and others replace the application's palette.
class ThemeKeeper : public QObject {
 public:
  ThemeKeeper() : QObject(qApp) {
    chooseStyleAndFont();
    systemIsDark_ = isDark(QApplication::palette());
    qApp->installEventFilter(this);
  }

  void choose(ThemeChoice choice) {
    choice_ = choice;
    recolor();
  }

  void setStyleSheet() const { qApp->setStyleSheet(styleSheetOf(colorsOf(showsDark()))); }

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override {
    const bool isAnnounced = event->type() == QEvent::ThemeChange && watched->isWindowType();
    if (isAnnounced || (event->type() == QEvent::ApplicationPaletteChange && watched == qApp)) {
      isAnnounced_ |= isAnnounced;
      QMetaObject::invokeMethod(this, &ThemeKeeper::followSystem, Qt::QueuedConnection);
    }
    return false;
  }

 private:
  void followSystem() {
    const bool isAnnounced = std::exchange(isAnnounced_, false);
    const bool isReplaced = QApplication::palette().color(QPalette::Window) != theme().panel;
    if (!isAnnounced && !isReplaced) return;
    systemIsDark_ = isDark(isReplaced ? QApplication::palette() : platformPalette());
    recolor();
    setStyleSheet();
  }

  bool showsDark() const { return choice_ == ThemeChoice::System ? systemIsDark_ : choice_ == ThemeChoice::Dark; }

  void recolor() const {
    currentTheme() = Theme::load(showsDark());
    QApplication::setPalette(paletteOf(theme()));
  }

  ThemeChoice choice_ = ThemeChoice::System;
  bool systemIsDark_ = false;
  bool isAnnounced_ = false;
};

ThemeKeeper& themeKeeper() {
  static QPointer<ThemeKeeper> keeper;
  if (!keeper) keeper = new ThemeKeeper;
  return *keeper;
}

}  // namespace

Theme Theme::load(bool dark) {
  const QJsonObject colors = colorsOf(dark);
  const auto named = [&](const char* name) { return QColor(colors[name].toString()); };
  Theme result{named("window"),    named("panel"), named("canvas"),  named("card"),  named("hover"),
               named("border"),    named("edge"),  named("text"),    named("muted"), named("accent"),
               named("selection"), named("good"),  named("warning"), named("bad")};
  const QJsonArray list = colors["series"].toArray();
  for (int i = 0; i < std::ssize(result.series); ++i) result.series[i] = QColor(list[i].toString());
  return result;
}

QColor Theme::heat(double fraction) const { return fraction < 0.6 ? accent : series[3]; }

void applyColors(ThemeChoice choice) { themeKeeper().choose(choice); }

void applyStyleSheet() { themeKeeper().setStyleSheet(); }

void applyTheme(ThemeChoice choice) {
  applyColors(choice);
  applyStyleSheet();
}

const Theme& theme() { return currentTheme(); }

QColor withAlpha(QColor color, double alpha) {
  color.setAlphaF(static_cast<float>(alpha));
  return color;
}

QColor blend(const QColor& from, const QColor& to, double fraction) {
  const auto mix = [&](int a, int b) { return qRound(a + (b - a) * fraction); };
  return {mix(from.red(), to.red()), mix(from.green(), to.green()), mix(from.blue(), to.blue())};
}

QFont paintFont(int pixels, QFont::Weight weight) {
  QFont font = QGuiApplication::font();
  font.setPixelSize(pixels);
  font.setWeight(weight);
  font.setHintingPreference(QFont::PreferNoHinting);
  font.setStyleStrategy(QFont::NoSubpixelAntialias);
  return font;
}

QIcon namedIcon(const char* name) { return QIcon(QString(":/icons/%1.svg").arg(name)); }

}  // namespace opscope

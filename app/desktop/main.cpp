#include <QApplication>
#include <QCommandLineParser>
#include <cstdio>

#include "widgets/live/run_controls.hpp"
#include "widgets/main_window.hpp"

namespace {

int refuse(const QString& message) {
  std::fprintf(stderr, "opscope: %s See opscope --help.\n", qPrintable(message));
  return 2;
}

/// Qt aborts where it finds no display, so this is asked first.
bool hasDisplay(std::span<char*> arguments) {
  const auto isSet = [](const char* variable) { return !qEnvironmentVariableIsEmpty(variable); };
  return isSet("DISPLAY") || isSet("WAYLAND_DISPLAY") || isSet("QT_QPA_PLATFORM") ||
         std::ranges::any_of(arguments, [](std::string_view word) { return word.ends_with("-platform"); });
}

void declareOptions(QCommandLineParser& parser) {
  parser.setApplicationDescription(
      "Shows where a model will run, fixes it, and finds where its time goes.\n\n"
      "Examples:\n"
      "  opscope --source demo --backend simd\n"
      "  opscope model.json --target tfjs-wasm@3.3.0");
  parser.addHelpOption();
  parser.addVersionOption();
  parser.addPositionalArgument("MODEL", "A model to open. Without one, hands are tracked.", "[MODEL]");
  parser.addOptions({{"pipeline", "mediapipe-full, mediapipe-lite, handpose or a file.", "P"},
                     {"source", "A camera (0, /dev/video0), a video, an image, a folder of images or demo.", "S"},
                     {"backend", "auto, simd, eigen, opencv, reference, or an installed runtime such as ort-cpu.", "B"},
                     {"target", "A runtime to check against, such as tfjs-wasm@3.3.0. May be repeated.", "T"}});
}

int showWindow(const QCommandLineParser& parser) {
  opscope::MainWindow window;
  opscope::LiveSettings settings = opscope::rememberedLiveSettings();
  if (parser.isSet("pipeline")) settings.pipeline = parser.value("pipeline").toStdString();
  if (parser.isSet("source")) settings.source.source = parser.value("source").toStdString();
  if (parser.isSet("backend")) settings.run.backend = parser.value("backend").toStdString();
  try {
    if (parser.isSet("target")) window.targets().choose(parser.values("target"));
  } catch (const std::exception& error) {
    return refuse(QString::fromUtf8(error.what()) + '.');
  }
  window.show();
  window.start(settings, parser.positionalArguments().value(0));
  return QApplication::exec();
}

}  // namespace

int main(int argc, char** argv) {
  const bool canShow = hasDisplay({argv, argv + argc});
  const std::unique_ptr<QCoreApplication> application(canShow ? new QApplication(argc, argv)
                                                              : new QCoreApplication(argc, argv));
  QApplication::setOrganizationName("opscope");
  QApplication::setApplicationName("opscope");
  QApplication::setApplicationVersion(OPSCOPE_VERSION);
  QApplication::setDesktopFileName("org.opscope.opscope");

  QCommandLineParser parser;
  declareOptions(parser);
  if (!parser.parse(QApplication::arguments())) return refuse(parser.errorText());
  parser.process(*application);
  if (parser.positionalArguments().size() > 1) return refuse("Give one model at a time.");
  if (!canShow) return refuse("There is no display. Set DISPLAY, or use opscope-cli, which needs none.");
  return showWindow(parser);
}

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

}  // namespace

int main(int argc, char** argv) {
  const QApplication application(argc, argv);
  QApplication::setOrganizationName("opscope");
  QApplication::setApplicationName("opscope");
  QApplication::setApplicationVersion(OPSCOPE_VERSION);

  QCommandLineParser parser;
  parser.setApplicationDescription("Shows which backends can run a model, and where its time goes.");
  parser.addHelpOption();
  parser.addVersionOption();
  parser.addPositionalArgument("MODEL", "A model to open. Without one, hands are tracked.", "[MODEL]");
  parser.addOptions({{"pipeline", "mediapipe-full, mediapipe-lite, handpose or a file.", "P"},
                     {"source", "A camera (0, /dev/video0), a video, an image, a folder of images or demo.", "S"},
                     {"backend", "auto, simd, eigen, opencv or reference.", "B"},
                     {"target", "A runtime to check against, such as tfjs-wasm@3.3.0. May be repeated.", "T"}});
  if (!parser.parse(QApplication::arguments())) return refuse(parser.errorText());
  parser.process(application);
  if (parser.positionalArguments().size() > 1) return refuse("Give one model at a time.");

  opscope::LiveSettings settings = opscope::rememberedLiveSettings();
  if (parser.isSet("pipeline")) settings.pipeline = parser.value("pipeline").toStdString();
  if (parser.isSet("source")) settings.source.source = parser.value("source").toStdString();
  if (parser.isSet("backend")) settings.run.backend = parser.value("backend").toStdString();

  opscope::MainWindow window;
  try {
    if (parser.isSet("target")) window.targets().choose(parser.values("target"));
  } catch (const std::exception& error) {
    return refuse(QString::fromUtf8(error.what()) + '.');
  }
  window.show();
  window.start(settings, parser.positionalArguments().value(0));
  return QApplication::exec();
}

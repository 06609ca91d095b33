// How long the GUI thread takes to answer while a model runs live in the real window.
// Usage: opscope-window-benchmark SECONDS [MODEL]
//
// The window is 1366x768 and plays the demo. Another thread posts an event every 7 ms without waiting for the last, and
// the figure is the delay until each is handled, with each of four panels in front. docs/testing.md gives the worst
// panel's, from one run under Xvfb. The status is 1 where a 99th percentile is above 20 ms.
#include <fmt/core.h>

#include <QApplication>
#include <QSettings>
#include <QTemporaryDir>
#include <QTimer>
#include <thread>

#include "core/tensor/error.hpp"
#include "core/workbench/profiling/recording.hpp"
#include "widgets/graph/graph_canvas.hpp"
#include "widgets/main_window.hpp"
#include "widgets/views/panel.hpp"
#include "widgets/views/views.hpp"

using namespace opscope;
using namespace std::chrono_literals;

namespace {

using Clock = std::chrono::steady_clock;

constexpr double kLimitMs = 20;
/// Not a divisor of a frame's time, so that the questions fall on every part of a frame.
constexpr auto kAskEvery = 7ms;

void spin(std::chrono::milliseconds time) {
  QEventLoop loop;
  QTimer::singleShot(time, &loop, &QEventLoop::quit);
  loop.exec();
}

void waitUntil(const char* what, const std::function<bool()>& holds) {
  const auto deadline = Clock::now() + 60s;
  while (!holds()) {
    if (Clock::now() > deadline) fail("gave up waiting for {}. Try the same in the window, to see why", what);
    spin(50ms);
  }
}

/// Another thread asks on a fixed schedule, and never waits for an answer: a stall counts for as long as it lasts.
std::vector<double> answerTimes(std::chrono::seconds duration) {
  std::vector<double> times;
  QObject receiver;
  std::jthread asker([&](const std::stop_token& stop) {
    for (auto next = Clock::now(); !stop.stop_requested(); next += kAskEvery) {
      std::this_thread::sleep_until(next);
      const auto answer = [&times, asked = Clock::now()] {
        times.push_back(std::chrono::duration<double, std::milli>(Clock::now() - asked).count());
      };
      QMetaObject::invokeMethod(&receiver, answer, Qt::QueuedConnection);
    }
  });
  spin(duration);
  asker = {};
  QCoreApplication::sendPostedEvents(&receiver);
  std::ranges::sort(times);
  return times;
}

void streamIntoModel(MainWindow& window) {
  ModelController& model = window.model();
  waitUntil("the model", [&] { return model.graph() != nullptr; });
  model.feed(0, {}, true);
  model.start(ModelController::Task::Run);
  waitUntil("a result", [&] { return model.result() != nullptr; });
}

/// Of the last stage, which runs on every frame.
NodeId largestActivation(const Document& document) {
  NodeId largest = kNoNode;
  int64_t most = 0;
  for (NodeId id = document.sections.empty() ? 0 : document.sections.back().firstNode; id < std::ssize(document.nodes);
       ++id) {
    for (const Fact& fact : document.nodes[id].outputs) {
      if (fact.constant || !fact.shape || elementCount(*fact.shape) <= most) continue;
      most = elementCount(*fact.shape);
      largest = id;
    }
  }
  return largest;
}

/// The 99th percentile with a panel in front.
double measureWith(MainWindow& window, const std::string& panel, std::chrono::seconds duration) {
  window.views().show(*window.findChild<Panel*>(QString::fromStdString(panel + "Dock")));
  spin(500ms);
  int updates = 0;
  QObject counter;
  QObject::connect(&window.workspace(), &Workspace::timesChanged, &counter, [&updates] { ++updates; });
  const std::vector<double> times = answerTimes(duration);
  if (updates == 0) fail("the times did not change, so nothing was running. Check the model in the window");
  fmt::print("{:<8} {} answers, p50 {:.1f} ms, p99 {:.1f} ms, slowest {:.1f} ms\n", panel, times.size(),
             percentile(times, 0.5), percentile(times, 0.99), times.back());
  return percentile(times, 0.99);
}

int measure(std::chrono::seconds duration, const QString& model) {
  MainWindow window;
  window.resize(1366, 768);
  window.show();
  const auto start = Clock::now();
  window.start({.source = {.source = "demo"}}, model);
  waitUntil("the graph", [&] { return window.findChild<GraphCanvas*>()->scene() != nullptr; });
  fmt::print("{}: drawn after {:.2f} s\n", window.workspace().document()->title,
             std::chrono::duration<double>(Clock::now() - start).count());
  if (model.isEmpty()) {
    waitUntil("a hand", [&] { return window.live().frame() && !window.live().frame()->hands.empty(); });
  } else {
    streamIntoModel(window);
  }
  double worst = 0;
  for (const char* panel : {"Live", "Profile", "Ops"}) worst = std::max(worst, measureWith(window, panel, duration));
  window.workspace().select(largestActivation(*window.workspace().document()));
  return std::max(worst, measureWith(window, "Tensor", duration)) < kLimitMs ? 0 : 1;
}

}  // namespace

int main(int argc, char** argv) try {
  const QApplication application(argc, argv);
  const QTemporaryDir settings;
  QApplication::setOrganizationName("opscope");
  QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, settings.path());
  const int seconds = QApplication::arguments().value(1).toInt();
  if (seconds < 1) fail("usage: opscope-window-benchmark SECONDS [MODEL]");
  return measure(std::chrono::seconds(seconds), QApplication::arguments().value(2));
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 2;
}

// Installs and misbehaving children, with shell scripts in place of node and npm.
#include <sys/wait.h>
#include <unistd.h>

#include <QDir>
#include <QTemporaryDir>
#include <QTest>
#include <csignal>
#include <thread>

#include "core/frameworks/tfjs/dialect.hpp"
#include "core/frameworks/tflite/dialect.hpp"
#include "core/workbench/engine/engine.hpp"
#include "core/workbench/engine/runtimes.hpp"
#include "tests/support/tensors.hpp"

using namespace opscope;

namespace {

constexpr int kPatienceMs = 120'000;
constexpr const char* kTarget = "tfjs-wasm@4.22.0";
/// `say JSON` sends a message of one part, of under 256 bytes.
constexpr const char* kPreamble = R"sh(#!/bin/sh
PATH=/usr/bin:/bin
echo $$ >"$0.pid"
echo "$@" >>"$0.calls"
say() { printf "OPSC\\1\\0\\0\\0\\$(printf %o ${#1})\\0\\0\\0%s" "$1" >&3; }
greet() { say '{"release":"4.22.0","kernels":["Abs"],"warnings":[]}'; }
)sh";
constexpr const char* kWorkingNpm = R"sh(
while [ "$1" != --prefix ]; do shift; done
for name in core converter layers backend-cpu backend-wasm node; do
  case "$*" in *"tfjs-$name@"*)
    mkdir -p "$2/node_modules/@tensorflow/tfjs-$name"
    touch "$2/node_modules/@tensorflow/tfjs-$name/package.json"
  esac
done
echo added packages
)sh";

/// Its input is far larger than a pipe's buffer.
std::unique_ptr<Runner> runnerOn(const std::string& backend, const Dialect* dialect = &tfjsDialect()) {
  Graph graph{.dialect = dialect};
  const TensorRef x{graph.add(makePlaceholder("x", DType::Float32, Shape{1 << 20}))};
  const TensorRef y{graph.add({.name = "y", .op = "Abs", .inputs = {x}})};
  return makeRunner(graph, {{x, DType::Float32, {1 << 20}}}, {y}, {.backend = backend});
}

void runOnce(Runner& runner, const std::stop_token& stop = {}) {
  const Tensor input(DType::Float32, {1 << 20});
  runner.run({&input, 1}, stop);
}

QByteArray contentOf(const QString& path) {
  QFile file(path);
  return file.open(QIODevice::ReadOnly) ? file.readAll().trimmed() : QByteArray();
}

bool isRunning(int pid) {
  const QByteArray state = contentOf(QString("/proc/%1/stat").arg(pid));
  return !state.isEmpty() && !state.contains(") Z ");
}

}  // namespace

class TestTfjsChild : public QObject {
  Q_OBJECT

  void mock(const QString& program, const QByteArray& script) {
    QFile file(folder_->filePath(program));
    QVERIFY(file.open(QIODevice::WriteOnly));
    file.write(kPreamble + script + "\n");
    file.setPermissions(file.permissions() | QFile::ExeOwner);
    QFile::remove(folder_->filePath(program + ".pid"));
  }
  int pidOf(const QString& program) const { return contentOf(folder_->filePath(program + ".pid")).toInt(); }
  QStringList leftovers() const {
    return QDir(folder_->filePath("opscope/tfjs")).entryList(QDir::AllEntries | QDir::Hidden | QDir::NoDotAndDotDot);
  }
  std::jthread stopOnceStarted(const QString& program, const std::stop_source& source) const {
    return std::jthread([program, stopper = source, this](const std::stop_token& done) mutable {
      while (pidOf(program) == 0 && !done.stop_requested()) QTest::qSleep(10);
      stopper.request_stop();
    });
  }

  std::unique_ptr<QTemporaryDir> folder_;

 private slots:
  void init() {
    folder_ = std::make_unique<QTemporaryDir>();
    qputenv("PATH", folder_->path().toUtf8());
    qputenv("XDG_DATA_HOME", folder_->path().toUtf8());
    qunsetenv("OPSCOPE_TFJS_TIMEOUT");
    mock("node", "greet; exec sleep 600");
    mock("npm", kWorkingNpm);
  }

  void saysWhyItIsUnavailableAndStartsNothing() {
    OPSCOPE_VERIFY_ERROR(runnerOn(kTarget), "opscope-cli install tfjs-wasm@4.22.0");
    OPSCOPE_VERIFY_ERROR(runnerOn(kTarget, &tfliteDialect()), "opscope-cli install tfjs-wasm@4.22.0");
    OPSCOPE_VERIFY_ERROR(runnerOn("tfjs-wasm@/no/such/project"), "lacks @tensorflow/tfjs-backend-wasm");
    for (const char* target : {"tfjs-metal", "tfjs-wasm@", "tfjs-wasm@latest", "tfjs-wasm@4.22.0 --global"})
      OPSCOPE_VERIFY_ERROR(installRuntime(target), "backend that can be installed");
    QCOMPARE(pidOf("node") + pidOf("npm"), 0);
    QFile::remove(folder_->filePath("npm"));
    OPSCOPE_VERIFY_ERROR(installRuntime(kTarget), "without npm");
    QFile::remove(folder_->filePath("node"));
    QCOMPARE(whyUnavailable(kTarget).value().kind, Obstacle::Kind::NoHost);
  }

  void installsOnceAndChoosesTheNewest() {
    QStringList lines;
    QCOMPARE(installRuntime("tfjs-cpu@4.9", [&](const std::string& line) { lines << line.c_str(); }), "tfjs-cpu@4.9.0");
    QVERIFY(lines.contains("added packages"));
    installRuntime(kTarget);
    installRuntime("tfjs-cpu@4.22.0");
    QCOMPARE(contentOf(folder_->filePath("npm.calls")).count("install --ignore-scripts"), 2);
    QCOMPARE(leftovers(), QStringList({"4.22.0", "4.9.0"}));
    QCOMPARE(installedRuntimes().at(0), std::vector<std::string>({"tfjs-cpu@4.22.0", kTarget}));
    QVERIFY(!whyUnavailable("tfjs-wasm") && whyUnavailable("tfjs-tensorflow") && !whyUnavailable("simd"));
    readRegistry("tfjs-wasm");
    QVERIFY(contentOf(folder_->filePath("node.calls")).endsWith("tfjs/4.22.0 wasm 0"));
  }

  void aFailedInstallLeavesNothing() {
    OPSCOPE_VERIFY_ERROR(installRuntime("tfjs-tensorflow@4.22.0"), "native binding");
    QCOMPARE(leftovers(), QStringList());
    mock("node", R"(say '{"error":"no WebAssembly"}')");
    OPSCOPE_VERIFY_ERROR(installRuntime(kTarget), "no WebAssembly");
    QCOMPARE(leftovers(), QStringList());
    mock("npm", QByteArray(kWorkingNpm) + "echo disk full >&2; exit 1");
    OPSCOPE_VERIFY_ERROR(installRuntime(kTarget), "disk full");
    QCOMPARE(leftovers(), QStringList());
  }

  void aCancelledInstallLeavesNothing() {
    mock("npm", QByteArray(kWorkingNpm) + R"(sleep 600 & echo $! >"$0-child.pid"; wait)");
    const std::stop_source source;
    const std::jthread stopper = stopOnceStarted("npm-child", source);
    OPSCOPE_VERIFY_ERROR(installRuntime(kTarget, {}, source.get_token()), "Cancelled");
    QCOMPARE(leftovers(), QStringList());
    QTRY_VERIFY_WITH_TIMEOUT(!isRunning(pidOf("npm-child")), kPatienceMs);
  }

  void aBadChildGivesItsRealError_data() {
    QTest::addColumn<QString>("script");
    QTest::addColumn<QString>("words");
    QTest::newRow("exits") << "echo out of heap >&2; exit 7"
                           << "status 7. It printed:\nout of heap";
    QTest::newRow("crashes") << "greet; ulimit -c 0; kill -SEGV $$"
                             << "signal 11";
    QTest::newRow("exits while fed") << "greet; say {}; head -c 100000 <&3 >/dev/null; echo gone; exit 3"
                                     << "gone";
    QTest::newRow("hangs") << "greet; exec sleep 600"
                           << "gave no answer in 3 s";
    QTest::newRow("prints for ever") << "while echo noise; do sleep 0.01; done"
                                     << "noise";
    QTest::newRow("rubbish") << "echo rubbish rubbish >&3; exec sleep 600"
                             << "no answer: 'rubbish";
    QTest::newRow("no JSON") << "say nonsense; exec sleep 600"
                             << "cannot be read";
    QTest::newRow("short tensor")
        << R"(greet; say {}; say '{"ms":1,"outputs":[{"dtype":"float32","shape":[9],"part":5}]}'; exec cat <&3 >/dev/null)"
        << "sent 0 bytes";
  }
  void aBadChildGivesItsRealError() {
    QFETCH(QString, script);
    QFETCH(QString, words);
    installRuntime(kTarget);
    mock("node", script.toUtf8());
    // The others end by themselves, however long a busy machine takes to start them.
    if (words.contains("no answer in") || words == "noise") qputenv("OPSCOPE_TFJS_TIMEOUT", "3");
    const auto runner = runnerOn(kTarget);
    OPSCOPE_VERIFY_ERROR(runOnce(*runner), words.toStdString());
    QVERIFY(!isRunning(pidOf("node")));
  }

  void cancellingEndsTheChild() {
    installRuntime(kTarget);
    mock("node", "greet; exec sleep 600");
    const auto runner = runnerOn(kTarget);
    const std::stop_source source;
    const std::jthread stopper = stopOnceStarted("node", source);
    OPSCOPE_VERIFY_ERROR(runOnce(*runner, source.get_token()), "Cancelled");
    QVERIFY(!isRunning(pidOf("node")));
  }

  void theChildLastsAsLongAsItsRunner() {
    installRuntime(kTarget);
    mock("node", R"(greet; say {}; for run in 1 2; do say '{"outputs":[null],"kernels":[],"ms":0}'; done
                    exec cat <&3 >/dev/null)");
    auto runner = runnerOn(kTarget);
    pid_t starter = 0;
    std::thread([&] {
      starter = gettid();
      runOnce(*runner);
    }).join();
    const int child = pidOf("node");
    // Linux has signalled the children of a thread by the time that it unlists it.
    QTRY_VERIFY_WITH_TIMEOUT(!QFile::exists(QString("/proc/self/task/%1").arg(starter)), kPatienceMs);
    runOnce(*runner);
    QVERIFY(isRunning(child));
    runner.reset();
    QVERIFY(!isRunning(pidOf("node")));
  }

  void theChildDiesWithItsParent() {
    installRuntime(kTarget);
    mock("node", "exec sleep 600");
    const pid_t parent = fork();
    if (parent == 0) _exit(test::errorOf([] { readRegistry(kTarget); }).empty() ? 0 : 1);
    QVERIFY(parent > 0);
    const bool hasStarted = QTest::qWaitFor([&] { return pidOf("node") != 0; }, kPatienceMs);
    kill(parent, SIGKILL);
    waitpid(parent, nullptr, 0);
    QVERIFY(hasStarted);
    QTRY_VERIFY_WITH_TIMEOUT(!isRunning(pidOf("node")), kPatienceMs);
  }
};

QTEST_GUILESS_MAIN(TestTfjsChild)
#include "tst_tfjs_child.moc"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QProcess>
#include <QTest>

#include "core/workbench/data_paths.hpp"
#include "core/workbench/repair/kernels_script.hpp"
#include "core/workbench/tfjs_backends.hpp"

using namespace opscope;

class TestKernelsScript : public QObject {
  Q_OBJECT

 private slots:
  void knowsWhatItStandsInFor() {
    for (const char* kernel : {"RotateWithOffset", "Transform", "FlipLeftRight"}) QVERIFY(hasKernelScript(kernel));
    for (const char* kernel : {"CropAndResize", "nearest", ""}) QVERIFY(!hasKernelScript(kernel));
  }

  void agreesWithTheRealKernels() {
    qputenv("XDG_DATA_HOME", userCachePath("test-data").c_str());
    installTfjs("tfjs-wasm@4.22.0");
    QProcess node;
    node.start("node", {qEnvironmentVariable("OPSCOPE_SOURCE_DIR") + "/tests/resources/compare_kernels.js",
                        userDataPath("tfjs/4.22.0").c_str(), "wasm", dataPath("scripts/kernels.js").c_str()});
    QVERIFY(node.waitForFinished(300'000));
    QVERIFY2(node.exitCode() == 0, node.readAllStandardError());
    const QJsonObject result = QJsonDocument::fromJson(node.readAllStandardOutput()).object();
    // The cpu backend has all three, and keeps its own.
    QCOMPARE(result["added"].toArray(),
             QJsonArray({"FlipLeftRight on wasm", "RotateWithOffset on wasm", "Transform on wasm"}));
    QCOMPARE_LT(result["difference"].toDouble(1), 0.001);
  }
};

QTEST_GUILESS_MAIN(TestKernelsScript)
#include "tst_kernels_script.moc"

#include "tests/app/cli/check_support.hpp"

using namespace opscope::test;

class TestCheck : public QObject {
  Q_OBJECT

  const QString resize_ = testData("reported/resize_nearest/model.json");
  const QString plain_ = testData("saved/tfjs/plain/model.json");
  const QString inception_ = testData("reported/inception_2015.pb");

 private slots:
  void theWorstOfManyModelsSetsTheStatus() {
    QCOMPARE(cli({"check", plain_, resize_, "--target", "tfjs-wasm"}).status, 0);
    QCOMPARE(cli({"check", plain_, resize_, "--target", "tfjs-cpu", "--target", "tfjs-wasm@3.3.0"}).status, 1);
    const Finished done = cli({"check", "absent.json", resize_, "--target", "tfjs-wasm@3.3.0", "--json"});
    QCOMPARE(done.status, 2);
    VERIFY_HAS(textOf(done.json()["models"][0]["error"]), "absent.json");
    QCOMPARE(done.json()["models"][1]["targets"][0]["verdict"], "fails");
  }

  void readsAProjectsRelease_data() {
    QTest::addColumn<QString>("file");
    QTest::addColumn<QString>("content");
    QTest::addColumn<QString>("release");
    QTest::newRow("a range") << "README.md"
                             << ""
                             << "3.3.0";
    QTest::newRow("installed") << "node_modules/@tensorflow/tfjs-backend-wasm/package.json"
                               << R"({"name": "@tensorflow/tfjs-backend-wasm", "version": "3.21.0"})"
                               << "3.21.0";
    QTest::newRow("npm 1") << "package-lock.json"
                           << R"({"dependencies": {"@tensorflow/tfjs-backend-wasm": {"version": "3.8.0"}}})"
                           << "3.8.0";
    QTest::newRow("npm 3") << "package-lock.json"
                           << R"({"packages": {"node_modules/@tensorflow/tfjs-backend-wasm": {"version": "3.9.0"}}})"
                           << "3.9.0";
    QTest::newRow("yarn") << "yarn.lock"
                          << "\"@tensorflow/tfjs-backend-wasm@^3.3.0\":\n  version \"3.11.0\"\n"
                          << "3.11.0";
    QTest::newRow("pnpm 9") << "pnpm-lock.yaml"
                            << "packages:\n  '@tensorflow/tfjs-backend-wasm@3.12.0':\n"
                            << "3.12.0";
    QTest::newRow("pnpm 5") << "pnpm-lock.yaml"
                            << "packages:\n  /@tensorflow/tfjs-backend-wasm/3.13.0_abc:\n"
                            << "3.13.0";
  }

  void readsAProjectsRelease() {
    QFETCH(const QString, file);
    QFETCH(const QString, content);
    QFETCH(const QString, release);
    const QTemporaryDir folder;
    written(folder, "package.json",
            R"({"dependencies": {"@tensorflow/tfjs": "4.0.0", "@tensorflow/tfjs-backend-wasm": "^3.3.0"}})");
    written(folder, file, content.toUtf8());
    QCOMPARE(checked({plain_, "--target", "tfjs-wasm", "--project", folder.path()})["target"], "tfjs-wasm@" + release);
  }

  void passesOverWhatIsNoRelease() {
    const QTemporaryDir folder;
    const QString file = written(folder, "package.json", R"({"dependencies": {"@tensorflow/tfjs-core": "3.19.0",
        "@tensorflow/tfjs-backend-webgpu": "0.0.1-alpha.12", "@tensorflow/tfjs-backend-wasm": "file:../build4"}})");
    QCOMPARE(checked({plain_, "--target", "tfjs-webgpu", "--project", file})["target"], "tfjs-webgpu@3.19.0");
    QCOMPARE(checked({plain_, "--target", "tfjs-wasm", "--project", file})["target"], "tfjs-wasm@3.19.0");
    written(folder, "package.json", "{}");
    VERIFY_HAS(cli({"check", plain_, "--target", "tfjs-wasm", "--project", file}).err, "names no release");
    written(folder, "package.json", "{");
    VERIFY_HAS(cli({"check", plain_, "--target", "tfjs-wasm", "--project", file}).err, "not valid JSON");
  }

  void namesStayText() {
    const QTemporaryDir folder;
    const QString name = "<b>|[a](b)\n# \x1b[2J";
    const QString model = written(folder, "model.json", oneNodeModel(name, "StringJoin"));
    QCOMPARE(findingAbout(checked({model, "--target", "tfjs-cpu"}), "StringJoin")["nodes"][0], name);
    const QString markdown = cli({"check", model, "--target", "tfjs-cpu", "--markdown"}).out;
    VERIFY_HAS(markdown, R"(| unknown-op | StringJoin | at \<b\>\|\[a\](b) \# )");
    QVERIFY(!markdown.contains('\x1b'));
    QVERIFY(!cli({"check", model, "--target", "tfjs-cpu"}).out.contains('\x1b'));
  }

  void badNamesGetTheNearest() {
    const Finished done = cli({"check", plain_, "--target", "tfjs-wsam"});
    QCOMPARE(done.status, 2);
    VERIFY_HAS(done.err, "The nearest: tfjs-wasm");
    VERIFY_HAS(cli({"check", plain_, "--target", "tfjs-wasm@3.30.0"}).err, "3.21.0 and 4.0.0");
    VERIFY_HAS(cli({"check", plain_, "--target", "tfjs-wasm@2.8.0"}).err, "oldest known is 3.0.0");
    VERIFY_HAS(cli({"check", plain_, "--target", "tfjs-wasm@new"}).err, "not a release");
    VERIFY_HAS(cli({"matrix", "--kernel", "FlipLeftRigt"}).err, "The nearest: FlipLeftRight");
  }

  void aNewerReleaseIsCheckedAsTheNewest() {
    const QJsonObject target = checked({plain_, "--target", "tfjs-wasm@9.0.0"});
    QCOMPARE(target["target"], checked({plain_, "--target", "tfjs-wasm"})["target"]);
    QCOMPARE(target["notes"].toArray().size(), 1);
    VERIFY_HAS(textOf(target["notes"]), "9.0.0 is newer");
  }

  void aFormatThatCannotBeLoadedIsSaidFirst() {
    QCOMPARE(checked({inception_, "--target", "tflite"})["findings"][0]["kind"], "unsupported-format");
  }

  void ourBackendsAreTargets() {
    QCOMPARE(checked({inception_, "--target", "reference"})["verdict"], "runs");
    // The embedded picture folds all of the graph away, unless an inner tensor is fed.
    QCOMPARE(findingAbout(checked({inception_, "--target", "opencv", "--input", "Mul:0"}), "Concat")["kind"],
             "missing-kernel");
    const QTemporaryDir folder;
    const QString model = written(folder, "model.json", oneNodeModel("y", "Novel"));
    QCOMPARE(findingAbout(checked({model, "--target", "reference"}), "Novel")["kind"], "unknown-op");
  }

  void checksAUsersOwnLibrary() {
    const QTemporaryDir folder;
    written(folder, "net/model.json", oneNodeModel("y", "StringJoin"));
    QByteArray content = R"({"version": 1, "title": "Mine", "library": {"models": ["net/model.json"],
        "calls": [{"when": "only for a tilted face", "kernels": ["Transform"]}]}})";
    const QString file = written(folder, "mine.json", content);
    const QJsonObject target = checked({"--pipeline", file, "--target", "tfjs-tensorflow"});
    QCOMPARE(findingAbout(target, "Transform")["when"], "only for a tilted face");
    QCOMPARE(findingAbout(target, "StringJoin")["nodes"][0], "model.json/y");

    written(folder, "mine.json", content.replace("Transform", "Transfrom"));
    const Finished done = cli({"check", "--pipeline", file, "--target", "tfjs-cpu"});
    QCOMPARE(done.status, 2);
    VERIFY_HAS(done.err, "The nearest: Transform");
  }

  void aModelPointsToItsPipeline() {
    VERIFY_HAS(cli({"check", shipped("models/handdetect.json"), "--target", "tfjs-tensorflow"}).out,
               "Check the pipeline handpose");
    QVERIFY(!cli({"check", plain_, "--target", "tfjs-tensorflow"}).out.contains("pipeline"));
  }
};

QTEST_GUILESS_MAIN(TestCheck)
#include "tst_check.moc"

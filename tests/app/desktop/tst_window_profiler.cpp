#include <QAbstractItemModelTester>
#include <QHeaderView>
#include <QJsonDocument>
#include <QSignalSpy>
#include <QTextDocumentFragment>
#include <QTreeView>

#include "core/resources/data_paths.hpp"
#include "tests/app/desktop/window_fixture.hpp"
#include "widgets/profiler/profile_controller.hpp"
#include "widgets/profiler/timeline_view.hpp"
#include "widgets/state/running_jobs.hpp"
#include "widgets/state/text.hpp"

using namespace opscope;

class ProfilerTest : public WindowFixture {
  Q_OBJECT

  static constexpr auto kMarkup = "=<b>odd<img src=x>";

  QTreeView& table() const { return *find<QTreeView>("profile"); }
  QAbstractItemModel& rows() const { return *table().model(); }
  TimelineView& timeline() const { return *static_cast<TimelineView*>(find<QWidget>("timeline")); }
  QString line(const char* name) const { return find<QLabel>(name)->text(); }
  QString title(int column) const { return rows().headerData(column, Qt::Horizontal).toString(); }
  QString currentName() const { return table().currentIndex().siblingAtColumn(0).data().toString(); }
  QStringList names() const {
    QStringList all;
    for (int row = 0; row < rows().rowCount(); ++row) all << rows().index(row, 0).data().toString();
    all.sort();
    return all;
  }
  static QByteArray contentOf(const QString& path) {
    QFile file(path);
    return file.open(QFile::ReadOnly) ? file.readAll() : QByteArray();
  }
  static QString savedProfile() {
    return qEnvironmentVariable("OPSCOPE_SOURCE_DIR") + "/tests/data/profiles/version1.opsprofile";
  }

  /// Three nodes that are not fused, in the scopes "a" and "b".
  void profileChain() {
    QString model = chainModel({256, 256}, {"Softmax", "LogSoftmax", "Softmax"});
    model.replace("\"softmax\"", "\"a/first\"").replace("\"logsoftmax\"", "\"a/second\"");
    openModel(write("chain.json", model.replace("softmax2", QString("b/") + kMarkup).toStdString()));
    trigger("Profile the Model");
    QTRY_VERIFY_WITH_TIMEOUT(line("profileSummary").contains("p95"), kPatienceMs);
  }
  void answer(const QString& command, const QString& path) {
    trigger(command);
    answerFileDialog(path);
  }
  void save(const QString& command, const QString& name) {
    answer(command, pathOf(name));
    QTRY_VERIFY_WITH_TIMEOUT(notices().contains("Saved " + pathOf(name)), kPatienceMs);
  }

 private slots:
  void init() {
    openWindow();
    new QAbstractItemModelTester(&rows(), &rows());
  }
  void cleanup() { closeWindow(); }

  void trackingIsProfiledOnlyWhileThePanelShows() {
    window().start({.source = {.source = "demo"}});
    trigger("Profile View");
    QTRY_VERIFY_WITH_TIMEOUT(line("profileSummary").contains("dropped"), kPatienceMs);
    QVERIFY(timeline().caption().startsWith("Typical frame"));
    pick("profileRows", "By group");
    QTRY_VERIFY_WITH_TIMEOUT(names().filter("landmarks").size() == 1 && title(0) == "Group", kPatienceMs);
    QVERIFY(window().minimumSizeHint().width() <= 1366 && window().minimumSizeHint().height() <= 700);

    trigger("Graph View");
    QSignalSpy figures(&window().live(), &LiveController::figuresChanged);
    QTRY_VERIFY_WITH_TIMEOUT(figures.size() > 1 && runningJobCount() == 0, kPatienceMs);
    QCoreApplication::sendPostedEvents();
    figures.clear();
    const QSignalSpy shown(find<ProfileController>(), &ProfileController::shownChanged);
    QTRY_VERIFY_WITH_TIMEOUT(figures.size() > 1, kPatienceMs);
    QCOMPARE(shown.size(), 0);
    trigger("Profile View");
    QTRY_VERIFY(!shown.isEmpty());
  }

  void everyViewGivesAStepTheSameNameAndTime() {
    window().start({.source = {.source = "demo"}});
    trigger("Profile View");
    QTRY_VERIFY_WITH_TIMEOUT(workspace().times() && workspace().times()->recording->frames.size() > 20, kPatienceMs);
    window().live().pause();
    const auto isCurrent = [this] {
      const auto& shown = find<ProfileController>()->shown();
      return shown && shown->table.recording.frames == workspace().times()->recording->frames &&
             line("profileTotal") == timeText(workspace().times()->totalMs);
    };
    QTRY_VERIFY_WITH_TIMEOUT(isCurrent(), kPatienceMs);
    const StepTimes& times = *workspace().times();
    QVERIFY(line("profileStatistic").endsWith(times.statistic));
    QVERIFY(timeline().caption().endsWith(timeText(times.totalMs)));
    QCOMPARE(std::accumulate(times.stageMs.begin(), times.stageMs.end(), 0.0,
                             [](double sum, double ms) { return sum + std::max(ms, 0.0); }),
             times.totalMs);
    table().sortByColumn(1, Qt::DescendingOrder);
    for (int row = 0; const int32_t step : times.slowest(5)) {
      QCOMPARE(rows().index(row, 0).data().toString(), times.nameOf(step));
      QCOMPARE(rows().index(row++, 1).data().toString(), timeText(times.ms[step]));
    }
  }

  void theTableTheTimelineAndTheGraphShareTheSelection() {
    profileChain();
    QTest::mouseClick(&timeline(), Qt::LeftButton, {}, timeline().boxOfStep(0).center().toPoint());
    QCOMPARE(workspace().selection(), 1);
    QCOMPARE(currentName(), "softmax · 256×256");
    pick("profileRows", "By op kind");
    QTRY_COMPARE(names(), QStringList({"LogSoftmax", "Softmax"}));
    workspace().select(2);
    QCOMPARE(table().currentIndex().parent().data().toString(), "LogSoftmax");
    pick("profileRows", "By group");
    QTRY_COMPARE(names(), QStringList({"a", "b"}));
    table().sortByColumn(0, Qt::DescendingOrder);
    QTest::mouseClick(table().viewport(), Qt::LeftButton, {}, table().visualRect(rows().index(0, 0)).center());
    QCOMPARE(workspace().selection(), 3);
    const QString tip = rows().index(0, 0, rows().index(0, 0)).data(Qt::ToolTipRole).toString();
    QVERIFY(QTextDocumentFragment::fromHtml(tip).toPlainText().contains(kMarkup));
  }

  void aFrameOfTheHistoryGoesToTheTimeline() {
    answer("Open Profile", savedProfile());
    QTRY_COMPARE(timeline().caption(), "Typical frame, 6.67 ms");
    QCOMPARE(qRound(5 * timeline().boxOfStep(0).width()), timeline().width());
    auto* history = find<QWidget>("frameHistory");
    QTest::mouseClick(history, Qt::LeftButton, {}, {6, 20});
    QCOMPARE(timeline().caption(), "Warm-up frame, 100 ms");
    QCOMPARE(timeline().boxOfStep(0).width(), timeline().width() / 2.0);
    QTest::keyClick(&timeline(), Qt::Key_Plus);
    QCOMPARE(qRound(timeline().boxOfStep(0).width()), timeline().width());
    QTest::keyClick(history, Qt::Key_Right);
    QCOMPARE(timeline().caption(), "Picked frame, 4.50 ms");
    QVERIFY(timeline().boxOfStep(0).isNull());
    QTest::keyClick(history, Qt::Key_Escape);
    QVERIFY(timeline().caption().startsWith("Typical"));
  }

  void withoutFusionEachNodeIsTimed() {
    openModel(QString::fromStdString(dataPath("models/hand_landmark_lite.tflite")));
    trigger("Run the Model");
    QTRY_VERIFY_WITH_TIMEOUT(window().model().result(), kPatienceMs);
    trigger("Profile View");
    QTRY_VERIFY(line("profileSummary").startsWith("Only the warm-up"));
    trigger("Profile the Model");
    QTRY_VERIFY_WITH_TIMEOUT(line("profileSummary").contains("p95"), kPatienceMs);
    const int fusedSteps = rows().rowCount();
    trigger("Fusion");
    QTRY_VERIFY_WITH_TIMEOUT(rows().rowCount() > fusedSteps, kPatienceMs);
    QVERIFY(names().filter(" + ").isEmpty());
  }

  void theStepsInsideALoopAreNestedAndCounted() {
    openModel(qEnvironmentVariable("OPSCOPE_SOURCE_DIR") + "/tests/data/loops/nested.pb");
    trigger("Profile the Model");
    QTRY_VERIFY_WITH_TIMEOUT(names().contains("loop 1"), kPatienceMs);
    const StepTimes& times = *workspace().times();
    const NodeId inner = times.leads.at(std::ranges::find(*times.names, "loop 2 · mul") - times.names->begin());
    QCOMPARE(times.nodes[inner].turns, 8.0);
    workspace().select(inner);
    QCOMPARE(table().currentIndex().parent().data().toString(), "loop 2");
    QCOMPARE(table().currentIndex().siblingAtColumn(1).data().toString(), timeText(times.nodes[inner].ms));
    QCOMPARE(line("profileTotal"), timeText(times.totalMs));
  }

  void anInputOfUnknownRankCanBeAScalar() {
    openModel(write("open.json", chainModel({}, {"Neg"}).replace("\"dim\":[]", "\"unknownRank\":true").toStdString()));
    trigger("Profile the Model");
    QVERIFY(notices().contains("dynamic shape"));
    QTest::keyClicks(find<QLineEdit>("shape"), "scalar");
    QTest::keyClick(find<QLineEdit>("shape"), Qt::Key_Return);
    trigger("Profile the Model");
    QTRY_COMPARE_WITH_TIMEOUT(names(), QStringList{"neg"}, kPatienceMs);
    QCOMPARE(window().model().result()->outputs.front().tensor.rank(), 0);
  }

  void aSavedProfileOpensAndCompares() {
    profileChain();
    const QString summary = line("profileSummary");
    save("Save Profile", "first.opsprofile");
    reopenWindow();
    openModel(pathOf("chain.json"));
    answer("Open Profile", pathOf("first.opsprofile"));
    QTRY_COMPARE(line("profileSummary"), summary);
    workspace().select(2);
    QCOMPARE(currentName(), "log softmax · 256×256");

    trigger("Compare…");
    pick("against", "a saved profile");
    click("keepBaseline");
    const QAbstractItemModel& beside = *find<QTreeView>("baseline")->model();
    QTRY_COMPARE(beside.headerData(3, Qt::Horizontal).toString(), "Change");
    QVERIFY(line("profileBaseline").contains("(+0%)"));
    click("openBaseline");
    answerFileDialog(savedProfile());
    QTRY_COMPARE(beside.rowCount(), 6);
    answer("Open Profile", pathOf("first.opsprofile"));
    QTRY_VERIFY(!table().visibleRegion().isEmpty() && runningJobCount() == 0);
    QCOMPARE(rows().rowCount(), 3);
    QCOMPARE(title(2), "Share");
    trigger("Compare…");
    click("dropBaseline");
    QTRY_COMPARE(beside.rowCount(), 0);
    trigger("Close Profile");
    QTRY_COMPARE(rows().rowCount(), 0);
  }

  void aBadFileLeavesTheProfileOnShow() {
    answer("Open Profile", savedProfile());
    QTRY_COMPARE(rows().rowCount(), 3);
    answer("Open Profile", write("cut.opsprofile", contentOf(savedProfile()).left(200).toStdString()));
    QTRY_VERIFY(notices().contains("cut.opsprofile") && notices().contains("damaged"));
    QVERIFY(line("profileOpened").contains("version1.opsprofile"));
  }

  void exportsWhatIsOnShow() {
    profileChain();
    pick("profileRows", "By group");
    save("Export CSV", "groups.csv");
    QCOMPARE(contentOf(pathOf("groups.csv")).count('\n'), 3);
    save("Export Chrome Trace", "trace.json");
    QCOMPARE(QJsonDocument::fromJson(contentOf(pathOf("trace.json")))["traceEvents"][2]["name"].toString(), "warm-up");
    save("Export Report", "report.html");
    const QString page = contentOf(pathOf("report.html"));
    QVERIFY(page.contains(line("profileSummary").section(": ", 1)) && page.contains("tfjs-wasm") &&
            page.contains("<svg"));
    QVERIFY(page.contains(QString(kMarkup).toHtmlEscaped()) && !page.contains("<img"));
  }

  void theReportShipsWithTheShapesThatWereTyped() {
    openModel(write("open.json", chainModel({1, -1}, {"Relu"}).toStdString()));
    save("Export Report", "open.html");
    QVERIFY(contentOf(pathOf("open.html")).contains("converting it needs the inputs"));
    const auto open = workspace().document();
    find<QLineEdit>("shape")->setText("1, 8");
    QTest::keyClick(find<QLineEdit>("shape"), Qt::Key_Return);
    QTRY_VERIFY(workspace().document() != open);
    save("Export Report", "sized.html");
    QVERIFY(!contentOf(pathOf("sized.html")).contains("converting it needs the inputs"));
  }
};

QTEST_MAIN(ProfilerTest)
#include "tst_window_profiler.moc"

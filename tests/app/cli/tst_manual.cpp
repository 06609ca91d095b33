// Runs the examples of the README and the manual as a reader would: each page in order, in a fresh folder.
#include <QRegularExpression>

#include "tests/app/cli/check_support.hpp"

using namespace opscope;
using namespace opscope::test;

namespace {

constexpr int kWindowSeconds = 3;
constexpr int kStatusOfTimeout = 124;

QDir sourceFolder() { return {qEnvironmentVariable("OPSCOPE_SOURCE_DIR", ".")}; }

/// The text of each of a page's blocks of shell commands.
QStringList shellBlocks(const QString& page) {
  QFile file(sourceFolder().filePath(page));
  if (!file.open(QIODevice::ReadOnly)) qFatal("cannot read %s", qPrintable(page));
  static const QRegularExpression kBlock("```sh\n(.*?)```", QRegularExpression::DotMatchesEverythingOption);
  QStringList blocks;
  for (const QRegularExpressionMatch& match : kBlock.globalMatch(QString::fromUtf8(file.readAll())))
    blocks << match.captured(1);
  return blocks;
}

/// The block that takes a reader from the checkout's root to the folder of the examples.
QString setUpBlock() { return shellBlocks("docs/start.md").filter("export PATH=").value(0); }

QStringList commandsOf(const QString& page) {
  QStringList blocks = shellBlocks(page);
  blocks.removeAll(setUpBlock());
  return blocks.join("").split('\n', Qt::SkipEmptyParts);
}

QString programOf(const QString& command) { return command.section(' ', 0, 0); }
bool isProjectScript(const QString& command) { return programOf(command).endsWith(".sh"); }
bool buildsOrInstalls(const QString& command) {
  static const QRegularExpression kTools(R"(\b(cmake|cpack|apt-get)\b)");
  return command.contains(kTools);
}
bool isExample(const QString& command) {
  return !isProjectScript(command) && !buildsOrInstalls(command) && !command.contains("# needs a camera");
}

int statedStatus(const QString& command) {
  static const QRegularExpression kStatus("# status (\\d)");
  return kStatus.match(command).captured(1).toInt();
}

void addPagesWith(bool (*isWanted)(const QString&)) {
  QTest::addColumn<QStringList>("commands");
  QStringList pages{"README.md"};
  for (const QString& name : QDir(sourceFolder().filePath("docs")).entryList({"*.md"})) pages << "docs/" + name;
  for (const QString& page : pages) {
    QStringList commands = commandsOf(page);
    commands.removeIf([&](const QString& command) { return !isWanted(command); });
    if (!commands.isEmpty()) QTest::newRow(qPrintable(page)) << commands;
  }
}

}  // namespace

class ManualTest : public QObject {
  Q_OBJECT

 private slots:
  void initTestCase() {
    qputenv("XDG_DATA_HOME", userCachePath("test-data").c_str());
    qputenv("QT_QPA_PLATFORM", "offscreen");
  }

  void everyCommandHasAnExample() {
    QString manual;
    for (const QString& name : QDir(sourceFolder().filePath("docs")).entryList({"*.md"}))
      manual += commandsOf("docs/" + name).join('\n') + '\n';
    const QString listed = cli({"--help"}).out.section("Subcommands:\n", 1).section("\n\n", 0, 0);
    QVERIFY(!listed.isEmpty());
    for (const QString& line : listed.split('\n')) {
      const QString start = "opscope-cli " + programOf(line.trimmed());
      QVERIFY2(manual.contains(start), qPrintable("The manual has no example of " + start));
    }
  }

  void examplesEndWithTheirStatedStatus_data() { addPagesWith(isExample); }
  void examplesEndWithTheirStatedStatus() {
    QFETCH(const QStringList, commands);
    const QTemporaryDir checkout;
    QVERIFY(QDir(checkout.path()).mkdir("build"));
    QVERIFY(QFile::link(QCoreApplication::applicationDirPath() + "/..", checkout.filePath("build/release")));
    qputenv("XDG_CONFIG_HOME", checkout.filePath("settings").toUtf8());

    const Finished setUp = run("env", {"-C", checkout.path(), "bash", "-ec", setUpBlock() + "pwd; echo \"$PATH\""});
    QVERIFY2(setUp.status == 0, qPrintable(setUp.err));
    const QString folder = setUp.out.section('\n', 0, 0);
    const QString path = setUp.out.section('\n', 1, 1);

    for (const QString& command : commands) {
      // The window has no end of its own. It passes if it has logged no error when it is stopped.
      const bool isWindow = programOf(command) == "opscope";
      const QString script = isWindow ? QString("timeout %1 ").arg(kWindowSeconds) + command : command;
      const Finished done = run("env", {"-C", folder, "PATH=" + path, "bash", "-o", "pipefail", "-c", script});
      const QString output = done.out + done.err;
      const int expected = isWindow ? kStatusOfTimeout : statedStatus(command);
      QVERIFY2(done.status == expected && !output.contains("[error]"),
               qPrintable(command + QString("\nended with status %1:\n").arg(done.status) + output));
    }
  }

  /// These build the project or take hours, so they are not run.
  void scriptsExist_data() { addPagesWith(isProjectScript); }
  void scriptsExist() {
    QFETCH(const QStringList, commands);
    for (const QString& command : commands)
      QVERIFY2(QFileInfo(sourceFolder(), programOf(command)).isExecutable(), qPrintable(command));
  }
};

QTEST_GUILESS_MAIN(ManualTest)
#include "tst_manual.moc"

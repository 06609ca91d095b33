#pragma once

#include <QCoreApplication>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QProcess>

namespace opscope::test {

struct Finished {
  int status = -1;
  QString out;
  QString err;

  QJsonObject json() const { return QJsonDocument::fromJson(out.toUtf8()).object(); }
};

inline Finished run(const QString& program, const QStringList& arguments, const QByteArray& input = {}) {
  QProcess process;
  process.start(program, arguments);
  process.write(input);
  process.closeWriteChannel();
  process.waitForFinished(600'000);
  return {process.exitStatus() == QProcess::NormalExit ? process.exitCode() : -1,
          QString::fromUtf8(process.readAllStandardOutput()), QString::fromUtf8(process.readAllStandardError())};
}

/// Runs the real opscope-cli.
inline Finished cli(const QStringList& arguments, const QByteArray& input = {}) {
  return run(QCoreApplication::applicationDirPath() + "/../bin/opscope-cli", arguments, input);
}

}  // namespace opscope::test

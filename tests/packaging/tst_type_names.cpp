// Two types of one name link without a word, and then one is destroyed as if it were the other.
#include <QDirIterator>
#include <QRegularExpression>
#include <QTest>

namespace {

/// With their namespaces. Those in a namespace without a name cannot clash.
QStringList typesDefinedIn(const QString& path) {
  static const QRegularExpression kOpening(R"(^namespace ?([\w:]*) \{$)");
  static const QRegularExpression kDefinition(R"(^(?:class|struct|enum class) (\w+)(?: final)? (?:: |\{))");
  QFile file(path);
  if (!file.open(QIODevice::ReadOnly)) qFatal("cannot read %s", qPrintable(path));
  QStringList scopes;
  QStringList types;
  for (const QString& line : QString(file.readAll()).split('\n')) {
    if (const auto opening = kOpening.match(line); opening.hasMatch()) scopes << opening.captured(1);
    if (line.startsWith("}  // namespace") && !scopes.isEmpty()) scopes.removeLast();
    if (const auto type = kDefinition.match(line); type.hasMatch() && !scopes.contains(""))
      types << scopes.join("::") + "::" + type.captured(1);
  }
  types.removeDuplicates();  // a file may choose between definitions with #if
  return types;
}

}  // namespace

class TypeNamesTest : public QObject {
  Q_OBJECT

 private slots:
  void noTypeIsDefinedTwice() {
    QHash<QString, QString> homes;
    for (const char* folder : {"/core", "/widgets", "/app"}) {
      QDirIterator files(qEnvironmentVariable("OPSCOPE_SOURCE_DIR", ".") + folder, {"*.hpp", "*.cpp"}, QDir::Files,
                         QDirIterator::Subdirectories);
      while (files.hasNext()) {
        const QString path = files.next();
        for (const QString& type : typesDefinedIn(path)) {
          QVERIFY2(!homes.contains(type), qPrintable(type + " is in " + homes.value(type) + " and " + path));
          homes[type] = path;
        }
      }
    }
    QVERIFY(homes.contains("opscope::Tensor"));
  }
};

QTEST_GUILESS_MAIN(TypeNamesTest)
#include "tst_type_names.moc"

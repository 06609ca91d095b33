// Folders and archives, and the files that are named rather than read.
#include <archive.h>
#include <archive_entry.h>

#include <QDir>
#include <QScopeGuard>
#include <QTemporaryDir>
#include <QTest>

#include "core/tensor/limits.hpp"
#include "tests/core/formats/model_files.hpp"

using namespace opscope;
using namespace opscope::test;

namespace {

using Members = std::vector<std::pair<std::string, std::string>>;

/// The ending of `kind` chooses the format.
std::string packed(const char* kind, const Members& members) {
  std::string bytes(size_t{1} << 20U, '\0');
  size_t used = 0;
  archive* const writer = archive_write_new();
  archive_write_set_format_filter_by_ext(writer, kind);
  archive_write_open_memory(writer, bytes.data(), bytes.size(), &used);
  for (const auto& [name, content] : members) {
    archive_entry* const entry = archive_entry_new();
    archive_entry_set_pathname(entry, name.c_str());
    archive_entry_set_filetype(entry, AE_IFREG);
    archive_entry_set_size(entry, std::ssize(content));
    archive_write_header(writer, entry);
    archive_write_data(writer, content.data(), content.size());
    archive_entry_free(entry);
  }
  archive_write_free(writer);
  return bytes.substr(0, used);
}

std::vector<std::string> choicesIn(const std::string& path) {
  try {
    readModel(path);
  } catch (const SeveralModels& several) {
    return several.paths();
  }
  return {};
}

}  // namespace

class ContainersTest : public QObject {
  Q_OBJECT

  std::string saved(const QString& name, const std::string& bytes) {
    const QString path = folder_.filePath(name);
    QDir().mkpath(QFileInfo(path).path());
    writeFile(path, bytes);
    return path.toStdString();
  }

  QTemporaryDir folder_;
  std::string lite_ = savedBytes("tflite/float32.tflite");

 private slots:
  void findsTheOneModel() {
    QCOMPARE(readModel(savedPath("archives/frozen.tgz")).formatName(), "TensorFlow GraphDef");
    QCOMPARE(readModel(savedPath("archives/savedmodel.tar.gz")).formatName(), "TensorFlow SavedModel");
    QCOMPARE(readModel(savedPath("archives/tfjs.zip")).formatName(), "TF.js graph model");
    QCOMPARE(readModel(savedPath("tfjs/plain")).formatName(), "TF.js graph model");
    const Members mac{{"m/a.tflite", lite_},
                      {"__MACOSX/m/._a.tflite", "x"},
                      {"m/.git/lfs/1", lite_},
                      {"m/package.json", "{}"},
                      {"m/a.h5", "\x89HDF\r\n"}};
    QCOMPARE(readModel(saved("mac.zip", packed("a.zip", mac))).formatName(), "TFLite");
  }

  void listsSeveralModels() {
    const std::string task = std::string(2, '\0') + packed("a.zip", {{"a.tflite", lite_}, {"b.tflite", lite_}});
    const std::string path = saved("several/c#.tgz", packed("a.tgz", {{"./in/hands.task", task}}));
    const std::vector<std::string> expected{path + "#in/hands.task#a.tflite", path + "#in/hands.task#b.tflite"};
    QCOMPARE(choicesIn(path), expected);
    QCOMPARE(choicesIn(path + "#in/"), expected);
    QCOMPARE(choicesIn(folder_.filePath("several").toStdString()), expected);
    QCOMPARE(readModel(expected[1]).formatName(), "TFLite");
    OPSCOPE_VERIFY_ERROR(readModel(path + "#c.tflite"), "#a.tflite");
  }

  void aShardStaysInItsFolder() {
    const std::string model =
        QString::fromStdString(savedBytes("tfjs/plain/model.json")).replace("group1-", "../group1-").toStdString();
    OPSCOPE_VERIFY_ERROR(readModel(saved("out.zip", packed("a.zip", {{"m/model.json", model}}))), "outside");
  }

  void refusesBombs() {
    const auto restore = qScopeGuard([before = limits()] { limits() = before; });
    limits().unpackedBytes = 1 << 20;
    limits().nesting = 3;
    const std::string zeros(size_t{2} << 20U, '\0');
    for (const char* kind : {"a.zip", "a.tgz"}) {
      const std::string bomb = packed(kind, {{"zeros", zeros}});
      OPSCOPE_VERIFY_ERROR(readModel(saved("bomb", bomb)), "--max-unpacked-mb");
      OPSCOPE_VERIFY_ERROR(readModel(saved("bomb", packed(kind, {{"inner", bomb}}))), "--max-unpacked-mb");
    }
    std::string nested = lite_;
    for (int depth = 0; depth < 4; ++depth) nested = packed("a.zip", {{"inner", nested}});
    OPSCOPE_VERIFY_ERROR(readModel(saved("nested", nested)), "--max-nesting");
  }

  void namesForeignModels() {
    OPSCOPE_VERIFY_ERROR(readBytes("\x80\x02\x8A\x0A\x6C\xFC\x9C\x46\xF9"), "PyTorch");
    OPSCOPE_VERIFY_ERROR(readModel(saved("m.pt", packed("a.zip", {{"m/data.pkl", "x"}}))), "PyTorch");
    OPSCOPE_VERIFY_ERROR(readModel(saved("none.zip", packed("a.zip", {{"notes", "x"}}))), "holds no model");
  }

  void survivesDamage() {
    for (const char* name : {"archives/tfjs.zip", "archives/frozen.tgz"}) {
      const std::string bytes = savedBytes(name);
      OPSCOPE_VERIFY_ERROR(readModel(saved("cut", bytes.substr(0, bytes.size() / 2))), "truncated");
      int refused = 0;
      for (size_t at = 0; at < bytes.size(); at += 97) {
        std::string mutant = bytes;
        mutant[at] ^= 0x55;
        refused += errorOf([&] { visitAll(readModel(saved("mutant", mutant))); }).empty() ? 0 : 1;
      }
      QVERIFY(refused > 0);
    }
  }

  void reportsProgressAndCancels() {
    const std::stop_source source;
    const auto cancel = [&](const std::string&, double) { source.request_stop(); };
    QVERIFY_THROWS_EXCEPTION(Cancelled, readModel(savedPath("archives/tfjs.zip"), source.get_token(), cancel));
  }
};

QTEST_APPLESS_MAIN(ContainersTest)
#include "tst_containers.moc"

// HDF5 files that must be refused by name, and layers that hold code.
#include <hdf5.h>

#include <QTemporaryDir>
#include <QTest>

#include "core/catalog/catalog.hpp"
#include "core/workbench/engine/model_inputs.hpp"
#include "tests/support/tensors.hpp"

using namespace opscope;

class TestKerasFiles : public QObject {
  Q_OBJECT

  std::string pathOf(const char* name) const { return folder_.filePath(name).toStdString(); }

  std::string hdf5(const char* name, const std::function<void(hid_t file)>& fill) const {
    const hid_t file = H5Fcreate(pathOf(name).c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    fill(file);
    H5Fclose(file);
    return pathOf(name);
  }

  static void addArray(hid_t file, const std::string& storedIn = {}) {
    const hsize_t size = 4;
    const hid_t settings = H5Pcreate(H5P_DATASET_CREATE);
    if (!storedIn.empty()) H5Pset_external(settings, storedIn.c_str(), 0, size * sizeof(float));
    H5Dclose(H5Dcreate2(file, "kernel", H5T_NATIVE_FLOAT, H5Screate_simple(1, &size, nullptr), H5P_DEFAULT, settings,
                        H5P_DEFAULT));
  }

  QTemporaryDir folder_;

 private slots:
  void weightsAloneAreNamedAsSuch() {
    OPSCOPE_VERIFY_ERROR(readModel(hdf5("weights.h5", [](hid_t file) { addArray(file); })), "save_weights()");
  }

  void nothingLeadsOutOfTheFile() {
    const std::string other = hdf5("other.h5", [](hid_t file) { addArray(file); });
    const auto link = [&](hid_t file) {
      H5Lcreate_external(other.c_str(), "/", file, "model_weights", H5P_DEFAULT, H5P_DEFAULT);
    };
    OPSCOPE_VERIFY_ERROR(readModel(hdf5("link.h5", link)), "'/model_weights' is a link");
    OPSCOPE_VERIFY_ERROR(readModel(hdf5("stored.h5", [&](hid_t file) { addArray(file, other); })),
                         "'/kernel' is stored outside");
  }

  void aGroupThatHoldsItselfMeetsTheLimit() {
    const auto circle = [](hid_t file) { H5Lcreate_hard(file, "/", file, "again", H5P_DEFAULT, H5P_DEFAULT); };
    OPSCOPE_VERIFY_ERROR(readModel(hdf5("circle.h5", circle)), "--max-nesting");
  }

  void aFileThatIsCutShortIsNamedAsSuch() {
    const std::string path = hdf5("short.h5", [](hid_t file) { addArray(file); });
    QVERIFY(QFile::resize(QString::fromStdString(path), 600));
    OPSCOPE_VERIFY_ERROR(readModel(path), "truncated");
  }

  void aLambdaOpensAndIsNamedWhenRun() {
    QFile file(folder_.filePath("model.json"));
    QVERIFY(file.open(QIODevice::WriteOnly));
    file.write(
        R"({"format": "layers-model", "weightsManifest": [], "modelTopology": {"class_name": "Sequential", "config":
      {"name": "s", "layers": [{"class_name": "Lambda", "config": {"name": "twice", "batch_input_shape": [null, 2],
       "function": ["4wEAAAA=", null, null], "function_type": "lambda"}}]}}})");
    file.close();
    const Graph graph = readModel(file.fileName().toStdString());
    QCOMPARE(graph.nodes.back().op, "Lambda");
    const BoundRequest request = bindRequest(graph, {});
    OPSCOPE_VERIFY_ERROR(makeRunner(graph, request.feeds, request.fetches, {}), "twice");
  }
};

QTEST_GUILESS_MAIN(TestKerasFiles)
#include "tst_keras_files.moc"

// docs/ops.md is written from the code. To bring it up to date, run this test with OPSCOPE_UPDATE_DOCS=1.
#include <fmt/core.h>

#include <QTest>
#include <map>

#include "core/formats/disk_folder.hpp"
#include "core/frameworks/keras/dialect.hpp"
#include "core/frameworks/onnx/dialect.hpp"
#include "core/frameworks/tensorflow/dialect.hpp"
#include "core/frameworks/tflite/dialect.hpp"
#include "core/tensor/text.hpp"
#include "core/workbench/engine/backends.hpp"
#include "core/workbench/files/files.hpp"
#include "tests/core/backends/cases/kernel_case.hpp"

using namespace opscope;

namespace {

struct Tally {
  int asked = 0;
  std::map<std::string_view, int> taken;  // by backend
};

void ask(const Program& program, std::map<std::string, Tally>& tallies) {
  for (const Op& op : program.ops) ++tallies[std::string(op.operation->name())].asked;
  for (const Backend* backend : ownBackends()) {
    PlanState state(program, true, 1);
    for (OpId id = 0; id < std::ssize(program.ops); ++id) {
      if (state.taken[id]) continue;
      for (const OpId covered : backend->prepare(OpSite(state, id)).ops) {
        state.taken[covered] = true;
        ++tallies[std::string(program.ops[covered].operation->name())].taken[backend->name()];
      }
    }
  }
}

std::string kernelTable() {
  std::map<std::string, Tally> tallies;
  for (const test::KernelFamily& family : test::allKernelFamilies()) {
    for (int seed = 0; seed < family.cases; ++seed) {
      test::KernelCase sample(seed);
      ask(sample.builder.finish(family.build(sample)), tallies);
    }
  }
  std::string table = fmt::format("| Op | {} |\n|---|", joined(backendNames(), " | "));
  for (size_t i = 0; i < backendNames().size(); ++i) table += "---|";
  for (auto& [op, tally] : tallies) {
    table += fmt::format("\n| {} |", op);
    for (const std::string& backend : backendNames()) {
      const int taken = tally.taken[backend];
      table += taken == 0 ? " |" : (taken == tally.asked ? " yes |" : " some |");
    }
  }
  return table;
}

std::string wrappedNames(const Dialect* dialect) {
  constexpr size_t kWidth = 116;
  std::vector<std::string> lines(1);
  for (const std::string& name : knownOps(*dialect)) {
    if (lines.back().size() + name.size() > kWidth) lines.emplace_back();
    lines.back() += fmt::format("{}`{}`", lines.back().empty() ? "" : " ", name);
  }
  return joined(lines, "\n");
}

std::string opsPage() {
  return fmt::format(R"(# Ops

`OPSCOPE_UPDATE_DOCS=1 ./packaging/test.sh -R ops_page` writes this page from the code.

## Kernels by backend

A node of a model becomes one or more of these ops. Each backend was asked about every case of the kernel test suite:
"some" means that it took only certain types, shapes or settings. Any op that is not listed runs on `reference` alone.

{}

## TensorFlow and TensorFlow.js ops

{}

## TFLite ops

{}

## ONNX ops

{}

## Keras layers

{}
)",
                     kernelTable(), wrappedNames(&tensorflowDialect()), wrappedNames(&tfliteDialect()),
                     wrappedNames(&onnx::dialect()), wrappedNames(&keras::dialect()));
}

}  // namespace

class TestOpsPage : public QObject {
  Q_OBJECT

 private slots:
  void isCurrent() {
    const std::string path = qEnvironmentVariable("OPSCOPE_SOURCE_DIR").toStdString() + "/docs/ops.md";
    const std::string page = opsPage();
    if (qEnvironmentVariableIsSet("OPSCOPE_UPDATE_DOCS")) writeFileAtomically(path, page);
    QVERIFY2(readFile(path).text() == page, "docs/ops.md is out of date. Run this test with OPSCOPE_UPDATE_DOCS=1");
  }
};

QTEST_APPLESS_MAIN(TestOpsPage)
#include "tst_ops_page.moc"

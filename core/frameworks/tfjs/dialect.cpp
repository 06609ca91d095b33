#include "core/frameworks/tfjs/dialect.hpp"

#include "core/frameworks/tensorflow/dialect.hpp"
#include "core/frameworks/tfjs/convert.hpp"
#include "core/frameworks/tfjs/formats/tfjs_format.hpp"
#include "core/frameworks/tfjs/translation/translator.hpp"

namespace opscope {
namespace {

class GraphModelWriter final : public Writer {
 public:
  const FileType& fileType() const override { return kTfjsModelFile; }
  Graph prepare(const Graph& graph) const override { return rewrite::convertedToTfjs(graph); }
  std::vector<WrittenFile> write(const Graph& graph) const override { return writeTfjs(graph); }
};

class TfjsOps : public TensorFlowOps {
 public:
  std::string_view name() const override { return "TensorFlow.js"; }
  std::vector<std::string> usualTargets() const override { return {"tfjs-wasm", "tfjs-webgl"}; }
};

class GraphModelDialect final : public TfjsOps {
 public:
  const Writer* writer() const override { return &writer_; }
  const convert::Translator* translator() const override { return &tfjs::translator(); }
  const Dialect* libraryDialect() const override { return &tfjsLibraryDialect(); }
  std::string whyNotMadeFrom(const Dialect& source) const override {
    return &source == &tensorflowDialect() ? std::string() : TfjsOps::whyNotMadeFrom(source);
  }

 private:
  GraphModelWriter writer_;
};

class LibraryDialect final : public TfjsOps {
 public:
  bool isLibraryCode() const override { return true; }
  std::string kernelCalledFor(const Node& node) const override { return node.op == "Mul" ? "Multiply" : node.op; }
  std::string whyNotMadeFrom(const Dialect& /*source*/) const override {
    return "This is a pipeline, and no single model. Repair it as a pipeline.";
  }
};

}  // namespace

const Dialect& tfjsDialect() {
  static const GraphModelDialect kDialect;
  return kDialect;
}

const Dialect& tfjsLibraryDialect() {
  static const LibraryDialect kDialect;
  return kDialect;
}

}  // namespace opscope

#include "core/formats/open.hpp"

#include "core/formats/disk_folder.hpp"
#include "core/formats/graphdef/graphdef_format.hpp"
#include "core/formats/impostors.hpp"
#include "core/formats/tfjs/tfjs_format.hpp"
#include "core/formats/tflite/tflite_format.hpp"
#include "core/tensor/error.hpp"

namespace opscope {
namespace {

const Format& formatOf(const Blob& content) {
  for (const Format* format : {&tfliteFormat(), &tfjsFormat(), &graphDefFormat()}) {
    if (format->recognises(content)) return *format;
  }
  if (const auto impostor = describeImpostor(content)) fail("it is {}", *impostor);
  fail("it is not in a model format that opscope reads. Open a TFLite file or the model.json of a TF.js graph model");
}

}  // namespace

Graph readModel(const ModelFile& file) {
  try {
    return formatOf(file.content).read(file);
  } catch (const Cancelled&) {
    throw;
  } catch (const Error& error) {
    fail("cannot read '{}': {}", file.name, error.what());
  }
}

Graph readModel(const std::string& path, const std::stop_token& stop, const ReadProgress& progress) {
  const Blob content = readFile(path, stop, progress);
  const DiskFolder folder = DiskFolder::around(path, stop, progress);
  return readModel(ModelFile{path, content, &folder, stop});
}

}  // namespace opscope

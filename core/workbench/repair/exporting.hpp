#pragma once

#include "core/formats/write.hpp"

namespace opscope {

enum class ExportFormat : uint8_t { Tfjs, GraphDef };

/// model.json and its shards, or model.pb.
std::vector<WrittenFile> filesOf(const Graph& graph, ExportFormat format);
/// Opens such files as a user would, without a disk.
Graph readBack(const std::vector<WrittenFile>& files);

struct Destination {
  std::string path;                 ///< a folder; for one model, also its main file, ending in .json or .pb
  std::vector<std::string> inputs;  ///< the models that were read. No file of theirs is ever replaced.
  bool mayReplace = false;          ///< other files of the same names
};

/// The files of that folder which an export would replace.
std::vector<std::string> filesInTheWay(const std::vector<WrittenFile>& files, const Destination& destination);
/// Writes all the files or none, leaves the folder's other files alone, and gives the paths, in order.
std::vector<std::string> exportFiles(const std::vector<WrittenFile>& files, const Destination& destination);

}  // namespace opscope

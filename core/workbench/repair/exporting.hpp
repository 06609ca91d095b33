#pragma once

#include "core/framework/writer.hpp"

namespace opscope {

/// The writer of the files that end as the path does, or else the first whose models are folders.
const Writer& writerFor(const std::string& path);
/// Opens written files as a user would, without a disk.
Graph readBack(std::vector<WrittenFile> files);
/// Of their contents. It tells files apart within one run of the program.
size_t hashOf(const std::vector<WrittenFile>& files);

struct Destination {
  std::string path;                 ///< a folder; for one model, also its main file, such as model.json
  std::vector<std::string> inputs;  ///< the models that were read. No file of theirs is ever replaced.
  bool mayReplace = false;          ///< other files of the same names
};

/// The files of that folder which an export would replace.
std::vector<std::string> filesInTheWay(const std::vector<WrittenFile>& files, const Destination& destination);
/// Writes all the files or none, leaves the folder's other files alone, and gives the paths, in order.
std::vector<std::string> exportFiles(const std::vector<WrittenFile>& files, const Destination& destination);

}  // namespace opscope

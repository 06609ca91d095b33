#pragma once

#include "app/cli/command.hpp"
#include "core/workbench/engine/model_inputs.hpp"

// The options that several commands share, each group with the function that reads it.
namespace opscope::cli {

Option modelArgument();
Option jsonFlag();

/// --max-tensor-mb and its like.
std::vector<Option> limitOptions();
/// Applies the limits, reads the model, and prints the reader's notes.
std::shared_ptr<const Graph> openModel(const Arguments& arguments, const std::string& path);

/// --backend, --threads, --no-fallback, --no-fusion
std::vector<Option> backendOptions();
RunSettings runSettingsOf(const Arguments& arguments);

/// --range, --layout
std::vector<Option> pixelOptions();
/// --input, --output, --shape, --fill, and those
std::vector<Option> tensorOptions();
/// A .npz file that is given by itself has no name yet.
RunRequest runRequestOf(const Arguments& arguments);
/// The same, with the arrays of such a file matched to the model's inputs.
RunRequest runRequestOf(const Graph& graph, const Arguments& arguments);

Option pinOption();
/// The model with the tensors of --pin as constants. They are taken out of the request.
std::shared_ptr<const Graph> pinnedModel(const Graph& graph, const Arguments& arguments, RunRequest& request);

/// Binds the request, and prints what was assumed.
BoundRequest boundRequestOf(const Graph& graph, const Arguments& arguments);

}  // namespace opscope::cli

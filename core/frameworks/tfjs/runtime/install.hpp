#pragma once

#include "core/hosts/session.hpp"

namespace opscope::tfjs {

/// Whether the project's node_modules holds the packages of that backend: "cpu", "webgl", "tensorflow".
bool hasPackages(const std::string& project, std::string_view backend);
/// Whether it holds tfjs-layers. A folder that an earlier opscope installed does not, and runs graph models only.
bool hasLayers(const std::string& project);
/// Whether the native part of tfjs-node has been built or downloaded there.
bool hasBinding(const std::string& project);

/// Makes `launch.project` with npm, in a folder beside it that is renamed once the backend has been seen to start.
void install(const hosts::Launch& launch, const std::string& backend, const std::string& release,
             const ChildProcess::LineListener& progress, const std::stop_token& stop);

}  // namespace opscope::tfjs

find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
opscope_own_sources(sources)
add_executable(opscope-cli ${sources})
target_link_libraries(opscope-cli PRIVATE opscope_workbench CLI11::CLI11 nlohmann_json::nlohmann_json spdlog::spdlog)
target_compile_definitions(opscope-cli PRIVATE OPSCOPE_VERSION="${PROJECT_VERSION}")
# Nothing here is hot, but the linker takes these files' copies of the standard templates for the whole program.
opscope_optimise_lightly(opscope-cli)
opscope_warnings(opscope-cli)

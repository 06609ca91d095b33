find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
opscope_own_sources(sources)
add_executable(opscope-cli ${sources})
target_link_libraries(opscope-cli PRIVATE opscope_workbench CLI11::CLI11 nlohmann_json::nlohmann_json spdlog::spdlog)
target_compile_definitions(opscope-cli PRIVATE OPSCOPE_VERSION="${PROJECT_VERSION}")
# Nothing here is hot, and the flag and JSON libraries compile twice as fast without optimisation.
target_compile_options(opscope-cli PRIVATE -O0)
opscope_warnings(opscope-cli)

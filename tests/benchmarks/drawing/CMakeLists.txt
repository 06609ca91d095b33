# Built with the tests, so that it stays in step, but run only by hand: see docs/testing.md.
opscope_own_sources(sources)
add_executable(opscope-drawing-benchmark ${sources})
set_target_properties(opscope-drawing-benchmark PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test-bin)
opscope_compile_as(opscope-drawing-benchmark window)
target_compile_options(opscope-drawing-benchmark PRIVATE -Wall -Wextra -Wno-missing-field-initializers)
target_link_libraries(opscope-drawing-benchmark PRIVATE opscope_widgets)
add_dependencies(opscope-drawing-benchmark opscope-cli)

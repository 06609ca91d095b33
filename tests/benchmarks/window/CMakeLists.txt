# Built with the tests, so that it stays in step, but run only by hand: see docs/testing.md.
add_executable(opscope-window-benchmark main.cpp)
set_target_properties(opscope-window-benchmark PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test-bin)
opscope_test_code(opscope-window-benchmark window_test)
target_link_libraries(opscope-window-benchmark PRIVATE opscope_widgets)

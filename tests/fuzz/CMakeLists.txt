add_library(opscope_fuzz_layout STATIC window_layout.cpp ${PROJECT_SOURCE_DIR}/widgets/views/dock_state.cpp)
target_link_libraries(opscope_fuzz_layout PRIVATE opscope_tensor Qt6::Core)
add_library(opscope_fuzz_parsers STATIC parsers.cpp seeds.cpp)
opscope_compile_as(opscope_fuzz_parsers light)
target_link_libraries(opscope_fuzz_parsers PUBLIC opscope_workbench_explain opscope_workbench_explore
                      opscope_workbench_checking opscope_workbench_picture
                      opscope_workbench_profiling opscope_workbench_tracking PRIVATE opscope_fuzz_layout)
opscope_tests(USES catalog formats hosts keras onnx tensor tensorflow tfjs tflite workbench_checking workbench_engine workbench_explain
              workbench_explore workbench_picture workbench_pipelines workbench_profiling workbench_tracking fuzz_parsers)

# The entry point is compiled in every build, so that it stays in step.
add_library(opscope_fuzz_entry OBJECT entry.cpp)
target_link_libraries(opscope_fuzz_entry PUBLIC opscope_fuzz_parsers)
if(OPSCOPE_FUZZ)
  add_executable(opscope-fuzz)
  set_target_properties(opscope-fuzz PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test-bin)
  target_link_libraries(opscope-fuzz PRIVATE opscope_fuzz_entry)
  target_link_options(opscope-fuzz PRIVATE -fsanitize=fuzzer)
endif()

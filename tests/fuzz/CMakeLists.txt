add_library(opscope_fuzz_parsers STATIC parsers.cpp seeds.cpp)
target_link_libraries(opscope_fuzz_parsers PUBLIC opscope_workbench)
opscope_tests(USES fuzz_parsers)

# The entry point is compiled in every build, so that it stays in step.
add_library(opscope_fuzz_entry OBJECT entry.cpp)
target_link_libraries(opscope_fuzz_entry PUBLIC opscope_fuzz_parsers)
if(OPSCOPE_FUZZ)
  opscope_guide_fuzzer(tensor graph formats program lower analysis targets workbench)
  add_executable(opscope-fuzz)
  set_target_properties(opscope-fuzz PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test-bin)
  target_link_libraries(opscope-fuzz PRIVATE opscope_fuzz_entry)
  target_link_options(opscope-fuzz PRIVATE -fsanitize=fuzzer)
endif()

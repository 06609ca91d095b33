add_executable(litert-facts litert_facts.cpp)
set_target_properties(litert-facts PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test-bin)
opscope_test_code(litert-facts test)
target_link_libraries(litert-facts PRIVATE opscope_catalog opscope_tflite opscope_workbench_engine)

add_executable(tfjs-traits tfjs_traits.cpp)
set_target_properties(tfjs-traits PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test-bin)
opscope_test_code(tfjs-traits test)
target_link_libraries(tfjs-traits PRIVATE opscope_catalog opscope_tfjs opscope_workbench_checking)

add_executable(tflite-forms tflite_forms.cpp)
set_target_properties(tflite-forms PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test-bin)
opscope_test_code(tflite-forms test)
target_link_libraries(tflite-forms PRIVATE opscope_catalog opscope_tflite opscope_workbench_checking)

opscope_tests(WINDOW USES capture resources tensor tensorflow tfjs widgets workbench_engine workbench_explain workbench_files workbench_repair
              workbench_tracking workbench_trying)

foreach(test IN ITEMS tst_soak tst_window_tensors)
  target_sources(${test} PRIVATE ${PROJECT_SOURCE_DIR}/tests/core/capture/fake_camera.cpp)
  set_target_properties(${test} PROPERTIES ENABLE_EXPORTS ON)
endforeach()

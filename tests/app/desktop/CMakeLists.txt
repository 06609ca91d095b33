opscope_tests(USES widgets)

target_sources(tst_soak PRIVATE ${PROJECT_SOURCE_DIR}/tests/core/capture/fake_camera.cpp)
set_target_properties(tst_soak PROPERTIES ENABLE_EXPORTS ON)

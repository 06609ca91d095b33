opscope_library(widgets CODE window USES capture catalog drawing formats framework graph hands resources runtime targets tensor
                workbench_checking workbench_compare workbench_drawing workbench_engine workbench_explain
                workbench_explore workbench_files workbench_picture workbench_pipelines workbench_profiling workbench_repair
                workbench_report workbench_running workbench_shipping workbench_tensors workbench_tracking workbench_trying PUBLIC
                Qt6::Widgets PRIVATE Qt6::Svg spdlog::spdlog)
set_target_properties(opscope_widgets PROPERTIES AUTOMOC ON)

file(GLOB looks CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/icons/* ${PROJECT_SOURCE_DIR}/resources/themes/*
     ${PROJECT_SOURCE_DIR}/resources/examples.json)
qt_add_resources(opscope_widgets looks PREFIX / BASE ${PROJECT_SOURCE_DIR}/resources FILES ${looks})

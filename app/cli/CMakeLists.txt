find_package(CLI11 REQUIRED)
opscope_program(opscope-cli CODE light USES capture framework graph runtime tensor workbench_checking workbench_compare
                workbench_drawing workbench_engine workbench_explain workbench_files workbench_picture workbench_pipelines
                workbench_profiling workbench_repair workbench_report workbench_running workbench_shipping workbench_tracking
                workbench_trying PRIVATE CLI11::CLI11 spdlog::spdlog)

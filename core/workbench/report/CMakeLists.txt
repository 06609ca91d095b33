opscope_library(workbench_report USES runtime tensor workbench_checking workbench_drawing workbench_profiling
                workbench_shipping)

opscope_library(workbench_shipping USES framework graph resources runtime targets tensor workbench_checking
                workbench_engine workbench_profiling workbench_repair workbench_running workbench_trying)

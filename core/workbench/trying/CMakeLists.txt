opscope_library(workbench_trying USES framework graph hosts lower program runtime targets tensor workbench_checking workbench_compare
                workbench_engine workbench_profiling)

opscope_library(workbench_checking USES catalog convert formats framework graph hosts lower rewrite runtime targets tensor
                workbench_engine workbench_pipelines)

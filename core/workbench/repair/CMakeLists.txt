opscope_library(workbench_repair USES catalog convert formats framework graph lower rewrite runtime tensor
                workbench_checking workbench_engine workbench_files workbench_pipelines workbench_running
                workbench_trying)

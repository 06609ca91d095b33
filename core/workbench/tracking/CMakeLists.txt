opscope_library(workbench_tracking USES capture formats framework hands program resources runtime tensor workbench_engine
                workbench_files workbench_pipelines)

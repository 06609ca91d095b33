opscope_library(workbench_picture USES capture catalog formats framework graph hands runtime tensor workbench_engine
                workbench_files workbench_tensors)

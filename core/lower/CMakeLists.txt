opscope_library(lower USES graph program)

opscope_library(analysis USES graph lower)

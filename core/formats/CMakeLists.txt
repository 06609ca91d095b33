opscope_library(formats USES graph)

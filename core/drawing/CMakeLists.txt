opscope_library(drawing USES graph layout)

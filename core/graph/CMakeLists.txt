opscope_library(graph USES tensor)

opscope_library(program USES tensor)

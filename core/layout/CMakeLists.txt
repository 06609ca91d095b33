opscope_library(layout)

opscope_library(reference USES runtime)

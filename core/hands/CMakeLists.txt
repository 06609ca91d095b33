opscope_library(hands USES runtime)

opscope_library(rewrite USES targets)

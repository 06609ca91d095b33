opscope_library(passes USES program tensor)

opscope_library(convert USES framework graph lower passes program runtime targets tensor)

opscope_library(tfjs USES convert explain formats framework graph hosts keras program resources rewrite runtime targets
                tensor tensorflow tflite PRIVATE spdlog::spdlog)

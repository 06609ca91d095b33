opscope_library(workbench_engine USES capture catalog convert eigen formats framework graph lower opencv passes program
                reference rewrite runtime simd targets tensor PRIVATE spdlog::spdlog)

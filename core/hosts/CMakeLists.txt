find_package(yaml-cpp REQUIRED)
opscope_library(hosts USES formats framework resources runtime tensor PRIVATE spdlog::spdlog yaml-cpp)

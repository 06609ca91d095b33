find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)
opscope_library(tfjs USES formats runtime PRIVATE nlohmann_json::nlohmann_json Threads::Threads)

find_package(nlohmann_json REQUIRED)
opscope_library(formats USES graph PRIVATE nlohmann_json::nlohmann_json)

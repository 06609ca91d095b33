find_package(nlohmann_json REQUIRED)
opscope_library(targets USES analysis PRIVATE nlohmann_json::nlohmann_json)

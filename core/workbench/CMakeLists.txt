find_package(LibArchive REQUIRED)
find_package(nlohmann_json REQUIRED)
opscope_library(workbench USES rewrite targets formats reference simd eigen opencv capture hands tfjs drawing
                PRIVATE spdlog::spdlog nlohmann_json::nlohmann_json LibArchive::LibArchive)

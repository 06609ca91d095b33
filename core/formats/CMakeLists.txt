find_package(LibArchive REQUIRED)
find_package(nlohmann_json REQUIRED)
find_library(FLATBUFFERS_LIBRARY flatbuffers REQUIRED)
opscope_library(formats USES graph PRIVATE nlohmann_json::nlohmann_json ${FLATBUFFERS_LIBRARY} LibArchive::LibArchive)

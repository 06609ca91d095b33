find_package(TBB REQUIRED)
opscope_library(runtime USES program PRIVATE TBB::tbb)

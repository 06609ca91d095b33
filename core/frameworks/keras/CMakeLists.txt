opscope_library(keras USES formats framework graph hosts lower program resources tensor)
add_dependencies(opscope_keras opscope-read-hdf5)

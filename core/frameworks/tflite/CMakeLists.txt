find_library(FLATBUFFERS_LIBRARY flatbuffers REQUIRED)
opscope_library(tflite USES convert explain formats framework graph hosts lower program reference resources rewrite
                runtime targets tensor tensorflow PRIVATE ${FLATBUFFERS_LIBRARY})

opscope_library(catalog USES formats framework graph keras onnx tensorflow tfjs tflite)

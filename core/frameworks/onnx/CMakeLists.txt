opscope_library(onnx USES convert explain formats framework graph hosts lower passes program reference resources rewrite runtime
                targets tensor PRIVATE opscope_onnx_schema)

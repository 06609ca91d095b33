opscope_tests(USES catalog formats lower onnx runtime tensor workbench_engine)

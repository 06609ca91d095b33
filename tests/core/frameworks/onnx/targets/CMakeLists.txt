opscope_tests(USES onnx targets tensor workbench_checking workbench_explain)

opscope_tests(USES catalog formats framework keras lower onnx program tensor tensorflow tflite workbench_checking workbench_drawing
              workbench_engine workbench_files workbench_repair workbench_running kernel_cases)

opscope_tests(USES catalog formats onnx tensor workbench_engine workbench_repair workbench_tracking
              LINKS opscope_onnx_schema)

<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>org.opscope.opscope</id>
  <name>opscope</name>
  <summary>See where a model will run, fix it, and find where its time goes</summary>
  <metadata_license>MIT</metadata_license>
  <project_license>MIT AND Apache-2.0</project_license>
  <description>
    <p>
      opscope draws a neural network's graph, says whether it will run on a runtime, and converts or repairs it if not.
      It also runs models live from a webcam, with the time of each op.
    </p>
    <p>It reads ONNX, TFLite, Keras, TensorFlow and TensorFlow.js models.</p>
  </description>
  <launchable type="desktop-id">org.opscope.opscope.desktop</launchable>
  <provides>
    <binary>opscope</binary>
    <binary>opscope-cli</binary>
    <mediatype>application/x-tflite</mediatype>
    <mediatype>application/x-tensorflow-graph</mediatype>
    <mediatype>application/x-tfjs-model+json</mediatype>
    <mediatype>application/x-onnx</mediatype>
    <mediatype>application/x-keras</mediatype>
    <mediatype>application/x-hdf</mediatype>
  </provides>
  <content_rating type="oars-1.1"/>
  <releases>
    <release version="0.2.0" date="2026-12-31"/>
    <release version="0.1.0" date="2026-12-25"/>
  </releases>
</component>

<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>org.opscope.opscope</id>
  <name>opscope</name>
  <summary>See which backends can run a model, and where its time goes</summary>
  <metadata_license>MIT</metadata_license>
  <project_license>MIT AND Apache-2.0</project_license>
  <description>
    <p>
      opscope draws a neural network's op graph with each backend's kernel availability on every node, and repairs what
      will not run. It tracks hands live from a webcam, with the time of each op over the picture.
    </p>
    <p>It reads TensorFlow.js graph models, GraphDefs, SavedModels and TFLite files.</p>
  </description>
  <launchable type="desktop-id">org.opscope.opscope.desktop</launchable>
  <provides>
    <binary>opscope</binary>
    <binary>opscope-cli</binary>
    <mediatype>application/x-tflite</mediatype>
    <mediatype>application/x-tensorflow-graph</mediatype>
    <mediatype>application/x-tfjs-model+json</mediatype>
  </provides>
  <content_rating type="oars-1.1"/>
  <releases>
    <release version="0.1.0" date="2026-12-25"/>
  </releases>
</component>

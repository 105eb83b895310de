name: warpglass-page
channels: [conda-forge, nodefaults]
dependencies:
  - emscripten=4.0.9
  - cmake>=3.29
  - ninja
  - fmt
  - flatbuffers
  - tomlplusplus
  - font-ttf-source-code-pro
  - font-ttf-ubuntu

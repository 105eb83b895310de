# The player for a browser, as one HTML file with no content yet. docs/internals/page.md describes it.
add_executable(viewer)
wg_sources(viewer .)
target_link_libraries(viewer PRIVATE wg_player embind)
target_precompile_headers(viewer REUSE_FROM wg_headers)
# The link is at -O1, since conda-forge's wasm-opt is older than its Emscripten needs. With no evaluated code, the page
# works under a strict content policy.
target_link_options(viewer PRIVATE --no-entry -sMODULARIZE -sEXPORT_NAME=createViewer -sENVIRONMENT=web -sASSERTIONS=0
                    -sDYNAMIC_EXECUTION=0 -sMIN_WEBGL_VERSION=2 -sMAX_WEBGL_VERSION=2 -sALLOW_MEMORY_GROWTH
                    -sMAXIMUM_MEMORY=4GB -sSTACK_SIZE=8MB -sINITIAL_HEAP=64MB -sERROR_ON_WASM_CHANGES_AFTER_LINK
                    -sEXPORT_EXCEPTION_HANDLING_HELPERS -Wl,--strip-all)
foreach(font Ubuntu-R Ubuntu-M SourceCodePro-Medium)
  find_file(WG_FONT_${font} ${font}.ttf HINTS ENV CONDA_PREFIX ENV PREFIX PATH_SUFFIXES fonts NO_CMAKE_FIND_ROOT_PATH REQUIRED)
  target_link_options(viewer PRIVATE "--embed-file=${WG_FONT_${font}}@/fonts/${font}.ttf")
endforeach()

set(kept "${PROJECT_SOURCE_DIR}/packaging/licenses")
set(licences
    "Warpglass=${PROJECT_SOURCE_DIR}/LICENSE" "Dear ImGui=${imgui}/LICENSE.txt" "Zstandard=${zstd}/LICENSE"
    "libzip=${libzip}/LICENSE" "zlib=${zlib}/LICENSE" "{fmt}=${kept}/fmt.txt" "toml++=${kept}/tomlplusplus.txt"
    "FlatBuffers and libc++=${kept}/apache-2.0.txt" "Emscripten=${EMSCRIPTEN_ROOT_PATH}/LICENSE"
    "musl=${EMSCRIPTEN_ROOT_PATH}/system/lib/libc/musl/COPYRIGHT" "Ubuntu fonts=${kept}/ubuntu-font.txt"
    "Source Code Pro=${kept}/source-code-pro.txt")
add_custom_command(
  OUTPUT "${PROJECT_BINARY_DIR}/viewer.html"
  COMMAND "${CMAKE_COMMAND}" "-DVIEWER=$<TARGET_FILE:viewer>" "-DLICENCES=${licences}"
          "-DOUTPUT=${PROJECT_BINARY_DIR}/viewer.html" -P "${CMAKE_CURRENT_SOURCE_DIR}/assemble.cmake"
  DEPENDS viewer assemble.cmake page.html page.js input.js
  VERBATIM)
add_custom_target(page DEPENDS "${PROJECT_BINARY_DIR}/viewer.html")

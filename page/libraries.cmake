# The player's libraries, built for a browser, as the targets that the desktop's packages have.
enable_language(C)

# conda-forge has the headers of these, which suffice. Its other headers are the desktop's, and must stay out of sight.
set(headers "${PROJECT_BINARY_DIR}/headers")
file(MAKE_DIRECTORY "${headers}")
foreach(library fmt flatbuffers toml++)
  find_path(WG_HEADERS_${library} ${library} HINTS ENV CONDA_PREFIX ENV PREFIX PATH_SUFFIXES include
            NO_CMAKE_FIND_ROOT_PATH NO_DEFAULT_PATH REQUIRED)
  file(CREATE_LINK "${WG_HEADERS_${library}}/${library}" "${headers}/${library}" SYMBOLIC)
endforeach()
include_directories(SYSTEM "${headers}")
foreach(target fmt::fmt tomlplusplus::tomlplusplus glad::glad)
  add_library(${target} INTERFACE IMPORTED)
endforeach()
target_include_directories(fmt::fmt INTERFACE "${headers}")
find_program(WG_FLATC flatc REQUIRED)
add_executable(flatbuffers::flatc IMPORTED)
set_target_properties(flatbuffers::flatc PROPERTIES IMPORTED_LOCATION "${WG_FLATC}")

# wg_fetch(NAME ADDRESS SHA256...): sets NAME to the folder of a source archive, from the first address that has it.
function(wg_fetch name)
  set(folder "${PROJECT_BINARY_DIR}/sources/${name}")
  set(problems "")
  while(NOT EXISTS "${folder}" AND ARGN)
    list(POP_FRONT ARGN address wanted)
    file(DOWNLOAD "${address}" "${folder}.tar" STATUS status INACTIVITY_TIMEOUT 60)
    file(SHA256 "${folder}.tar" hash)
    list(POP_FRONT status code problem)
    if(hash STREQUAL wanted)
      file(ARCHIVE_EXTRACT INPUT "${folder}.tar" DESTINATION "${folder}.new")
      file(RENAME "${folder}.new" "${folder}")
    elseif(code EQUAL 0)
      set(problem "the file is not the expected one")
    endif()
    string(APPEND problems "\n  ${address}: ${problem}")
  endwhile()
  if(NOT EXISTS "${folder}")
    message(FATAL_ERROR "The page needs the source of ${name}, which could not be fetched:${problems}")
  endif()
  file(GLOB inside "${folder}/*")
  set(${name} "${inside}" PARENT_SCOPE)
endfunction()

# Debian drops a version some time after it has moved on. The makers' own archives then take its place.
set(debian https://deb.debian.org/debian/pool/main)
wg_fetch(imgui
  ${debian}/i/imgui/imgui_1.92.2b+ds.orig.tar.xz e7bd201d56b5ee90d24d5dac85e5c12f98bdb95410252a62d27b7f89e4566d48
  https://github.com/ocornut/imgui/archive/v1.92.3.tar.gz 9212ee7c4718b1466a5d99e64bce3ef1965704afea4ba651f8d978d0791b7c7c)
wg_fetch(zstd
  ${debian}/libz/libzstd/libzstd_1.5.7+dfsg.orig.tar.xz 0c092ef267edce57ba7f3f2645c861f72eaf5e76273c6c3632869423464b90a5
  https://github.com/facebook/zstd/archive/v1.5.7.tar.gz 37d7284556b20954e56e1ca85b80226768902e2edabd3b649e9e72c0c9012ee3)
wg_fetch(libzip
  ${debian}/libz/libzip/libzip_1.11.3.orig.tar.xz 9509d878ba788271c8b5abca9cfde1720f075335686237b7e9a9e7210fe67c1b
  https://libzip.org/download/libzip-1.12.1.tar.gz 3b66fe92cbc768d8d4d16e1427bfb7399e15d9c2795c2fc482e7b30a6332a422)
wg_fetch(zlib
  ${debian}/z/zlib/zlib_1.3.dfsg+really1.3.1.orig.tar.gz 60dd315c07f616887caa029408308a018ace66e3d142726a97db164b3b8f69fb
  https://zlib.net/fossils/zlib-1.3.2.tar.gz bb329a0a2cd0274d05519d61c667c062e06990d72e125ee2dfa8de64f0119d16)

# wg_fetched_library(ALIAS HEADER_FOLDER PATTERNS...)
function(wg_fetched_library alias header_folder)
  string(MAKE_C_IDENTIFIER ${alias} target)
  file(GLOB sources ${ARGN})
  add_library(${target} STATIC ${sources})
  add_library(${alias} ALIAS ${target})
  target_include_directories(${target} SYSTEM PUBLIC ${header_folder})
  target_compile_options(${target} PRIVATE -w)
  set_target_properties(${target} PROPERTIES UNITY_BUILD OFF)
endfunction()

wg_fetched_library(imgui::imgui "${imgui};${imgui}/backends;${imgui}/misc/cpp" "${imgui}/imgui*.cpp"
                   "${imgui}/backends/imgui_impl_opengl3.cpp" "${imgui}/misc/cpp/imgui_stdlib.cpp")
target_compile_definitions(imgui__imgui PUBLIC IMGUI_IMPL_OPENGL_ES3 IMGUI_DISABLE_DEMO_WINDOWS IMGUI_DISABLE_DEBUG_TOOLS
                                               IMGUI_DISABLE_DEFAULT_SHELL_FUNCTIONS)
wg_fetched_library(zstd::libzstd_shared "${zstd}/lib" "${zstd}/lib/common/*.c" "${zstd}/lib/decompress/*.c")
wg_fetched_library(ZLIB::ZLIB "${zlib}" "${zlib}/[acdit]*.c" "${zlib}/zutil.c")

foreach(package fmt flatbuffers tomlplusplus glad imgui zstd libzip zlib)
  file(WRITE "${CMAKE_FIND_PACKAGE_REDIRECTS_DIR}/${package}-config.cmake" "")
endforeach()
file(WRITE "${CMAKE_FIND_PACKAGE_REDIRECTS_DIR}/zlib-config-version.cmake" "set(PACKAGE_VERSION_COMPATIBLE TRUE)")

block()
  foreach(part ENABLE_COMMONCRYPTO ENABLE_GNUTLS ENABLE_MBEDTLS ENABLE_OPENSSL ENABLE_BZIP2 ENABLE_LZMA ENABLE_ZSTD
               BUILD_TOOLS BUILD_REGRESS BUILD_OSSFUZZ BUILD_EXAMPLES BUILD_DOC BUILD_SHARED_LIBS LIBZIP_DO_INSTALL
               CMAKE_UNITY_BUILD CMAKE_COMPILE_WARNING_AS_ERROR)
    set(${part} OFF)
  endforeach()
  set(CMAKE_POLICY_DEFAULT_CMP0077 NEW)
  add_subdirectory("${libzip}" "${PROJECT_BINARY_DIR}/libzip" EXCLUDE_FROM_ALL SYSTEM)
  target_compile_options(zip PRIVATE -w)
endblock()

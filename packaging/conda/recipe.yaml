# rattler-build build --recipe packaging/conda --output-dir build/conda
# The versions follow environment.yml, with which the tests run.
context:
  version: 0.1.0

recipe:
  name: warpglass

outputs:
  # Every package of the toolkit depends on this empty one. conda-forge's refuses an NVIDIA driver older than 580,
  # although compiling and the CPU engine need no driver. This one takes its place, and differs only in that.
  - package:
      name: cuda-version
      version: "13.0"
    build:
      number: 0
      string: any_driver_0
      noarch: generic
    requirements:
      run_constraints:
        - cudatoolkit 13.0.*
    about:
      summary: Selects the CUDA 13.0 toolkit, whatever the NVIDIA driver
      license: MIT

  - package:
      name: warpglass
      version: ${{ version }}

    source:
      path: ../..

    build:
      number: 0
      skip: target_platform != "linux-64"
      script:
        - export PYTHON="$BUILD_PREFIX/bin/python3"
        - emcmake cmake --preset page --fresh --compile-no-warning-as-error
        - cmake --build build/page --target page --parallel "$CPU_COUNT"
        # With no build type, the compiler's flags are those that the tests and benchmarks run with.
        - >-
          cmake -S . -B build/package -G Ninja $CMAKE_ARGS --compile-no-warning-as-error -DCMAKE_BUILD_TYPE=
          -DCMAKE_LINKER_TYPE=MOLD -DBUILD_TESTING=OFF -DWG_TOOLKIT_FOLDER=bin -DCMAKE_UNITY_BUILD=ON
        - cmake --build build/package --target warpglass --parallel "$CPU_COUNT"
        - cp build/page/viewer.html build/package/share/warpglass/
        - cmake --install build/package --prefix "$PREFIX"

    requirements:
      build:
        - gxx_linux-64 14.*
        - sysroot_linux-64 2.28.*
        - cmake >=3.29
        - ninja
        - mold
        - pkg-config
        - cuda-version 13.0.*
        - cuda-nvcc
        - emscripten 4.0.9.*
        - flatbuffers
      host:
        - cuda-version 13.0.*
        - cuda-cudart-dev
        - cuda-driver-dev
        - cuda-nvrtc-dev
        - libcurand-dev
        - cuda-nvtx-dev
        - cuda-profiler-api
        - imgui 1.92.3.*
        - libvulkan-headers
        - glfw 3.5.*
        - wayland
        - wayland-protocols
        - xorg-libx11
        - xorg-libxfixes
        - xorg-libxi
        - xorg-xorgproto
        - glad 0.1.36.*
        - libgl-devel
        - libegl-devel
        - libopengl-devel
        - font-ttf-source-code-pro
        - font-ttf-ubuntu
        - cli11
        - fmt
        - nlohmann_json
        - zstd
        - flatbuffers
        - libpng
        - giflib
        - libzip
        - tomlplusplus
        - xxhash
        - libdwarf-dev
        - simdutf
        - libhwy
        - tbb-devel
      # What builds the user's programs. The libraries above add themselves.
      run:
        - gxx_linux-64 14.*
        - sysroot_linux-64 2.28.*
        - cuda-version 13.0.*
        - cuda-nvcc
        - cuda-cudart-dev
        - cuda-driver-dev
        - cuda-cccl
        - cuda-cuobjdump
        - cuda-nvdisasm
        - cuda-nvtx-dev
        - cuda-profiler-api
        - libcurand-dev
        - blis 2.*
      ignore_run_exports:
        # These are compiled in.
        from_package: [fmt, flatbuffers]

    tests:
      - package_contents:
          bin: [warpglass, warpglass-backend]
          files:
            - share/applications/warpglass.desktop
            - share/icons/hicolor/scalable/apps/warpglass.svg
            - share/doc/warpglass/THIRD-PARTY-NOTICES.md
      - script:
          - test "$(warpglass --version)" = "warpglass ${{ version }}"
          - warpglass doctor
          - warpglass lessons
          - warpglass render threads -o lesson.html
          - warpglass report "$PREFIX/share/warpglass/examples/saxpy.cu" --engine cpu

    about:
      summary: Shows what a CUDA kernel really does
      description: >-
        Runs an ordinary .cu program on a GPU, or without one on the CPU, and animates its blocks, warps and memory traffic
        from counters and traces of the kernel itself.
      license: >-
        MIT AND Apache-2.0 AND BSD-2-Clause AND BSD-3-Clause AND OFL-1.1 AND Ubuntu-font-1.0
        AND Zlib AND HPND-sell-variant AND LicenseRef-NVIDIA-End-User-License-Agreement
      license_file: [LICENSE, THIRD-PARTY-NOTICES.md, packaging/licenses/]

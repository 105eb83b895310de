// The frame of the programs with faulty kernels. `PROGRAM NAME` runs one, `PROGRAM NAME twin` its correct twin, and
// `PROGRAM list` prints the names. A kernel or host function has its bug's name, and the lines to blame end in the
// comment "bug".
#pragma once

#include <cstdio>
#include <functional>
#include <map>
#include <string>
#include <type_traits>
#include <vector>

/// Device memory that nothing has written.
template <class T = float>
T* fresh(size_t count) {
  T* values;
  cudaMalloc(&values, count * sizeof(T));
  return values;
}

/// `first`, and then each `step` more.
template <class T = float>
T* filled(size_t count, T first = 1, T step = 1) {
  std::vector<T> host(count);
  for (size_t i = 0; i < count; ++i) host[i] = first + step * i;
  T* values = fresh<T>(count);
  cudaMemcpy(values, host.data(), count * sizeof(T), cudaMemcpyHostToDevice);
  return values;
}

template <class T = float>
T* zeros(size_t count) {
  return filled<T>(count, 0, 0);
}

inline __device__ int thread_in_grid() { return blockIdx.x * blockDim.x + threadIdx.x; }

struct Bug {
  /// `launch` takes std::true_type for the twin.
  template <class Launch>
  Bug(Launch launch) : faulty([=] { launch(std::false_type()); }), twin([=] { launch(std::true_type()); }) {}

  std::function<void()> faulty, twin;
};

/// In the body, `kernel` is the kernel of that name, and `kTwin` says which of the two it is.
#define BUG(name, ...)                               \
  {#name, Bug([](auto twin) {                        \
     constexpr bool kTwin = decltype(twin)::value;   \
     const auto kernel = name<kTwin>;                \
     __VA_ARGS__;                                    \
   })}

/// For a host function that takes kTwin.
#define HOST_BUG(name) {#name, Bug([](auto twin) { name<decltype(twin)::value>(); })}

inline int run_bug(const std::map<std::string, Bug>& bugs, int argc, char** argv) {
  const std::string name = argc > 1 ? argv[1] : "";
  if (name == "list") {
    for (const auto& bug : bugs) puts(bug.first.c_str());
    return 0;
  }
  if (bugs.count(name) == 0 || (argc > 2 && std::string(argv[2]) != "twin")) {
    fprintf(stderr, "usage: %s list | NAME [twin]\n", argv[0]);
    return 2;
  }
  (argc > 2 ? bugs.at(name).twin : bugs.at(name).faulty)();
  // Like most class code, it never asks whether the launch worked.
  cudaDeviceSynchronize();
  return 0;
}

// Preloaded into `nvdisasm -b`, which opens its input, spends nearly all of its time on its own tables, and then opens
// the input again to read it. This holds that second opening back until stdin ends. A FIFO cannot do it, since nvdisasm
// asks for the size.
#include "cuda_backend/build/pause/pause.h"

#include <dlfcn.h>
#include <unistd.h>

#include <cstdio>
#include <cstring>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): the C library's names are reserved.
extern "C" [[gnu::visibility("default")]] FILE* fopen(const char* path, const char* mode) {
  static int openings = 0;
  if (std::strcmp(path, wg::build::kPausedFile) == 0 && ++openings == 2) {
    for (char ignored = 0; read(STDIN_FILENO, &ignored, 1) > 0;) continue;
  }
  return reinterpret_cast<decltype(&fopen)>(dlsym(RTLD_NEXT, "fopen"))(path, mode);
}

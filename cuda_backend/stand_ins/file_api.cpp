// Stand-ins for the C library's functions that hand a buffer to the system. For a guarded page the system sends no
// signal, but fails the call.
#include <dlfcn.h>
#include <sys/uio.h>
#include <unistd.h>

#include <cstdio>
#include <span>

#include "cuda_backend/stand_ins/host_code.h"

// The C library's headers may define these functions inline, so ours have other names in C++.
// NOLINTBEGIN(readability-identifier-naming, bugprone-macro-parentheses)
#define WG_STAND_IN(Result, name, parameters, arguments, note)                                \
  extern "C" Result wg_##name parameters __asm__(#name);                                      \
  Result wg_##name parameters {                                                               \
    static const auto real = reinterpret_cast<decltype(&wg_##name)>(dlsym(RTLD_NEXT, #name)); \
    note;                                                                                     \
    return real arguments;                                                                    \
  }

using wg::engine::note_host_buffer;

WG_STAND_IN(ssize_t, read, (int file, void* to, size_t bytes), (file, to, bytes), note_host_buffer(to, bytes, true))
WG_STAND_IN(ssize_t, pread, (int file, void* to, size_t bytes, off_t at), (file, to, bytes, at),
            note_host_buffer(to, bytes, true))
WG_STAND_IN(ssize_t, pread64, (int file, void* to, size_t bytes, off64_t at), (file, to, bytes, at),
            note_host_buffer(to, bytes, true))
WG_STAND_IN(size_t, fread, (void* to, size_t size, size_t count, FILE* file), (to, size, count, file),
            note_host_buffer(to, size* count, true))
WG_STAND_IN(ssize_t, write, (int file, const void* from, size_t bytes), (file, from, bytes),
            note_host_buffer(from, bytes, false))
WG_STAND_IN(ssize_t, pwrite, (int file, const void* from, size_t bytes, off_t at), (file, from, bytes, at),
            note_host_buffer(from, bytes, false))
WG_STAND_IN(ssize_t, pwrite64, (int file, const void* from, size_t bytes, off64_t at), (file, from, bytes, at),
            note_host_buffer(from, bytes, false))
WG_STAND_IN(size_t, fwrite, (const void* from, size_t size, size_t count, FILE* file), (from, size, count, file),
            note_host_buffer(from, size* count, false))
WG_STAND_IN(ssize_t, writev, (int file, const iovec* parts, int count), (file, parts, count),
            for (int i = 0; i < count; ++i) note_host_buffer(parts[i].iov_base, parts[i].iov_len, false))
// NOLINTEND(readability-identifier-naming, bugprone-macro-parentheses)

#include "app/session/output_cap.h"

#include <fmt/format.h>

#include <utility>

namespace wg::app {

std::vector<Output> OutputCap::keep(const Output& output) {
  const bool is_stdout = output.stream == OutputStream::Stdout;
  std::size_t& seen = seen_bytes_[is_stdout ? 0 : 1];
  const std::size_t before = std::exchange(seen, seen + output.bytes.size());
  std::vector<Output> kept;
  if (before < kMaxOutputBytes)
    kept.push_back({.stream = output.stream, .bytes = output.bytes.substr(0, kMaxOutputBytes - before)});
  if (before <= kMaxOutputBytes && seen > kMaxOutputBytes) {
    kept.push_back({.stream = OutputStream::Stderr,
                    .bytes = fmt::format("\n[Warpglass keeps a copy of the first {} MiB of {} only.]\n",
                                         kMaxOutputBytes >> 20, is_stdout ? "stdout" : "stderr")});
  }
  return kept;
}

}  // namespace wg::app

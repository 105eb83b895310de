#include "cuda_backend/engine/memory_dump.h"

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "core/link/channel.h"

namespace wg {
namespace {

constexpr std::uint64_t kMaxDumpBytes = std::uint64_t{1} << 30;

std::filesystem::path dump_folder() {
  const char* folder = std::getenv(kDumpVariable);
  return folder == nullptr ? "" : folder;
}

}  // namespace

bool wants_dump(std::uint32_t launch) {
  static const std::uint64_t wanted = std::strtoull(dump_folder().filename().c_str(), nullptr, 10);
  return launch == wanted;
}

void dump_memory(const MemoryMap& memory, const ReadMemory& read) {
  std::uint64_t total_bytes = 0;
  for (const auto& [base, allocation] : memory.by_base()) total_bytes += allocation.bytes;
  if (total_bytes > kMaxDumpBytes) return;
  std::vector<std::byte> bytes;
  for (const auto& [base, allocation] : memory.by_base()) {
    bytes.resize(allocation.bytes);
    if (bytes.empty()) continue;
    read(base, bytes);
    std::ofstream(dump_folder() / std::to_string(base), std::ios::binary)
        .write(reinterpret_cast<const char*>(bytes.data()), static_cast<std::streamsize>(bytes.size()));
  }
}

}  // namespace wg

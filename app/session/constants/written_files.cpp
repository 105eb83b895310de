#include "app/session/constants/written_files.h"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <set>

#include "cuda_backend/engine/verdicts/memory_dump.h"
#include "cuda_backend/private_files/private_files.h"

namespace wg::app {
namespace {

namespace fs = std::filesystem;

/// Of all files together. What does not fit is compared by its checksum.
constexpr std::size_t kMaxTextBytes = std::size_t{8} << 20;

/// Has no 0 byte.
std::string comparable_text(const fs::path& path, std::size_t room) {
  std::ifstream file(path, std::ios::binary);
  std::string piece(std::size_t{1} << 16, '\0');
  std::string text;
  std::uint64_t bytes = 0;
  std::uint64_t checksum = 0;
  while (file.read(piece.data(), std::ssize(piece)).gcount() > 0) {
    const auto count = static_cast<std::size_t>(file.gcount());
    checksum = checksum * 31 + std::hash<std::string_view>()({piece.data(), count});
    bytes += count;
    if (bytes <= room) text.append(piece, 0, count);
  }
  const bool is_text = bytes <= room && text.find('\0') == std::string::npos;
  return is_text ? text : fmt::format("{} bytes with the checksum {}", bytes, checksum);
}

}  // namespace

void dump_written_files(const fs::path& run_folder, const fs::path& dump_folder) {
  std::set<fs::path> paths;
  std::error_code none_written;
  for (const auto& entry : fs::recursive_directory_iterator(run_folder / kPrivateCopiesFolder, none_written)) {
    // The driver keeps its cache of compiled code in ~/.nv.
    if (entry.is_regular_file() && entry.path().native().find("/.nv/") == std::string::npos) paths.insert(entry.path());
  }
  std::ofstream dump(dump_folder / engine::kWrittenFilesDump, std::ios::binary);
  std::size_t room = kMaxTextBytes;
  for (const fs::path& path : paths) {
    const std::string text = comparable_text(path, room);
    room -= std::min(room, text.size());
    dump << path.filename().native() << '\0' << text << '\0';
  }
}

std::vector<WrittenFile> read_written_files(const fs::path& dump_folder) {
  std::ifstream dump(dump_folder / engine::kWrittenFilesDump, std::ios::binary);
  std::vector<WrittenFile> files;
  for (WrittenFile file; std::getline(dump, file.name, '\0') && std::getline(dump, file.text, '\0');)
    files.push_back(file);
  return files;
}

}  // namespace wg::app

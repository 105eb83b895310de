#include "core/file/files_on_disk.h"

#include <cerrno>
#include <fstream>
#include <future>
#include <system_error>

namespace wg {

std::uint64_t FilesOnDisk::size_of(const std::filesystem::path& file) const { return std::filesystem::file_size(file); }

std::unique_ptr<std::istream> FilesOnDisk::open(const std::filesystem::path& file) const {
  auto bytes = std::make_unique<std::ifstream>(file, std::ios::binary);
  const int cause = *bytes ? EISDIR : errno;
  if (std::error_code ignored; !*bytes || std::filesystem::is_directory(file, ignored))
    throw std::system_error(cause, std::generic_category(), file.string());
  return bytes;
}

StartAside FilesOnDisk::aside() const {
  return [](std::function<void()> work) {
    return [done = std::async(std::launch::async, std::move(work)).share()] { done.get(); };
  };
}

}  // namespace wg

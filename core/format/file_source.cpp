#include "core/format/file_source.h"

#include <sstream>
#include <system_error>

namespace wg {

std::string FileSource::read(const std::filesystem::path& file) const {
  std::string bytes(size_of(file), '\0');
  if (!open(file)->read(bytes.data(), std::ssize(bytes)))
    throw std::system_error(std::make_error_code(std::errc::io_error), file.string());
  return bytes;
}

std::unique_ptr<std::istream> open_recording(const FileSource& files, const std::filesystem::path& file) {
  try {
    return files.open(file);
  } catch (const std::system_error& error) {
    throw RecordingError(RecordingError::Cause::Unreadable,
                         "Cannot read " + file.string() + ": " + error.code().message() + ".");
  }
}

void FilesInMemory::add(const std::filesystem::path& file, std::string bytes) {
  files_[file.lexically_normal()] = std::move(bytes);
}

const std::string& FilesInMemory::bytes_of(const std::filesystem::path& file) const {
  const auto found = files_.find(file.lexically_normal());
  if (found != files_.end()) return found->second;
  throw std::system_error(std::make_error_code(std::errc::no_such_file_or_directory), file.string());
}

std::uint64_t FilesInMemory::size_of(const std::filesystem::path& file) const { return bytes_of(file).size(); }

std::unique_ptr<std::istream> FilesInMemory::open(const std::filesystem::path& file) const {
  return std::make_unique<std::istringstream>(bytes_of(file));
}

}  // namespace wg

#include "core/lesson/archive_reader.h"

#include <fmt/format.h>
#include <zip.h>

#include <algorithm>
#include <array>

#include "core/lesson/lesson.h"

namespace wg {

/// Answers libzip's questions about the bytes.
struct ArchiveReader::Source {
  std::unique_ptr<std::istream> bytes;
  zip_uint64_t size = 0;
  zip_uint64_t offset = 0;
  zip_error_t error{};

  zip_int64_t read(char* into, zip_uint64_t most) {
    const auto count = static_cast<std::streamsize>(std::min(most, size - offset));
    if (!bytes->seekg(static_cast<std::streamoff>(offset)).read(into, count)) {
      zip_error_set(&error, ZIP_ER_EOF, 0);
      return -1;
    }
    offset += count;
    return count;
  }

  zip_int64_t obey(void* data, zip_uint64_t length, zip_source_cmd_t command) {
    switch (command) {
      case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_SEEKABLE | ZIP_SOURCE_MAKE_COMMAND_BITMASK(ZIP_SOURCE_ACCEPT_EMPTY);
      case ZIP_SOURCE_STAT:
        static_cast<zip_stat_t*>(data)->size = size;
        static_cast<zip_stat_t*>(data)->valid |= ZIP_STAT_SIZE;
        return sizeof(zip_stat_t);
      case ZIP_SOURCE_READ:
        return read(static_cast<char*>(data), length);
      case ZIP_SOURCE_SEEK: {
        const zip_int64_t place = zip_source_seek_compute_offset(offset, size, data, length, &error);
        if (place < 0) return -1;
        offset = place;
        return 0;
      }
      case ZIP_SOURCE_TELL:
        return static_cast<zip_int64_t>(offset);
      case ZIP_SOURCE_ERROR:
        return zip_error_to_data(&error, data, length);
      default:
        // Opening, closing and freeing need nothing, and an empty file is not accepted.
        return 0;
    }
  }
};

std::string zip_problem(int code) {
  zip_error_t error;
  zip_error_init_with_code(&error, code);
  std::string text = zip_error_strerror(&error);
  zip_error_fini(&error);
  return text;
}

ArchiveReader::ArchiveReader(std::unique_ptr<std::istream> bytes, std::uint64_t size, std::string name)
    : source_(std::make_unique<Source>(Source{std::move(bytes), size})),
      archive_(nullptr, zip_discard),
      name_(std::move(name)) {
  const auto obey = [](void* source, void* data, zip_uint64_t length, zip_source_cmd_t command) {
    return static_cast<Source*>(source)->obey(data, length, command);
  };
  zip_error_t error{};
  zip_source_t* source = zip_source_function_create(obey, source_.get(), &error);
  if (source != nullptr) archive_.reset(zip_open_from_source(source, ZIP_RDONLY, &error));
  if (archive_) return;
  zip_source_free(source);
  throw LessonError(zip_problem(zip_error_code_zip(&error)));
}

ArchiveReader::~ArchiveReader() = default;

std::vector<std::string> ArchiveReader::entry_names() const {
  std::vector<std::string> names;
  for (zip_int64_t index = 0; index < zip_get_num_entries(archive_.get(), 0); ++index) {
    if (const char* name = zip_get_name(archive_.get(), index, 0)) names.emplace_back(name);
  }
  return names;
}

std::string ArchiveReader::read(const std::string& entry, std::size_t most) const {
  const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file(zip_fopen(archive_.get(), entry.c_str(), 0),
                                                                zip_fclose);
  if (!file) throw LessonError(fmt::format("Cannot read {} in {}: {}.", entry, name_, zip_strerror(archive_.get())));
  std::string bytes;
  std::array<char, 1 << 16> buffer{};
  while (const zip_int64_t count = zip_fread(file.get(), buffer.data(), buffer.size())) {
    if (count < 0) throw LessonError(fmt::format("{} is damaged: {}.", name_, zip_file_strerror(file.get())));
    bytes.append(buffer.data(), static_cast<std::size_t>(count));
    if (bytes.size() > most) throw LessonError(fmt::format("{} in {} is over {} MiB.", entry, name_, most >> 20));
  }
  return bytes;
}

}  // namespace wg

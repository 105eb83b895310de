// Lessons from bytes: a .toml file beside its recordings, or all of them in one .wgl file, which is a zip archive.
#pragma once

#include <filesystem>
#include <memory>

#include "core/format/file_source.h"
#include "core/lesson/lesson.h"

namespace wg {

inline constexpr const char* kLessonTextEntry = "lesson.toml";
inline constexpr std::size_t kMostLessonTextBytes = std::size_t{1} << 20;
inline constexpr std::size_t kMostLessonRecordingBytes = std::size_t{512} << 20;

[[nodiscard]] bool is_lesson_file(const std::filesystem::path& file);

/// These only read: nothing is unpacked or run. Each throws LessonError, or RecordingError.
[[nodiscard]] LessonBundle read_lesson(const FileSource& files, const std::filesystem::path& file);
/// Of a .toml file, without its recordings.
[[nodiscard]] Lesson read_lesson_text(const FileSource& files, const std::filesystem::path& file);
[[nodiscard]] std::shared_ptr<const Recording> load_recording(const FileSource& files,
                                                              const std::filesystem::path& file);

}  // namespace wg

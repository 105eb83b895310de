// Lessons on disk: reading, writing and listing them.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "core/lesson/lesson_reader.h"

namespace wg {

/// As those of lesson_reader.h.
[[nodiscard]] LessonBundle read_lesson(const std::filesystem::path& file);
[[nodiscard]] std::shared_ptr<const Recording> load_recording(const std::filesystem::path& file);
/// Both throw SaveError.
void save_events(const std::vector<Event>& events, const std::filesystem::path& file);
void save_recording(const Recording& recording, const std::filesystem::path& file);

/// Writes a .wgl file, by way of the empty folder `scratch`. Throws SaveError, and then leaves `file` as it was.
void write_lesson(const LessonBundle& bundle, const std::filesystem::path& file, const std::filesystem::path& scratch);

/// "coalescing" for 09-coalescing.toml.
[[nodiscard]] std::string name_without_number(const std::filesystem::path& file);
/// "bank-conflicts" for "Bank conflicts!". Never empty.
[[nodiscard]] std::string file_stem_of(std::string_view title);

struct ListedLesson {
  /// As name_without_number().
  std::string name;
  std::string title;
  std::filesystem::path file;
  /// Its place among the file names, from 1.
  std::size_t number = 0;
};

/// In the order in which to take them: by number, except where one names another to come `after`.
/// Empty if there is no such folder. Throws LessonError.
[[nodiscard]] std::vector<ListedLesson> lessons_in(const std::filesystem::path& folder);

}  // namespace wg

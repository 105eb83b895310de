#include "core/lesson/disk/lesson_file.h"

#include <fmt/format.h>
#include <zip.h>

#include <algorithm>
#include <set>

#include "core/file/files_on_disk.h"
#include "core/file/recording_writer.h"
#include "core/format/extension.h"
#include "core/lesson/archive_reader.h"
#include "core/lesson/lesson_text.h"
#include "core/trace/retell.h"

namespace wg {

namespace fs = std::filesystem;

LessonBundle read_lesson(const fs::path& file) { return read_lesson(FilesOnDisk(), file); }

std::shared_ptr<const Recording> load_recording(const fs::path& file) { return load_recording(FilesOnDisk(), file); }

void save_events(const std::vector<Event>& events, const fs::path& file) {
  RecordingWriter writer(file);
  for (const Event& event : events) writer.write(event);
}

void save_recording(const Recording& recording, const fs::path& file) { save_events(events_of(recording), file); }

void write_lesson(const LessonBundle& bundle, const fs::path& file, const fs::path& scratch) {
  const auto fail = [&](std::string_view problem) {
    return SaveError(fmt::format("Cannot write {}: {}.", file.string(), problem));
  };
  int code = 0;
  std::unique_ptr<zip_t, decltype(&zip_discard)> archive(zip_open(file.c_str(), ZIP_CREATE | ZIP_TRUNCATE, &code),
                                                         zip_discard);
  if (!archive) throw fail(zip_problem(code));
  const auto add = [&](const std::string& entry, zip_source_t* source) {
    if (source != nullptr && zip_file_add(archive.get(), entry.c_str(), source, ZIP_FL_ENC_UTF_8) >= 0) return;
    zip_source_free(source);
    throw fail(zip_strerror(archive.get()));
  };
  Lesson lesson = bundle.lesson;
  int count = 0;
  for (auto& [name, run] : lesson.runs) {
    run.recording = fmt::format("run{}.wgr", ++count);
    save_recording(*bundle.recordings.at(name), scratch / run.recording);
    if (fs::file_size(scratch / run.recording) > kMostLessonRecordingBytes)
      throw fail(fmt::format("a recording is over {} MiB", kMostLessonRecordingBytes >> 20));
    add(run.recording, zip_source_file(archive.get(), (scratch / run.recording).c_str(), 0, ZIP_LENGTH_TO_END));
  }
  const std::string text = lesson_text(lesson);
  if (text.size() > kMostLessonTextBytes)
    throw fail(fmt::format("its text is over {} MiB", kMostLessonTextBytes >> 20));
  add(kLessonTextEntry, zip_source_buffer(archive.get(), text.data(), text.size(), 0));
  if (zip_close(archive.get()) != 0) throw fail(zip_strerror(archive.get()));
  [[maybe_unused]] const zip_t* freed_by_closing = archive.release();
}

std::string name_without_number(const fs::path& file) {
  const std::string stem = file.stem().string();
  const std::size_t name = stem.find_first_not_of("0123456789-");
  return name == std::string::npos ? stem : stem.substr(name);
}

std::string file_stem_of(std::string_view title) {
  constexpr std::size_t kMostStemBytes = 60;
  std::string stem;
  for (const unsigned char letter : title.substr(0, kMostStemBytes)) {
    if (std::isalnum(letter) != 0) {
      stem += static_cast<char>(std::tolower(letter));
    } else if (!stem.empty() && !stem.ends_with('-')) {
      stem += '-';
    }
  }
  if (stem.ends_with('-')) stem.pop_back();
  return stem.empty() ? "lesson" : stem;
}

std::vector<ListedLesson> lessons_in(const fs::path& folder) {
  std::set<fs::path> files;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    if (lower_extension(entry.path()) == ".toml") files.insert(entry.path());
  }
  std::vector<ListedLesson> lessons;
  for (const fs::path& file : files) {
    const Lesson lesson = read_lesson_text(FilesOnDisk(), file);
    const auto before = std::ranges::find(lessons, lesson.after, &ListedLesson::name);
    if (!lesson.after.empty() && before == lessons.end()) {
      throw LessonError(fmt::format("{} is to come after `{}`, but no lesson with a lower number has that name.",
                                    file.filename().string(), lesson.after));
    }
    lessons.insert(lesson.after.empty() ? lessons.end() : before + 1,
                   {name_without_number(file), lesson.title, file, lessons.size() + 1});
  }
  return lessons;
}

}  // namespace wg

#include "core/lesson/lesson_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>
#include <system_error>

#include "core/format/extension.h"
#include "core/lesson/archive_reader.h"
#include "core/lesson/lesson_text.h"

namespace wg {
namespace {

namespace fs = std::filesystem;

/// As any system would spell it. Archivers differ in their slashes, and in a leading "./".
std::string plain_name(std::string name) {
  std::ranges::replace(name, '\\', '/');
  return fs::path(lower_case(std::move(name))).lexically_normal();
}

/// The entry that a path means, or else the path.
std::string entry_for(const std::vector<std::string>& names, const std::string& path) {
  auto found = std::ranges::find(names, path);
  if (found == names.end()) found = std::ranges::find(names, plain_name(path), plain_name);
  return found != names.end() ? *found : path;
}

/// The folder of the outermost lesson text, since a whole folder is often zipped.
fs::path lesson_folder(const std::vector<std::string>& names) {
  std::optional<fs::path> folder;
  for (const std::string& name : names) {
    const fs::path path = plain_name(name);
    if (path.filename() == kLessonTextEntry &&
        (!folder || path.parent_path().native().size() < folder->native().size()))
      folder = path.parent_path();
  }
  return folder.value_or("");
}

std::shared_ptr<const Recording> recording_in(std::istream& bytes, std::string_view name, const StartAside& aside) {
  const auto recording = std::make_shared<Recording>();
  read_recording(bytes, name, [&](Event event) { recording->apply(std::move(event)); }, aside);
  return recording;
}

ArchiveReader open_archive(const FileSource& files, const fs::path& file) {
  const auto refusal = [&](const std::string& cause) {
    return LessonError(fmt::format("Cannot read {} as a lesson: {}.", file.string(), cause));
  };
  try {
    const std::uint64_t size = files.size_of(file);
    return {files.open(file), size, file.filename().string()};
  } catch (const std::system_error& error) {
    throw refusal(error.code().message());
  } catch (const LessonError& error) {
    throw refusal(error.what());
  }
}

LessonBundle read_archive(const FileSource& files, const fs::path& file) {
  const std::string name = file.filename().string();
  const ArchiveReader archive = open_archive(files, file);
  const std::vector<std::string> names = archive.entry_names();
  const fs::path folder = lesson_folder(names);
  const auto read = [&](const std::string& path, std::size_t most) {
    return archive.read(entry_for(names, folder / path), most);
  };
  LessonBundle bundle{parse_lesson(read(kLessonTextEntry, kMostLessonTextBytes), name), {}};
  for (const auto& [run_name, run] : bundle.lesson.runs) {
    std::istringstream bytes(read(run.recording, kMostLessonRecordingBytes));
    bundle.recordings.emplace(run_name,
                              recording_in(bytes, fmt::format("{} in {}", run.recording, name), files.aside()));
  }
  return bundle;
}

bool has_file(const FileSource& files, const fs::path& file) {
  try {
    std::ignore = files.size_of(file);
    return true;
  } catch (const std::system_error&) {
    return false;
  }
}

}  // namespace

bool is_lesson_file(const fs::path& file) {
  return lower_extension(file) == ".wgl" || lower_extension(file) == ".toml";
}

Lesson read_lesson_text(const FileSource& files, const fs::path& file) {
  try {
    if (files.size_of(file) > kMostLessonTextBytes)
      throw LessonError(fmt::format("{} is too large to be a lesson.", file.string()));
    return parse_lesson(files.read(file), file.filename().string());
  } catch (const std::system_error& error) {
    throw LessonError(fmt::format("Cannot read {}: {}.", file.string(), error.code().message()));
  }
}

std::shared_ptr<const Recording> load_recording(const FileSource& files, const fs::path& file) {
  return recording_in(*open_recording(files, file), file.filename().string(), files.aside());
}

LessonBundle read_lesson(const FileSource& files, const fs::path& file) {
  // The window tells a lesson from a program by its name, so no other name may pass for one.
  if (!is_lesson_file(file))
    throw LessonError(fmt::format("{} is no lesson: the name of one ends in .wgl or .toml.", file.filename().string()));
  if (lower_extension(file) != ".toml") return read_archive(files, file);
  LessonBundle bundle{read_lesson_text(files, file), {}};
  for (const auto& [name, run] : bundle.lesson.runs) {
    const fs::path recording = file.parent_path() / run.recording;
    if (!has_file(files, recording))
      throw LessonError(fmt::format("{} needs the recording {}.", file.filename().string(), recording.string()));
    bundle.recordings.emplace(name, load_recording(files, recording));
  }
  return bundle;
}

}  // namespace wg

#include "app/session/edits/documents.h"

#include <fmt/format.h>
#include <sys/stat.h>

#include <map>
#include <utility>

#include "core/file/output_file.h"
#include "core/system/encodings.h"
#include "core/system/files.h"

namespace wg::app {
namespace {

constexpr std::chrono::milliseconds kLookInterval{40};
constexpr std::chrono::milliseconds kSettleTime{10};

}  // namespace

Document::Document(std::filesystem::path path, std::string name, std::string bytes)
    : path_(std::move(path)), name_(std::move(name)) {
  note_on_disk(std::move(bytes));
}

bool Document::note_on_disk(std::string bytes) {
  const bool had_edits = is_unsaved();
  saved_bytes_ = std::move(bytes);
  std::string text = displayable_text(saved_bytes_);
  if (text == saved_text_) return false;
  saved_text_ = std::move(text);
  has_conflict_ = had_edits && is_unsaved();
  if (!had_edits) text_ = saved_text_;
  return !had_edits;
}

void Document::restore(std::string text, const std::string& base) {
  text_ = std::move(text);
  has_conflict_ = base != saved_text_;
}

void Document::revert() {
  text_ = saved_text_;
  has_conflict_ = false;
}

void Document::save() {
  if (!is_unsaved()) return;
  try {
    // The watch may not have noticed yet.
    if (std::filesystem::exists(path_)) note_on_disk(read_file(path_));
  } catch (const std::system_error& error) {
    throw SaveError(std::string(error.what()) + ".");
  }
  if (has_conflict()) throw SaveError(fmt::format("{} was not saved: it has changed on disk.", name_));
  std::optional<std::string> bytes = encoded_like(saved_bytes_, text_);
  if (!bytes) throw SaveError(fmt::format("{} was not saved: its encoding lacks one of the new characters.", name_));
  save_file(path_, *bytes);
  saved_bytes_ = std::move(*bytes);
  saved_text_ = text_;
  has_conflict_ = false;
}

std::string Document::bytes_for(const std::string& text) const {
  return text == saved_text_ ? saved_bytes_ : encoded_like(saved_bytes_, text).value_or(text);
}

FileWatch::FileWatch(std::function<void()> on_change)
    : on_change_(std::move(on_change)), thread_([this](const std::stop_token& stop) { watch(stop); }) {}

void FileWatch::add(const std::filesystem::path& file) {
  const std::scoped_lock lock(mutex_);
  files_.push_back(file);
}

std::vector<std::filesystem::path> FileWatch::take_changed() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(changed_, {});
}

void FileWatch::watch(const std::stop_token& stop) {
  std::map<std::filesystem::path, Watched> watched;
  std::unique_lock lock(mutex_);
  while (!stop.stop_requested()) {
    const std::vector<std::filesystem::path> files = files_;
    lock.unlock();
    std::vector<std::filesystem::path> changed;
    bool is_settling = false;
    for (const std::filesystem::path& file : files) {
      Watched& state = watched[file];
      struct stat now = {};
      if (stat(file.c_str(), &now) != 0) continue;
      const Stamp stamp{static_cast<std::int64_t>(now.st_ino), now.st_size, now.st_ctim.tv_sec, now.st_ctim.tv_nsec};
      if (std::exchange(state.seen, stamp) != stamp) {
        is_settling = true;
      } else if (std::exchange(state.reported, stamp) != stamp) {
        changed.push_back(file);
      }
    }
    lock.lock();
    changed_.insert(changed_.end(), changed.begin(), changed.end());
    if (!changed.empty() && on_change_) on_change_();
    stopped_.wait_for(lock, stop, is_settling ? kSettleTime : kLookInterval, [] { return false; });
  }
}

}  // namespace wg::app

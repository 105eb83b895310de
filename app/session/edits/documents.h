// The user's source files while they are edited: what is on disk, and the private copy that runs.
#pragma once

#include <array>
#include <condition_variable>
#include <filesystem>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

namespace wg::app {

/// Texts are UTF-8 with LF line ends, whatever the file has.
class Document {
 public:
  Document(std::filesystem::path path, std::string name, std::string bytes);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const std::string& text() const { return text_; }
  void set_text(std::string text) { text_ = std::move(text); }
  [[nodiscard]] const std::string& saved_text() const { return saved_text_; }
  /// Takes edits that were made when the file held `base`.
  void restore(std::string text, const std::string& base);
  [[nodiscard]] bool is_unsaved() const { return text_ != saved_text_; }
  /// The file changed while there were unsaved edits. They stay, and cannot be saved until the user has chosen.
  [[nodiscard]] bool has_conflict() const { return has_conflict_ && is_unsaved(); }

  /// Takes in what the file now holds. Returns whether the text changed with it.
  bool note_on_disk(std::string bytes);
  void keep_edits() { has_conflict_ = false; }
  void revert();
  /// Keeps the file's encoding, BOM and line ends. Throws SaveError, and leaves the file as it was.
  void save();

  /// `text` as the compiler is to get it.
  [[nodiscard]] std::string bytes_for(const std::string& text) const;

 private:
  std::filesystem::path path_;
  std::string name_;
  std::string saved_bytes_;
  std::string saved_text_;
  std::string text_;
  bool has_conflict_ = false;
};

/// Tells when files have been saved. It looks them up by name every few hundredths of a second, which also works for a
/// save by renaming and on a network drive.
class FileWatch {
 public:
  /// `on_change` is called on another thread.
  explicit FileWatch(std::function<void()> on_change);

  /// The file is reported once at first, so that no save is missed.
  void add(const std::filesystem::path& file);
  /// Those since the last call. A file counts once it exists and has stopped changing.
  [[nodiscard]] std::vector<std::filesystem::path> take_changed();

 private:
  using Stamp = std::array<std::int64_t, 4>;
  struct Watched {
    std::optional<Stamp> seen;
    std::optional<Stamp> reported;
  };

  void watch(const std::stop_token& stop);

  std::function<void()> on_change_;
  std::mutex mutex_;
  std::condition_variable_any stopped_;
  std::vector<std::filesystem::path> files_;
  std::vector<std::filesystem::path> changed_;
  std::jthread thread_;
};

}  // namespace wg::app

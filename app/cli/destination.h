// Where a command writes JSON or CSV: a file, stdout for "-", or nowhere.
#pragma once

#include <filesystem>
#include <optional>
#include <ostream>
#include <span>
#include <string_view>

#include "core/file/output_file.h"

namespace wg::app::cli {

/// Make it first, so that a bad name costs no run.
class Destination {
 public:
  explicit Destination(const std::filesystem::path& name) : is_stdout_(name == "-") {
    if (!name.empty() && !is_stdout_) file_.emplace(name);
  }

  [[nodiscard]] bool is_stdout() const { return is_stdout_; }
  [[nodiscard]] bool is_wanted() const { return is_stdout_ || file_; }

  /// For text that comes in pieces. A file is only there once finish() has been called.
  void append(std::string_view text, std::ostream& out) {
    if (is_stdout_) out << text;
    if (file_) file_->write(std::as_bytes(std::span(text)));
  }
  void finish() {
    if (file_) file_->commit();
  }

  void write(std::string_view text, std::ostream& out) {
    append(text, out);
    finish();
  }

 private:
  bool is_stdout_;
  std::optional<OutputFile> file_;
};

}  // namespace wg::app::cli

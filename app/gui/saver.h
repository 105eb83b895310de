// Writes sweeps and recordings that the window is asked for into the current folder, away from the frame.
#pragma once

#include <filesystem>
#include <future>
#include <optional>

#include "core/explain/headline.h"
#include "viz/model/navigation/actions.h"

namespace wg::app {

/// STEM.EXTENSION, or STEM-2.EXTENSION and so on if that exists.
[[nodiscard]] std::filesystem::path unused_name(const std::string& stem, std::string_view extension);

class Saver {
 public:
  /// Never replaces a file. Ignored while the last one is being written.
  void save(const Recording& recording, const viz::action::Save& what);
  [[nodiscard]] bool busy() const { return outcome_.valid(); }
  /// Once for each save: the file's name, or what went wrong.
  [[nodiscard]] std::optional<Headline> take_outcome();

 private:
  std::future<Headline> outcome_;
};

}  // namespace wg::app

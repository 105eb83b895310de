// Makes pages: single HTML files that hold the viewer, and a run or a lesson. See docs/internals/page.md.
#pragma once

#include <filesystem>
#include <optional>
#include <ostream>
#include <string>

#include "app/gui/gui.h"
#include "app/gui/pictures/studio.h"

namespace wg::app {

/// Of a page's recordings, as saved. Browsers hold a page's text in one string.
inline constexpr std::uint64_t kMostPageBytes = std::uint64_t{200} << 20;

/// Each call throws std::runtime_error.
class PageMaker {
 public:
  /// In a checkout, this first builds the viewer for browsers. Progress and warnings go to `notes`.
  PageMaker(const std::filesystem::path& data_folder, std::ostream& notes);

  /// `saved` is the recording's file. The page opens at the moment that `options` name, if they name any.
  [[nodiscard]] std::string page_of(const Recording& recording, const std::filesystem::path& saved,
                                    const PictureOptions& options);
  /// The lesson has passed check_lesson(). `home` is the address of the list of lessons, or empty.
  [[nodiscard]] std::string page_of(const LessonBundle& lesson, const std::string& link, const std::string& home = {});
  /// As HTML. Empty on a machine that cannot draw.
  [[nodiscard]] std::string cover_of(const LessonBundle& lesson);

 private:
  struct Content {
    std::string title;
    std::filesystem::path file;
    /// What the viewer calls that file.
    std::string name;
    std::string link;
    std::string home;
    /// HTML, for browsers that cannot play the page.
    std::string plain;
  };

  [[nodiscard]] std::string page_with(const Content& content) const;

  std::string viewer_;
  std::optional<Studio> studio_;
};

}  // namespace wg::app

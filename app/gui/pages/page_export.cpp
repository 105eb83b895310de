#include "app/gui/pages/page_export.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "app/gui/gui.h"
#include "app/gui/shell/saving.h"
#include "core/file/recording_writer.h"
#include "core/lesson/disk/lesson_file.h"
#include "core/system/files.h"
#include "core/system/process.h"
#include "core/system/temp_folder.h"
#include "core/trace/retell.h"

namespace wg::app {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMostNamedFiles = 4;

/// Drawing the page's pictures needs an ImGui of its own, so another process makes it.
void make_page(const fs::path& input, const std::string& link, const fs::path& output, const std::stop_token& stop) {
  const ToolResult made = run_to_end({.executable = install_prefix() / "bin/warpglass",
                                      .arguments = {"render", input, "--link", link, "-o", fs::absolute(output)}},
                                     stop);
  // Status 1 is for errors in the run, which the page shows.
  if (made.status.code <= 1) return;
  constexpr std::string_view kSpeaker = "warpglass: ";
  const std::size_t last = made.err.rfind(kSpeaker);
  throw SaveError("No page was made. " + (last == std::string::npos ? "" : made.err.substr(last + kSpeaker.size())));
}

}  // namespace

viz::Question page_question(const viz::Player& player) {
  std::set<std::string> names;
  const auto add_files = [&](const Recording& recording) {
    for (const SourceFile& file : recording.files()) names.insert(file.name);
  };
  if (player.lesson().is_in_front()) {
    for (const auto& [name, recording] : player.lesson().bundle().recordings) add_files(*recording);
  } else {
    add_files(player.run().recording());
  }
  const std::string files =
      names.size() > kMostNamedFiles ? fmt::format("{} files", names.size()) : fmt::to_string(fmt::join(names, ", "));
  return {.title = "Export a page?",
          .text = fmt::format("It will hold {} The source is {}.", kPageContents, files),
          .yes = "Export it",
          .back = "Cancel"};
}

std::unique_ptr<viz::SaveJob> start_page_export(const viz::Player& player) {
  if (player.lesson().is_in_front()) {
    const LessonBundle& lesson = player.lesson().bundle();
    return write_on_thread(unused_name(file_stem_of(lesson.lesson.title), "html"),
                           [lesson](const fs::path& output, const std::stop_token& stop) {
                             const TempFolder scratch;
                             write_lesson(lesson, scratch.path() / "lesson.wgl", scratch.path());
                             make_page(scratch.path() / "lesson.wgl", "", output, stop);
                           });
  }
  const Recording& recording = player.run().recording();
  return write_on_thread(
      unused_name(fs::path(recording.info().program).stem(), "html"),
      [events = events_of(recording), link = player.link()](const fs::path& output, const std::stop_token& stop) {
        const TempFolder scratch;
        save_events(events, scratch.path() / "run.wgr");
        make_page(scratch.path() / "run.wgr", link, output, stop);
      });
}

}  // namespace wg::app

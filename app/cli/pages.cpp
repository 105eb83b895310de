#include "app/cli/pages.h"

#include <fmt/format.h>

#include "app/cli/lessons.h"
#include "app/cli/required.h"
#include "app/cli/unattended.h"
#include "app/gui/pages/site.h"
#include "core/explain/run_wording.h"
#include "core/explain/wording.h"
#include "core/file/output_file.h"
#include "core/system/files.h"
#include "core/system/temp_folder.h"

namespace wg::app::cli {
namespace {

void tell_contents(const std::filesystem::path& output, std::ostream& err) {
  err << "warpglass: " << output.string() << " will hold " << kPageContents << '\n';
}

}  // namespace

Recording write_run_page(const Arguments& arguments, std::ostream& out, std::ostream& err) {
  tell_contents(arguments.output_file, err);
  PageMaker maker(data_folder(), err);
  const TempFolder scratch;
  SessionOptions session = arguments.session;
  session.record_to = scratch.path() / "run.wgr";
  Recording recording = run_unattended(session, kEveryLaunch, out, err, Sweeper(arguments.sweep));
  require_run(recording);
  warn_of_missing_sweeps(recording, arguments.sweep, err);
  const PictureOptions& picture = arguments.picture;
  if (picture.names_moment()) require_place(require_launch(recording, picture.launch), picture);
  // The plain picture must not show what was left out.
  const std::shared_ptr<const Recording> saved = session.records_data ? nullptr : load_recording(session.record_to);
  save_file(arguments.output_file, maker.page_of(saved ? *saved : recording, session.record_to, picture));
  return recording;
}

void render_lesson(const Arguments& arguments, std::ostream& err) {
  const LessonBundle lesson = checked_lesson(lesson_file(arguments.lesson));
  if (!is_page(arguments.output_file))
    return render_png(lesson, arguments.picture, data_folder(), arguments.output_file);
  tell_contents(arguments.output_file, err);
  save_file(arguments.output_file, PageMaker(data_folder(), err).page_of(lesson, arguments.picture.link));
}

void write_lesson_site(const Arguments& arguments, std::ostream& out, std::ostream& err) {
  const std::vector<ListedLesson> bundled = lessons_in(data_folder() / "lessons");
  std::vector<ListedLesson> lessons = arguments.names.empty() ? bundled : std::vector<ListedLesson>();
  for (const std::string& word : arguments.names) {
    const std::filesystem::path file = lesson_file(word);
    const auto known = std::ranges::find(bundled, file, &ListedLesson::file);
    lessons.push_back({.name = known != bundled.end() ? known->name : file.stem().string(),
                       .file = file,
                       .number = lessons.size() + 1});
  }
  tell_contents(arguments.output_file, err);
  PageMaker maker(data_folder(), err);
  write_site(maker, lessons, arguments.output_file);
  out << fmt::format("Wrote {}. Open {}.\n", counted(lessons.size(), "lesson"),
                     (arguments.output_file / "index.html").string());
}

}  // namespace wg::app::cli

#include "app/gui/pages/site.h"

#include <fmt/format.h>

#include <set>

#include "app/gui/pages/html.h"
#include "core/file/output_file.h"
#include "core/lesson/link.h"
#include "core/system/files.h"
#include "viz/views/lessons/lesson_check.h"

namespace wg::app {
namespace {

constexpr const char* kIndexName = "index.html";
/// Every page has it too.
constexpr std::string_view kOwnMark = R"(<meta name="generator" content="Warpglass">)";
constexpr const char* kIndexPage = R"(<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
{}
<link rel="icon" href="data:,">
<title>CUDA lessons</title>
<style>
  body {{ background: #131418; color: #eceef2; font: 18px/1.4 system-ui, sans-serif; max-width: 80rem; margin: auto; padding: 1rem; }}
  nav {{ display: grid; grid-template-columns: repeat(auto-fill, minmax(17rem, 1fr)); gap: 1rem; }}
  a {{ padding: 0.7rem; border-radius: 0.6rem; background: #1d1f26; color: inherit; text-decoration: none; }}
  a:hover, a:focus {{ background: #2c3a52; }}
  img {{ display: block; width: 100%; margin-bottom: 0.5rem; }}
</style>
</head>
<body>
<h1>CUDA lessons</h1>
<p>Each plays in your browser, and needs no GPU. Step on with the arrow keys.</p>
<nav>
{}</nav>
</body>
</html>
)";

void require_free_names(std::span<const ListedLesson> lessons, const std::filesystem::path& folder) {
  std::set<std::string> names{kIndexName};
  for (const ListedLesson& lesson : lessons) {
    if (!names.insert(lesson.name + ".html").second)
      throw SaveError(fmt::format("Two pages would be called {}.html. Rename {}.", lesson.name, lesson.file.string()));
  }
  for (const std::string& name : names) {
    const std::filesystem::path file = folder / name;
    if (std::error_code ignored; exists(file, ignored) && read_file(file).find(kOwnMark) == std::string::npos)
      throw SaveError(fmt::format("{} is no page of Warpglass's, so it stays. Choose another folder.", file.string()));
  }
}

}  // namespace

void write_site(PageMaker& maker, std::span<const ListedLesson> lessons, const std::filesystem::path& folder) {
  require_free_names(lessons, folder);
  for (const ListedLesson& listed : lessons)
    viz::check_lesson(read_lesson(listed.file), listed.file.filename().string());
  if (std::error_code error; !create_directories(folder, error) && error)
    throw SaveError(fmt::format("Cannot make the folder {}: {}.", folder.string(), error.message()));
  std::string cards;
  for (const ListedLesson& listed : lessons) {
    const LessonBundle lesson = read_lesson(listed.file);
    const std::string name = listed.name + ".html";
    save_file(folder / name, maker.page_of(lesson, "", kIndexName));
    cards += fmt::format("<a href=\"{}\">{}{}. {}</a>\n", percent_encoded(name), maker.cover_of(lesson), listed.number,
                         html::text(lesson.lesson.title));
  }
  save_file(folder / kIndexName, fmt::format(kIndexPage, kOwnMark, cards));
}

}  // namespace wg::app

#include "app/gui/pages/page_maker.h"

#include <fmt/format.h>

#include <ranges>

#include "app/gui/pages/html.h"
#include "app/gui/pictures/posed_viewer.h"
#include "app/session/profiles.h"
#include "core/explain/kernel_name.h"
#include "core/explain/wording.h"
#include "core/lesson/disk/lesson_file.h"
#include "core/lesson/link.h"
#include "core/system/files.h"
#include "core/system/process.h"
#include "core/system/temp_folder.h"
#include "core/trace/codec.h"
#include "viz/model/panels/launch_brackets.h"
#include "viz/views/lessons/lesson_look.h"
#include "viz/views/lessons/lesson_player.h"

namespace wg::app {
namespace {

namespace fs = std::filesystem;

constexpr int kPlainWidth = 1024;
constexpr int kPlainHeight = 720;
constexpr int kCoverShrink = 2;
constexpr std::string_view kTitleMark = "<!--title-->";
constexpr std::string_view kContentMark = "<!--content-->";

std::string read_viewer(const fs::path& data_folder, std::ostream& notes) {
  const fs::path file = data_folder / "viewer.html";
  std::error_code ignored;
  if (const std::string builder = environment_variable("WG_PAGE_BUILDER"); !builder.empty()) {
    if (!fs::exists(file, ignored))
      notes << "warpglass: Fetching and building the viewer for browsers. The first time, this takes a few minutes.\n";
    const ToolResult built = run_to_end({.executable = builder, .arguments = {"page", data_folder}});
    if (!built.succeeded()) throw std::runtime_error(built.err + "The viewer for browsers could not be built.");
  }
  std::string viewer = fs::exists(file, ignored) ? read_file(file) : "";
  if (viewer.find(kTitleMark) >= viewer.find(kContentMark) || viewer.find(kContentMark) == std::string::npos) {
    throw std::runtime_error(
        fmt::format("Pages need {}, which is missing or damaged. In a checkout, ./run page builds it.", file.string()));
  }
  return viewer;
}

std::string run_in_words(const Recording& recording) {
  constexpr std::size_t kMostListed = 50;
  const auto listed = [](const std::vector<Finding>& findings) {
    std::string items;
    for (const Finding& finding : findings) items += fmt::format("<li>{}</li>\n", html::text(finding.message));
    return items.empty() ? items : fmt::format("<ul>\n{}</ul>\n", items);
  };
  const std::optional<Device>& device = recording.device();
  std::string text = fmt::format(
      "<h2>{}{}</h2>\n", counted(recording.launches().size(), "launch"),
      device ? html::text(fmt::format(" on {}{}", device->name, device->simulated ? " (simulated)" : "")) : "");
  for (const Launch& launch : recording.launches() | std::views::take(kMostListed)) {
    const std::string call =
        short_kernel_name(recording.kernel_of(launch).name) + viz::launch_brackets(launch.begin, "dim3");
    text +=
        fmt::format("<p>{}: <code>{}</code></p>\n{}", launch.begin.launch, html::text(call), listed(launch.findings));
  }
  text += listed(recording.findings());
  for (const SourceFile& file : recording.files())
    text += fmt::format("<h2>{}</h2>\n<pre>{}</pre>\n", html::text(file.name), html::text(file.text));
  std::string output;
  for (const Output& part : recording.output()) output += part.bytes;
  return output.empty() ? text : fmt::format("{}<h2>Output</h2>\n<pre>{}</pre>\n", text, html::text(output));
}

viz::LessonPlayer still_player(const LessonBundle& lesson) {
  viz::LessonPlayer player(lesson, profile_devices());
  player.set_presenting({.is_calm = true, .is_alone = true});
  return player;
}

}  // namespace

PageMaker::PageMaker(const fs::path& data_folder, std::ostream& notes) : viewer_(read_viewer(data_folder, notes)) {
  try {
    studio_.emplace(kPlainWidth, kPlainHeight, data_folder);
  } catch (const GraphicsError& error) {
    notes << "warpglass: warning: The page gets no pictures for browsers that cannot play it. " << error.what() << '\n';
  }
}

std::string PageMaker::page_with(const Content& content) const {
  if (const std::uint64_t size = fs::file_size(content.file); size > kMostPageBytes) {
    throw std::runtime_error(
        fmt::format("The recording has {}, and a page holds {}. Record fewer launches, with --kernel.",
                    bytes_text(size), bytes_text(kMostPageBytes)));
  }
  std::string inside = fmt::format("<h1 id=\"content\" data-file=\"{}\" data-link=\"{}\" data-home=\"{}\">{}</h1>\n",
                                   html::text(content.name), html::text(content.link), html::text(content.home),
                                   html::text(content.title));
  inside += content.plain + html::data("file", read_file(content.file));
  for (const Device& profile : profile_devices()) {
    const std::vector<std::uint8_t> bytes = encode(Event(profile));
    inside += html::data("profile", std::string(bytes.begin(), bytes.end()));
  }
  std::string page = viewer_;
  // The later one first, so that nothing which is put in is searched.
  page.replace(viewer_.find(kContentMark), kContentMark.size(), inside);
  page.replace(viewer_.find(kTitleMark), kTitleMark.size(), html::text(content.title));
  return page;
}

std::string PageMaker::page_of(const Recording& recording, const fs::path& saved, const PictureOptions& options) {
  const std::string& program = recording.info().program;
  Content content{.title = program, .file = saved, .name = fs::path(program).stem().string() + ".wgr"};
  if (!recording.launches().empty()) {
    PosedViewer posed(recording, options);
    if (options.names_moment()) {
      posed.pose(options.view.value_or(viz::View::Map));
      content.link = options.link.empty() ? link_to(viz::place_on_screen(posed.viewer())) : options.link;
    }
    posed.viewer().set_alone(true);
    if (studio_)
      content.plain = html::picture(studio_->shoot_new([&](viz::Canvas& canvas) { posed.draw(canvas); }), "The launch");
  }
  content.plain += run_in_words(recording);
  return page_with(content);
}

std::string PageMaker::page_of(const LessonBundle& lesson, const std::string& link, const std::string& home) {
  std::ignore = step_of_link(link, lesson.lesson);
  const TempFolder scratch;
  Content content{lesson.lesson.title, scratch.path() / "lesson.wgl", file_stem_of(lesson.lesson.title) + ".wgl", link,
                  home};
  write_lesson(lesson, content.file, scratch.path());
  viz::LessonPlayer player = still_player(lesson);
  for (std::size_t index = 0; index < lesson.lesson.steps.size(); ++index) {
    player.show(index, false);
    const viz::LessonPage& page = player.page();
    std::string step = fmt::format("<p>{}</p>\n", html::text(page.text));
    if (studio_) {
      step += html::picture(studio_->shoot_new([&](viz::Canvas& canvas) { player.draw(canvas, false); }),
                            fmt::format("The picture of step {}", index + 1));
    }
    std::string question = html::text(page.question);
    for (const viz::RichText& choice : page.choices) question += "\n• " + html::text(choice);
    if (!page.answer.empty()) step.insert(0, fmt::format("<p>Answer: {}</p>\n", html::text(page.answer)));
    if (!question.empty()) step = fmt::format("<details><summary>{}</summary>\n{}</details>\n", question, step);
    const bool is_simulated = player.viewer().navigator().recording().device()->simulated;
    content.plain += fmt::format("<h2>Step {}{}</h2>\n{}", index + 1, is_simulated ? " (simulated)" : "", step);
  }
  return page_with(content);
}

std::string PageMaker::cover_of(const LessonBundle& lesson) {
  if (!studio_) return {};
  viz::LessonPlayer player = still_player(lesson);
  player.show(lesson.lesson.cover - 1, false);
  return html::picture(resized(studio_->shoot_new([&](viz::Canvas& canvas) { player.draw(canvas, false); }),
                               kPlainWidth / kCoverShrink, kPlainHeight / kCoverShrink),
                       "");
}

}  // namespace wg::app

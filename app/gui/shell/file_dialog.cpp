#include "app/gui/shell/file_dialog.h"

#include <imgui.h>

#include <array>
#include <utility>

#include "core/explain/wording.h"
#include "core/format/extension.h"
#include "core/lesson/lesson_reader.h"
#include "viz/widgets/text_fields.h"

namespace wg::app {
namespace {

namespace fs = std::filesystem;

constexpr float kWidth = 980;
constexpr float kHeight = 820;
constexpr float kLabelWidth = 130;

bool opens_alone(const fs::path& file) { return lower_extension(file) == ".wgr" || is_lesson_file(file); }

bool can_open(const fs::path& file) {
  constexpr std::array kSources{".cu", ".cpp", ".cc", ".cxx", ".c"};
  return opens_alone(file) || std::ranges::find(kSources, lower_extension(file)) != kSources.end();
}

}  // namespace

std::vector<std::string> split_arguments(std::string_view line) {
  std::vector<std::string> words;
  bool in_word = false;
  char quote = 0;
  for (const char c : line) {
    if (quote == 0 && c == ' ') {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    if (quote == 0 && (c == '"' || c == '\'')) {
      quote = c;
    } else if (c == quote) {
      quote = 0;
    } else {
      words.back() += c;
    }
  }
  return words;
}

void FileDialog::show(const fs::path& folder) {
  visible_ = focus_path_ = awaits_focus_ = true;
  chosen_.clear();
  enter(folder_.empty() ? folder : folder_);
}

void FileDialog::enter(const fs::path& folder) {
  std::error_code error;
  const fs::path place = fs::canonical(folder, error);
  fs::directory_iterator entry;
  if (!error) entry = fs::directory_iterator(place, error);
  problem_ = error ? folder.string() + ": " + error.message() : "";
  if (error) return;
  folder_ = place;
  typed_path_ = (folder_ / "").string();
  entries_.clear();
  for (; !error && entry != fs::directory_iterator(); entry.increment(error)) {
    std::error_code ignored;
    const bool is_folder = entry->is_directory(ignored);
    if (entry->path().filename().string().starts_with('.')) continue;
    if (is_folder || can_open(entry->path())) entries_.push_back({entry->path(), is_folder});
  }
  std::ranges::sort(entries_, [](const Entry& a, const Entry& b) {
    return a.is_folder != b.is_folder ? a.is_folder : a.path < b.path;
  });
  scroll_.jump_to(0);
}

void FileDialog::toggle(const fs::path& file) {
  if (chosen_.erase(file) != 0) return;
  if (opens_alone(file) || (!chosen_.empty() && opens_alone(*chosen_.begin()))) chosen_.clear();
  chosen_.insert(file);
}

bool FileDialog::go_to_typed_path() {
  const fs::path typed = folder_ / typed_path_;
  std::error_code ignored;
  if (!fs::is_regular_file(typed, ignored)) {
    enter(typed);
    return false;
  }
  if (!chosen_.contains(typed)) toggle(typed);
  return true;
}

bool FileDialog::draw_entries(viz::Canvas& canvas, viz::Rect area) {
  const viz::Theme& theme = canvas.theme();
  canvas.fill(area, theme.background, viz::size::kRadius);
  if (entries_.empty())
    canvas.text(area, "No sources or recordings here", viz::font::kBody, theme.muted, viz::Align::Center);
  std::optional<Entry> clicked;
  bool twice = false;
  scroll_.rows(canvas, area, entries_.size(), viz::size::kControl, [&](std::size_t index, viz::Rect row) {
    const Entry& entry = entries_[index];
    const viz::Pointer pointer = canvas.pointer(row);
    const bool chosen = chosen_.contains(entry.path);
    if (chosen || pointer.hovered) canvas.fill(row, chosen ? theme.highlight : theme.panel, viz::size::kRadius);
    const viz::Rect box =
        row.cut_left(viz::size::kControl + viz::size::kTight).centered(viz::size::kPad, viz::size::kPad);
    if (chosen) canvas.fill(box, theme.accent, viz::size::kCellRadius);
    if (!chosen && !entry.is_folder) canvas.outline(box, theme.muted, viz::size::kCellRadius, viz::size::kHair);
    canvas.text(row, entry.path.filename().string() + (entry.is_folder ? "/" : ""), viz::font::kCode,
                entry.is_folder ? theme.accent : theme.text);
    if (pointer.clicked) clicked = entry;
    twice = twice || pointer.double_clicked;
  });
  if (!clicked) return false;
  // The second click of a double click on a folder lands on whatever the folder holds.
  if (twice) return chosen_.contains(clicked->path);
  if (clicked->is_folder) {
    enter(clicked->path);
  } else {
    toggle(clicked->path);
  }
  return false;
}

std::optional<OpenRequest> FileDialog::draw(viz::Canvas& canvas) {
  const viz::Theme& theme = canvas.theme();
  viz::Rect area = begin_dialog(canvas, kWidth, kHeight);
  heading(canvas, area, "Open", "the source files of one program, a recording, or a lesson");
  area.cut_top(viz::size::kGap);

  viz::Rect path_row = area.cut_top(viz::size::kControl);
  if (button_at_left(canvas, path_row, "Up")) enter(folder_.parent_path());
  if (std::exchange(focus_path_, false)) ImGui::SetKeyboardFocusHere();
  bool done = text_field(canvas, "##path", path_row, typed_path_) && go_to_typed_path();
  if (ImGui::IsAnyItemActive()) awaits_focus_ = false;
  area.cut_top(viz::size::kGap);

  viz::Rect buttons = area.cut_bottom(viz::size::kControl);
  area.cut_bottom(viz::size::kPad);
  viz::Rect arguments_row = area.cut_bottom(viz::size::kControl);
  area.cut_bottom(viz::size::kGap);
  done |= draw_entries(canvas, area);
  canvas.text(arguments_row.cut_left(kLabelWidth), "Arguments", viz::font::kBody, theme.muted);
  done |= text_field(canvas, "##arguments", arguments_row, arguments_);

  done |= button_at_right(canvas, buttons, "Open files", chosen_.empty() ? viz::Look::Disabled : viz::Look::Primary);
  if (button_at_right(canvas, buttons, "Close") || ImGui::IsKeyPressed(ImGuiKey_Escape)) visible_ = false;
  if (problem_.empty()) {
    canvas.text(buttons, counted(chosen_.size(), "file") + " chosen", viz::font::kSmall, theme.muted);
  } else {
    canvas.text(buttons, problem_, viz::font::kSmall, theme.error);
  }
  if (!done || chosen_.empty()) return std::nullopt;
  visible_ = false;
  return OpenRequest{{chosen_.begin(), chosen_.end()}, split_arguments(arguments_)};
}

}  // namespace wg::app

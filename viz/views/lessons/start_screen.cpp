#include "viz/views/lessons/start_screen.h"

#include <imgui.h>

#include "viz/widgets/controls.h"
#include "viz/widgets/keyboard.h"

namespace wg::viz {
namespace {

constexpr float kHeadingHeight = 64;
constexpr std::size_t kLessonColumns = 7;
constexpr std::size_t kFileColumns = 9;
constexpr float kFileShelfHeight = 180;
constexpr float kPictureHeight = 900;
constexpr std::size_t kCodeRows = 18;
constexpr float kCodeColumns = 80;

/// Returns whether it was clicked.
bool draw_card(Canvas& canvas, Rect area, const StartCard& card, bool is_selected) {
  const Theme& theme = canvas.theme();
  const Pointer pointer = canvas.pointer(area);
  canvas.fill(area, pointer.hovered ? theme.highlight : theme.panel, size::kPanelRadius);
  if (is_selected) canvas.outline(area, theme.accent, size::kPanelRadius, size::kLine);
  area = area.inset(size::kGap);
  if (card.shelf < StartCard::Shelf::Examples) {
    Rect title = area.cut_bottom(2 * size::kTextRow);
    const Canvas::Clip clip(canvas, title);
    canvas.paragraph(title, card.title, font::kSmall, theme.text);
  } else {
    canvas.text(area.cut_bottom(size::kTextRow).inset(-size::kTight, 0), card.title, font::kSmall, theme.text);
  }
  area.cut_bottom(size::kTight);
  canvas.fill(area, theme.background, size::kRadius);
  if (card.picture) {
    canvas.set_interactive(false);
    const Canvas::Clip clip(canvas, area);
    const Canvas::Zoom zoom(canvas, area.inset(size::kTight), area.h / kPictureHeight);
    card.picture(canvas, zoom.area());
  }
  if (card.is_done)
    canvas.text(area.inset(size::kGap).cut_top(size::kTextRow), "Passed", font::kSmallBold, theme.good, Align::Right);
  if (pointer.hovered && card.shelf == StartCard::Shelf::Recent) canvas.set_tooltip(card.file.string());
  return pointer.clicked;
}

void follow_keys(std::size_t count, std::size_t& selected) {
  const auto either = [](ImGuiKey a, ImGuiKey b) { return ImGui::IsKeyPressed(a) || ImGui::IsKeyPressed(b); };
  if (either(ImGuiKey_RightArrow, ImGuiKey_PageDown)) ++selected;
  if (either(ImGuiKey_LeftArrow, ImGuiKey_PageUp) && selected > 0) --selected;
  if (ImGui::IsKeyPressed(ImGuiKey_DownArrow)) selected += kLessonColumns;
  if (ImGui::IsKeyPressed(ImGuiKey_UpArrow) && selected >= kLessonColumns) selected -= kLessonColumns;
  selected = std::min(selected, count - 1);
}

}  // namespace

StartChoice draw_start_screen(Canvas& canvas, const std::vector<StartCard>& cards, std::size_t& selected,
                              bool interactive) {
  const Theme& theme = canvas.theme();
  StartChoice choice;
  if (interactive && !cards.empty()) {
    follow_keys(cards.size(), selected);
    if (ImGui::IsKeyPressed(ImGuiKey_Enter, false)) choice.file = cards[selected].file;
  }
  canvas.set_interactive(interactive);
  Rect area = canvas.bounds();
  Rect bar = panel(canvas, area.cut_top(kHeadingHeight)).inset(size::kGap, 0);
  choice.closes = button_at_right(canvas, bar, "Close", Look::Normal, "Escape") ||
                  (interactive && ImGui::IsKeyPressed(ImGuiKey_Escape, false));
  choice.asks_for_file = button_at_right(canvas, bar, "Open…", Look::Normal, "A program, recording or lesson (O)") ||
                         (interactive && pressed_once(ImGuiKey_O));
  const auto first_on = [&](StartCard::Shelf kind) { return std::ranges::find(cards, kind, &StartCard::shelf); };
  if (first_on(StartCard::Shelf::Exercises) != cards.end()) {
    constexpr std::array kTabs{"Lessons", "Exercises"};
    const std::size_t tab = cards[selected].shelf == StartCard::Shelf::Exercises ? 1 : 0;
    if (choices(canvas, bar.cut_right(choices_width(canvas, kTabs, font::kBody)), kTabs, tab, font::kBody) != tab)
      selected = tab == 0 ? first_on(StartCard::Shelf::Exercises) - cards.begin() : 0;
  }
  bar.cut_left(canvas.text(bar, "Warpglass", font::kLarge, theme.text) + size::kTextRow);
  canvas.text(bar, "See what a CUDA kernel really does", font::kBody, theme.muted);

  area = area.inset(size::kGap + size::kPad, size::kGap);
  const auto shelf = [&](Rect room, StartCard::Shelf kind, std::size_t columns, const char* title, const char* note) {
    const auto count = static_cast<std::size_t>(std::ranges::count(cards, kind, &StartCard::shelf));
    heading(canvas, room, title, count > 0 ? note : "none yet");
    room = room.inset(0, size::kTight);
    const std::size_t rows =
        std::max<std::size_t>(divide_up(count, columns), kind == StartCard::Shelf::Exercises ? 3 : 1);
    for (std::size_t index = 0, place = 0; index < cards.size(); ++index) {
      if (cards[index].shelf != kind) continue;
      const std::size_t row = place / columns;
      const Rect cell = room.row(row, rows, size::kGap).column(place++ % columns, columns, size::kGap);
      if (draw_card(canvas, cell, cards[index], index == selected)) choice.file = cards[index].file;
      canvas.set_interactive(interactive);
    }
  };
  if (first_on(StartCard::Shelf::Page) != cards.end()) {
    shelf(area.row(0, 2), StartCard::Shelf::Page, kLessonColumns / 2, "On this page",
          "drop a recording or a lesson here to open it");
    return choice;
  }
  if (!cards.empty() && cards[selected].shelf == StartCard::Shelf::Exercises) {
    shelf(area, StartCard::Shelf::Exercises, kLessonColumns, "Exercises",
          "you write the kernel, and it is marked as you run it");
    return choice;
  }
  shelf(area.cut_bottom(kFileShelfHeight), StartCard::Shelf::Recent, kFileColumns, "Recent", "");
  shelf(area.cut_bottom(kFileShelfHeight), StartCard::Shelf::Examples, kFileColumns, "Examples",
        "built and run on this computer");
  shelf(area, StartCard::Shelf::Lessons, kLessonColumns, "Lessons",
        "recorded, so they need no GPU. New here? Begin with the first");
  return choice;
}

StartCard::Picture code_picture(std::string_view source) {
  const std::size_t kernel = source.find("__global__");
  std::vector<CodeLine> lines = highlight(source.substr(kernel == std::string_view::npos ? 0 : kernel));
  lines.resize(std::min(lines.size(), kCodeRows));
  return [lines = std::move(lines)](Canvas& canvas, Rect area) {
    for (std::size_t row = 0; row < lines.size(); ++row) {
      const CodeLine& line = lines[row];
      const Rect strip = area.row(row, kCodeRows, area.h / kCodeRows / 2);
      for (std::size_t column = 0; column < std::min<std::size_t>(line.text.size(), kCodeColumns); ++column) {
        if (line.text[column] == ' ') continue;
        const Syntax syntax = line.syntax[column];
        canvas.fill(strip.column(column, kCodeColumns),
                    syntax == Syntax::Plain ? canvas.theme().faint : canvas.theme().of(syntax));
      }
    }
  };
}

}  // namespace wg::viz

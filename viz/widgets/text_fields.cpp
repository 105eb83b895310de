#include "viz/widgets/text_fields.h"

#include <imgui.h>
#include <imgui_internal.h>
#include <imgui_stdlib.h>

#include <bit>
#include <utility>

#include "viz/model/panels/text_edits.h"
#include "viz/widgets/keyboard.h"

namespace wg::viz {
namespace {

constexpr Font kEditorFont = font::kLargeCode;

/// ImGui gives a tab the width of four spaces, wherever it stands.
std::string with_plain_tabs(std::string_view text) {
  std::string plain;
  for (const char c : text) plain.append(c == '\t' ? IM_TABSIZE : 1, c == '\t' ? ' ' : c);
  return plain;
}

void apply_edit(ImGuiInputTextCallbackData& field, const TextEdit& edit) {
  field.DeleteChars(static_cast<int>(edit.begin), static_cast<int>(edit.end - edit.begin));
  if (!edit.text.empty()) field.InsertChars(static_cast<int>(edit.begin), edit.text.c_str());
}

void indent_selection(ImGuiInputTextCallbackData& field) {
  const bool has_selection = field.HasSelection();
  const int caret = field.CursorPos;
  const int begin = has_selection ? std::min(field.SelectionStart, field.SelectionEnd) : caret;
  const int end = has_selection ? std::max(field.SelectionStart, field.SelectionEnd) : caret;
  const TextEdit edit = indented(field.Buf, begin, end, ImGui::GetIO().KeyShift);
  apply_edit(field, edit);
  const auto first = static_cast<int>(edit.begin);
  const auto last = static_cast<int>(edit.begin + edit.text.size());
  field.CursorPos = has_selection ? last : std::max(first, caret + last - static_cast<int>(edit.end));
  field.SelectionStart = has_selection ? first : field.CursorPos;
  field.SelectionEnd = field.CursorPos;
}

struct Typing {
  std::optional<std::uint32_t>& wanted_line;
  /// Known beforehand, since ImGui's field takes the characters away.
  bool has_brace = false;
};

/// Indents, and moves the caret to a line that is wanted.
int follow_typing(ImGuiInputTextCallbackData* field) {
  const Typing& typing = *static_cast<Typing*>(field->UserData);
  const bool is_tab = ImGui::IsKeyPressed(ImGuiKey_Tab);
  if (field->EventFlag == ImGuiInputTextFlags_CallbackCharFilter) return is_tab && field->EventChar == '\t' ? 1 : 0;
  if (is_tab) indent_selection(*field);
  if (field->EventFlag == ImGuiInputTextFlags_CallbackEdit && field->CursorPos > 0) {
    const char last = field->Buf[field->CursorPos - 1];
    const bool is_typed = last == '\n'
                              ? ImGui::IsKeyPressed(ImGuiKey_Enter) || ImGui::IsKeyPressed(ImGuiKey_KeypadEnter)
                              : typing.has_brace;
    if (const auto edit = is_typed ? indentation_after_typing(field->Buf, field->CursorPos) : std::nullopt)
      apply_edit(*field, *edit);
  }
  std::optional<std::uint32_t>& wanted = typing.wanted_line;
  if (!wanted) return 0;
  int at = 0;
  for (std::uint32_t line = 1; at < field->BufTextLen && line < *wanted; ++at) line += field->Buf[at] == '\n' ? 1 : 0;
  field->CursorPos = field->SelectionStart = field->SelectionEnd = at;
  wanted.reset();
  return 0;
}

void draw_code(Canvas& canvas, Rect& row, const CodeLine& line) {
  for (std::size_t begin = 0, end = 0; begin < line.text.size(); begin = end) {
    while (end < line.text.size() && line.syntax[end] == line.syntax[begin]) ++end;
    const std::string_view run = std::string_view(line.text).substr(begin, end - begin);
    const float width = canvas.text_width(run, kEditorFont);
    if (row.w > 0)
      canvas.text({row.x, row.y, width + size::kPad, row.h}, run, kEditorFont, canvas.theme().of(line.syntax[begin]));
    row.cut_left(width);
  }
}

/// `type` is ImGui's field, which is given its place in the window. Its first line is as high as `first_line`.
template <typename Type>
bool typing_box(Canvas& canvas, Rect rect, float first_line, Type type) {
  canvas.fill(rect, canvas.theme().background, size::kRadius);
  const Rect at = canvas.to_window(rect);
  canvas.push_font(font::kCode);
  ImGui::PushStyleColor(ImGuiCol_FrameBg, 0U);
  ImGui::PushStyleColor(ImGuiCol_Text, std::bit_cast<ImU32>(canvas.theme().text));
  ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {size::kGap / canvas.window_unit(),
                                                   (first_line / canvas.window_unit() - ImGui::GetFontSize()) / 2});
  ImGui::SetCursorScreenPos({at.x, at.y});
  const bool entered = type(at);
  if (ImGui::IsItemActive()) canvas.outline(rect, canvas.theme().accent, size::kRadius, size::kHair);
  ImGui::PopStyleVar();
  ImGui::PopStyleColor(2);
  ImGui::PopFont();
  return entered;
}

}  // namespace

bool text_field(Canvas& canvas, const char* id, Rect rect, std::string& text) {
  return typing_box(canvas, rect, rect.h, [&](Rect at) {
    ImGui::SetNextItemWidth(at.w);
    return ImGui::InputText(id, &text, ImGuiInputTextFlags_EnterReturnsTrue);
  });
}

bool text_area(Canvas& canvas, const char* id, Rect rect, std::string& text) {
  ImGuiInputTextFlags flags = ImGuiInputTextFlags_EnterReturnsTrue | ImGuiInputTextFlags_CtrlEnterForNewLine;
#if IMGUI_VERSION_NUM >= 19230
  // The page's ImGui may be older. Lessons are made on the desktop.
  flags |= ImGuiInputTextFlags_WordWrap;
#endif
  return typing_box(canvas, rect, size::kControl,
                    [&](Rect at) { return ImGui::InputTextMultiline(id, &text, {at.w, at.h}, flags); });
}

std::optional<std::string> ValueFields::draw(Canvas& canvas, const std::string& id, Rect rect,
                                             const std::string& value) {
  if (open_id_ != id) {
    const Pointer pointer = canvas.pointer(rect);
    canvas.fill(rect, canvas.theme().background, size::kRadius);
    if (pointer.hovered) canvas.outline(rect, canvas.theme().faint, size::kRadius, size::kHair);
    canvas.text(rect.inset(size::kGap, 0), value, font::kCode, canvas.theme().text);
    // A field that is open must first be left, which this click does.
    if (!pointer.clicked || (!open_id_.empty() && ImGui::IsAnyItemActive())) return std::nullopt;
    open_id_ = id;
    typed_ = value;
    wants_focus_ = true;
    has_had_focus_ = false;
    return std::nullopt;
  }
  if (std::exchange(wants_focus_, false)) ImGui::SetKeyboardFocusHere();
  const bool entered = text_field(canvas, ("##" + id).c_str(), rect, typed_);
  has_had_focus_ = has_had_focus_ || ImGui::IsItemActive();
  if (!entered && (ImGui::IsItemActive() || !has_had_focus_)) return std::nullopt;
  open_id_.clear();
  return typed_ == value ? std::nullopt : std::optional(typed_);
}

/// ImGui edits, scrolls, and draws the caret and the selection. Its text is invisible, since it has only one colour.
bool CodeEditor::take_input(Canvas& canvas, const std::string& id, Rect area, std::string& text, bool is_new) {
  const Theme& theme = canvas.theme();
  const Rect at = canvas.to_window(area);
  const std::string label = "##" + id;
  const ImGuiID widget = ImGui::GetID(label.c_str());
  // While it has the keys, ImGui works on a copy of its own.
  if (ImGuiInputTextState* state = ImGui::GetInputTextState(widget); state != nullptr && is_new)
    state->ReloadUserBufAndKeepSelection();
  canvas.push_font(kEditorFont);
  const std::array<std::pair<ImGuiCol, Color>, 5> colors{{{ImGuiCol_FrameBg, theme.background.faded(0)},
                                                          {ImGuiCol_Text, theme.text.faded(0)},
                                                          {ImGuiCol_ScrollbarBg, theme.background.faded(0)},
                                                          {ImGuiCol_InputTextCursor, theme.selection},
                                                          {ImGuiCol_TextSelectedBg, theme.accent.faded(0.35F)}}};
  for (const auto& [role, color] : colors) ImGui::PushStyleColor(role, std::bit_cast<ImU32>(color));
  ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {0, 0});
  ImGui::SetCursorScreenPos({at.x, at.y});
  // It takes the keys back whenever nothing else has them. SetKeyboardFocusHere() skips a field that takes tabs.
  if (!ImGui::IsAnyItemActive() && !ImGui::IsAnyMouseDown()) {
    ImGui::ActivateItemByID(widget);
    GImGui->NavNextActivateFlags = ImGuiActivateFlags_PreferInput | ImGuiActivateFlags_TryToPreserveState;
  }
  Typing typing{wanted_line_, typed_any("}", true)};
  const bool changed =
      ImGui::InputTextMultiline(label.c_str(), &text, {at.w, at.h},
                                ImGuiInputTextFlags_AllowTabInput | ImGuiInputTextFlags_CallbackAlways |
                                    ImGuiInputTextFlags_CallbackEdit | ImGuiInputTextFlags_CallbackCharFilter,
                                follow_typing, &typing);
  const ImGuiInputTextState* state = ImGui::GetActiveID() == widget ? ImGui::GetInputTextState(widget) : nullptr;
  scroll_.x = state != nullptr ? state->Scroll.x * canvas.window_unit() : 0;
  if (const auto& children = ImGui::GetCurrentWindow()->DC.ChildWindows; !children.empty())
    scroll_.y = children.back()->Scroll.y * canvas.window_unit();
  ImGui::PopStyleVar();
  ImGui::PopStyleColor(colors.size());
  ImGui::PopFont();
  return changed;
}

std::optional<std::string> CodeEditor::draw(Canvas& canvas, const std::string& id, Rect area, const std::string& text,
                                            const std::map<std::uint32_t, Mark>& marks, bool interactive) {
  const Theme& theme = canvas.theme();
  canvas.fill(area, theme.background, size::kRadius);
  area = area.inset(0, size::kTight);
  const Rect whole = area;
  const Rect gutter = area.cut_left(canvas.text_width("0000", kEditorFont));
  area.cut_left(size::kGap);

  std::string edited = text;
  // With Escape, ImGui would undo all that was typed. It also takes a zero byte for the end of the text.
  const bool takes_input = interactive && !ImGui::IsKeyPressed(ImGuiKey_Escape) && text.find('\0') == std::string::npos;
  const bool is_new = text != shown_;
  const bool changed = takes_input && take_input(canvas, id, area, edited, is_new) && edited != text && !is_new;
  if (!changed) edited = text;
  if (edited != shown_ || lines_.empty()) {
    shown_ = edited;
    lines_ = highlight(with_plain_tabs(shown_));
  }

  const float pitch = std::round(kEditorFont.size / canvas.window_unit()) * canvas.window_unit();
  const Canvas::Clip clip(canvas, whole);
  for (auto index = static_cast<std::size_t>(scroll_.y / pitch); index < lines_.size(); ++index) {
    const float top = area.y + static_cast<float>(index) * pitch - scroll_.y;
    if (top >= area.bottom()) break;
    const auto mark = marks.find(static_cast<std::uint32_t>(index + 1));
    const bool is_marked = mark != marks.end();
    if (is_marked) canvas.fill({whole.x, top, whole.w, pitch}, theme.dim(mark->second.color));
    canvas.text({gutter.x, top, gutter.w, pitch}, std::to_string(index + 1), kEditorFont,
                is_marked ? mark->second.color : theme.faint, Align::Right);
    const Canvas::Clip code(canvas, area);
    Rect row{area.x - scroll_.x, top, area.w + scroll_.x, pitch};
    draw_code(canvas, row, lines_[index]);
    if (is_marked) canvas.text(row.inset(size::kPad, 0), mark->second.text, font::kSmall, mark->second.color);
  }
  return changed ? std::optional(std::move(edited)) : std::nullopt;
}

}  // namespace wg::viz

#include "viz/views/panels/edit_panel.h"

#include <fmt/format.h>
#include <imgui.h>

#include "viz/model/panels/text_edits.h"
#include "viz/widgets/keyboard.h"
#include "viz/widgets/question.h"

namespace wg::viz {
namespace {

constexpr std::array kTabNames{"Source", "Edit", "Constants", "Launch"};
constexpr std::array kRoleNames{"sets the block", "template argument", "sets the grid", "in this kernel", "elsewhere"};
constexpr float kValueWidth = 116;
constexpr float kMaxDetailHeight = 120;
constexpr std::size_t kMaxListedMessages = 3;

bool has_unsaved(const EditState& state) { return std::ranges::any_of(state.files, &EditedFile::is_unsaved); }

std::optional<std::size_t> edited_file_named(const EditState& state, const std::string& name) {
  const auto found = std::ranges::find(state.files, name, [](const EditedFile& file) { return file.source.name; });
  return found == state.files.end() ? std::nullopt : std::optional<std::size_t>(found - state.files.begin());
}

/// The compiler's messages, and the findings of the run on screen at the lines to which edits have moved them.
std::vector<Diagnostic> editor_messages(const Frame& frame, const EditState& state) {
  std::vector<Diagnostic> messages = state.diagnostics;
  for (const Finding& finding : frame.navigator.findings().all()) {
    if (finding.severity == Severity::Advice && !frame.is_drawer_open) continue;
    Diagnostic& message = messages.emplace_back(Diagnostic{.severity = finding.severity});
    message.message = finding.message;
    if (finding.file < 0 || finding.lines.empty()) continue;
    const SourceFile& run = frame.navigator.recording().files()[finding.file];
    const std::optional<std::size_t> file = edited_file_named(state, run.name);
    message.file_name = run.name;
    message.line =
        file ? moved_line(run.text, state.files[*file].source.text, finding.lines.front()) : finding.lines.front();
  }
  return messages;
}

/// Cuts a row for a name and its controls off the top of `column`, and writes a note under that.
Rect cut_field(Canvas& canvas, Rect& column, std::string_view note) {
  const Rect row = column.cut_top(size::kControl);
  if (!note.empty()) canvas.text(column.cut_top(font::kSmall.size), note, font::kSmall, canvas.theme().muted);
  column.cut_top(size::kGap);
  return row;
}

}  // namespace

void EditPanel::open_editor(const Frame& frame) {
  tab_ = Tab::Editor;
  for (const Diagnostic& diagnostic : state_->diagnostics) {
    const std::optional<std::size_t> file = edited_file_named(*state_, diagnostic.file_name);
    if (!file || diagnostic.severity != Severity::Error) continue;
    file_ = *file;
    return editor_.go_to(diagnostic.line);
  }
  if (frame.navigator.launch() == nullptr || frame.navigator.kernel().file < 0) return;
  const Kernel& kernel = frame.navigator.kernel();
  file_ = edited_file_named(*state_, frame.navigator.recording().files()[kernel.file].name).value_or(0);
  editor_.go_to(kernel.line);
}

void EditPanel::follow_keys(const Frame& frame) {
  if (state_->files.empty()) return;
  has_keys_ = is_editing() || ImGui::GetIO().WantTextInput;
  if (ImGui::IsKeyChordPressed(ImGuiMod_Ctrl | ImGuiKey_S)) edits_.emplace_back(edit::Save{});
  if (ImGui::IsKeyChordPressed(ImGuiMod_Ctrl | ImGuiKey_Enter)) edits_.emplace_back(edit::Run{});
  if (is_editing() && ImGui::IsKeyPressed(ImGuiKey_Escape)) tab_ = Tab::Costs;
  if (!has_keys_ && ImGui::GetIO().KeyMods == ImGuiMod_None && pressed_once(ImGuiKey_E)) open_editor(frame);
}

bool EditPanel::must_show() const {
  return has_exercise() || tab_ != Tab::Costs || state_->is_busy || state_->status.tone == Tone::Error ||
         std::ranges::any_of(state_->files, &EditedFile::has_conflict);
}

void EditPanel::draw_tabs(const Frame& frame, Rect row) {
  Canvas& canvas = frame.canvas;
  const auto names = std::span<const char* const>(kTabNames).first(state_->form ? 4 : 3);
  const auto shown = std::min(static_cast<std::size_t>(tab_), names.size() - 1);
  tab_ = static_cast<Tab>(
      choices(canvas, row.cut_left(choices_width(canvas, names, font::kBody)), names, shown, font::kBody));
  if (is_editing() && shown != static_cast<std::size_t>(Tab::Editor)) open_editor(frame);
  const bool is_unsaved = has_unsaved(*state_);
  const float room = row.w - (is_editing() ? button_width(canvas, "Run") + size::kGap : 0);
  if ((is_unsaved || is_editing()) &&
      button_at_right(canvas, row, room < button_width(canvas, "Save edits") ? "Save" : "Save edits",
                      is_unsaved ? Look::Normal : Look::Disabled,
                      "The edits are in a private copy. Write them to your files (Ctrl+S)")) {
    edits_.emplace_back(edit::Save{});
  }
  if (is_editing() && button_at_right(canvas, row, "Run", state_->is_current ? Look::Normal : Look::Primary,
                                      has_exercise() ? "Save, run and mark it (Ctrl+Enter)"
                                                     : "Build a private copy and return to this launch (Ctrl+Enter)")) {
    edits_.emplace_back(edit::Run{});
  }
}

void EditPanel::draw_status(const Frame& frame, Rect& area) {
  Canvas& canvas = frame.canvas;
  const auto conflict = std::ranges::find_if(state_->files, &EditedFile::has_conflict);
  const bool has_conflict = conflict != state_->files.end();
  if (state_->status.text.empty() && !has_conflict) return;
  const std::string title = has_conflict ? conflict->source.name + " changed on disk" : state_->status.text;
  std::string detail = has_conflict ? "It has unsaved edits here too. Which should stay?" : state_->detail;
  // The editor lists the compiler's messages itself.
  if (is_editing() && !has_conflict && state_->is_detail_diagnostic) detail.clear();
  const Color color = has_conflict ? frame.theme.warning : frame.theme.of(state_->status.tone);
  const float detail_height =
      detail.empty() ? 0 : canvas.paragraph_height(detail, font::kSmall, area.w - 2 * size::kPad);
  const Rect box = area.cut_top(size::kControl * (has_conflict ? 2 : 1) + std::min(detail_height, kMaxDetailHeight) +
                                (detail.empty() ? 0 : size::kGap) + (has_conflict ? size::kTight : 0));
  area.cut_top(size::kTight);
  canvas.fill(box, frame.theme.dim(color), size::kRadius);
  if (canvas.pointer(box).hovered && detail_height > kMaxDetailHeight) canvas.set_tooltip(detail);
  Rect inside = box.inset(size::kPad, 0);
  Rect row = inside.cut_top(size::kControl);
  if (has_conflict) {
    inside.cut_bottom(size::kGap);
    Rect buttons = inside.cut_bottom(size::kControl);
    const auto file = static_cast<std::size_t>(conflict - state_->files.begin());
    if (button_at_left(canvas, buttons, "Keep my edits") && !is_repeated_click()) edits_.emplace_back(edit::Keep{file});
    if (button_at_left(canvas, buttons, "Load the file") && !is_repeated_click())
      edits_.emplace_back(edit::Revert{file});
  } else if (state_->is_busy && button_at_right(canvas, row, "Stop", Look::Quiet)) {
    edits_.emplace_back(edit::Stop{});
  }
  canvas.text(row, title, font::kSmallBold, color);
  inside.h = std::min(detail_height, kMaxDetailHeight);
  const Canvas::Clip clip(canvas, inside);
  canvas.paragraph(inside, detail, font::kSmall, frame.theme.text);
}

void EditPanel::draw_messages(const Frame& frame, Rect& area, std::vector<Diagnostic> listed) {
  Canvas& canvas = frame.canvas;
  std::ranges::stable_sort(listed, std::greater(), &Diagnostic::severity);
  listed.resize(std::min(listed.size(), kMaxListedMessages));
  std::ranges::reverse(listed);
  for (const Diagnostic& message : listed) {
    const std::string place = message.line == 0 ? "" : fmt::format("{}:{}: ", message.file_name, message.line);
    const std::string text = place + message.message;
    Rect row = area.cut_bottom(std::min(canvas.paragraph_height(text, font::kSmall, area.w), kMaxDetailHeight / 2));
    area.cut_bottom(size::kTight);
    if (const auto file = edited_file_named(*state_, message.file_name); file && canvas.pointer(row).clicked) {
      file_ = *file;
      editor_.go_to(message.line);
    }
    const Canvas::Clip clip(canvas, row);
    canvas.paragraph(row, text, font::kSmall, frame.theme.of(message.severity));
  }
}

void EditPanel::draw_editor(const Frame& frame, Rect area, bool interactive) {
  Canvas& canvas = frame.canvas;
  const std::size_t count = state_->files.size();
  Rect row = area.cut_top(size::kHeading);
  area.cut_top(size::kTight);
  if (count > 1 && button_at_right(canvas, row, "›", Look::Quiet, "Next file")) ++file_;
  if (count > 1 && button_at_right(canvas, row, "‹", Look::Quiet, "Previous file")) file_ += count - 1;
  file_ %= count;
  const EditedFile& file = state_->files[file_];
  if (file.is_unsaved && button_at_right(canvas, row, "Revert", Look::Quiet, "Drop the edits of this file") &&
      !is_repeated_click())
    edits_.emplace_back(edit::Revert{file_});
  heading(canvas, row, file.source.name, file.is_unsaved ? "edited, not saved" : "Ctrl+Enter runs, Escape closes");
  const std::vector<Diagnostic> messages = editor_messages(frame, *state_);
  draw_messages(frame, area, messages);

  std::map<std::uint32_t, CodeEditor::Mark> marks;
  for (const Diagnostic& diagnostic : messages) {
    if (diagnostic.file_name != file.source.name) continue;
    const CodeEditor::Mark mark{diagnostic.message, frame.theme.of(diagnostic.severity)};
    if (diagnostic.severity == Severity::Error || !marks.contains(diagnostic.line)) marks[diagnostic.line] = mark;
  }
  if (auto text = editor_.draw(canvas, file.source.name, area, file.source.text, marks, interactive))
    edits_.emplace_back(edit::Type{file_, std::move(*text)});
}

void EditPanel::draw_constant(const Frame& frame, Rect& column, const Constant& constant) {
  Canvas& canvas = frame.canvas;
  Rect controls = cut_field(
      canvas, column, fmt::format("{}, line {}", kRoleNames[static_cast<std::size_t>(constant.role)], constant.line));
  const bool can_sweep = state_->is_current && !state_->is_busy && frame.navigator.launch() != nullptr;
  if (button_at_right(canvas, controls, "Sweep", can_sweep ? Look::Normal : Look::Disabled,
                      "Build and run the program with each of several values, and plot them")) {
    edits_.emplace_back(edit::Sweep{
        constant,
        values_to_try(constant, frame.navigator.recording().launches()[frame.selection().launch - 1].begin.block)});
    frame.ask(action::Show{View::Sizing});
  }
  // Sizes go in powers of two, and small numbers such as a padding one by one.
  const std::int64_t value = constant.value;
  if (button(canvas, controls.cut_right(size::kControl), "+", Look::Quiet, value < 4 ? "One more" : "Double it"))
    edits_.emplace_back(
        edit::SetConstant{constant, std::to_string(value < 4 ? value + 1 : std::min(value, INT64_MAX / 2) * 2)});
  const std::string id = fmt::format("{} {} {}", constant.name, constant.file, constant.offset);
  if (auto typed = fields_.draw(canvas, id, controls.cut_right(kValueWidth), std::to_string(value)))
    edits_.emplace_back(edit::SetConstant{constant, std::move(*typed)});
  if (button(canvas, controls.cut_right(size::kControl), "−", value > 0 ? Look::Quiet : Look::Disabled,
             value <= 4 ? "One less" : "Halve it"))
    edits_.emplace_back(edit::SetConstant{constant, std::to_string(value <= 4 ? value - 1 : value / 2)});
  if (canvas.pointer(controls).hovered)
    canvas.set_tooltip(
        fmt::format("{}, at {}:{}", constant.name, state_->files[constant.file].source.name, constant.line));
  fitted_text(canvas, controls, constant.name, font::kCode, frame.theme.text);
}

void EditPanel::draw_constants(const Frame& frame, Rect& column) {
  for (const Constant& constant : state_->constants) draw_constant(frame, column, constant);
  if (state_->constants.empty()) {
    frame.canvas.paragraph(column, "No macro, constant or launch size in these files is written as a plain number.",
                           font::kSmall, frame.theme.muted);
  }
}

void EditPanel::draw_form(const Frame& frame, Rect& column) {
  Canvas& canvas = frame.canvas;
  const LaunchForm& form = *state_->form;
  Rect top = column.cut_top(size::kControl);
  const std::size_t count = form.kernels.size();
  const auto index = static_cast<std::size_t>(std::ranges::find(form.kernels, form.kernel) - form.kernels.begin());
  if (count > 1 && button_at_right(canvas, top, "›", Look::Quiet, "Next kernel"))
    edits_.emplace_back(edit::ChooseKernel{form.kernels[(index + 1) % count]});
  if (count > 1 && button_at_right(canvas, top, "‹", Look::Quiet, "Previous kernel"))
    edits_.emplace_back(edit::ChooseKernel{form.kernels[(index + count - 1) % count]});
  heading(canvas, top, form.kernel, count > 1 ? fmt::format("kernel {} of {}", index + 1, count) : "");
  for (const FormField& field : form.fields) {
    Rect controls =
        cut_field(canvas, column, field.kind == FormField::Kind::Template ? "template " + field.note : field.note);
    const Rect last = controls.cut_right(button_width(canvas, kFillNames.back()));
    controls.cut_right(size::kGap);
    const auto fill = static_cast<std::size_t>(field.fill);
    if (field.kind == FormField::Kind::Buffer &&
        button(canvas, last, kFillNames[fill], Look::Normal,
               "What the array starts with: zeros, ones, each element's index, or random whole numbers below 100")) {
      edits_.emplace_back(edit::SetFill{field.name, static_cast<Fill>((fill + 1) % kFillNames.size())});
    }
    if (auto typed = fields_.draw(canvas, field.name, controls.cut_right(kValueWidth + size::kControl), field.value))
      edits_.emplace_back(edit::SetField{field.name, std::move(*typed)});
    fitted_text(canvas, controls, field.name, font::kCode, frame.theme.text);
  }
}

void EditPanel::draw(const Frame& frame, Rect& area, bool interactive) {
  if (exercise_ != nullptr) exercise_->draw(frame, area, state_->is_current);
  if (state_->files.empty()) return;
  if (std::exchange(wants_editor_, false)) {
    tab_ = Tab::Editor;
    const std::string& text = state_->files.front().source.text;
    editor_.go_to(1 + std::ranges::count(text.substr(0, text.find("__global__")), '\n'));
  }
  has_keys_ = is_editing() || ImGui::GetIO().WantTextInput;
  if (interactive) follow_keys(frame);
  draw_tabs(frame, area.cut_top(size::kControl));
  area.cut_top(size::kTight);
  draw_status(frame, area);
  if (tab_ == Tab::Costs) return;
  const Rect inside = panel(frame.canvas, area.cut_top(area.h));
  if (is_editing()) return draw_editor(frame, inside, interactive);
  scroll_.column(frame.canvas, inside, [&](Rect& column) {
    tab_ == Tab::Constants ? draw_constants(frame, column) : draw_form(frame, column);
  });
}

}  // namespace wg::viz

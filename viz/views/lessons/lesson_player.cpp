#include "viz/views/lessons/lesson_player.h"

#include <fmt/format.h>
#include <imgui.h>

#include "core/explain/kernel_name.h"
#include "viz/model/lessons/lesson_place.h"
#include "viz/model/panels/launch_brackets.h"
#include "viz/views/lessons/lesson_caption.h"
#include "viz/views/lessons/lesson_chart.h"
#include "viz/views/lessons/lesson_look.h"
#include "viz/views/panels/shortcuts.h"
#include "viz/widgets/keyboard.h"
#include "viz/widgets/question.h"

namespace wg::viz {
namespace {

constexpr float kLessonBarHeight = 60;
constexpr float kColumnWidth = 640;
constexpr float kTextSize = 38;
constexpr float kLargeTextSize = 52;
constexpr float kLeastTextSize = font::kSmall.size;
/// Of the answer's size, for the question that stays above it.
constexpr float kAskedShare = 0.72F;
constexpr float kLeastSourceHeight = 300;
constexpr float kLeastMemoryHeight = 720;
/// The column then holds lines of 40 letters.
constexpr float kSourceZoom = 1.1F;
constexpr float kCodeZoom = 1.9F;
constexpr Font kLaunchFont{Face::Mono, 40};
constexpr Font kStatusFont{Face::Regular, 24};

bool pressed(std::initializer_list<ImGuiKey> keys) { return std::ranges::any_of(keys, pressed_once); }

std::string launch_text(const Navigator& navigator) {
  return short_kernel_name(navigator.kernel().name) + launch_brackets(navigator.launch()->begin, "dim3");
}

}  // namespace

LessonPlayer::LessonPlayer(LessonBundle bundle, std::vector<Device> profiles)
    : bundle_(std::move(bundle)), profiles_(std::move(profiles)) {
  show(0, true);
}

void LessonPlayer::open(const Recording& recording) {
  viewer_ = std::make_unique<Viewer>(recording, false);
  viewer_->set_profiles(profiles_);
  viewer_->set_has_lesson(true);
  set_presenting(presenting_);
  viewer_->navigator().set_loops(true);
  page_ = open_page(viewer_->navigator(), step());
  take_look(*viewer_, step().place);
  if (step().plays && !presenting_.is_calm && !is_asking_) viewer_->navigator().apply(action::TogglePlay{});
}

void LessonPlayer::show(std::size_t index, bool asks) {
  index_ = index;
  is_asking_ = asks && !step().question.empty();
  caveat_.clear();
  form_ = {};
  verdict_ = {};
  shows_live_ = has_live();
  if (shows_live_) {
    try {
      open(*live_.at(step().run));
      if (!page_.failed_checks.empty())
        caveat_ = fmt::format("The text takes {} for true, and on this run it is not.", page_.failed_checks.front());
      return;
    } catch (const LessonError& error) {
      caveat_ = fmt::format("This step shows the recording. Live, {}.", error.what());
      shows_live_ = false;
    }
  }
  open(*bundle_.recordings.at(step().run));
}

void LessonPlayer::set_live(const std::string& run, std::shared_ptr<const Recording> recording) {
  viewer_.reset();
  live_.erase(run);
  if (recording) live_.emplace(run, std::move(recording));
  show(index_, is_asking_);
}

void LessonPlayer::set_rerun_state(std::string label, Headline status) {
  rerun_label_ = std::move(label);
  status_ = std::move(status);
}

void LessonPlayer::set_presenting(Presenting presenting) {
  presenting_ = presenting;
  viewer_->set_large(presenting.is_large);
  viewer_->set_alone(presenting.is_alone);
  viewer_->navigator().set_calm(presenting.is_calm);
}

void LessonPlayer::move(int direction) {
  if (direction > 0 && is_asking_) {
    show(index_, false);
  } else if (direction > 0 && index_ + 1 < bundle_.lesson.steps.size()) {
    show(index_ + 1, true);
  } else if (direction < 0 && !is_asking_ && !step().question.empty()) {
    show(index_, true);
  } else if (direction < 0 && index_ > 0) {
    show(index_ - 1, false);
  }
}

LessonRequest LessonPlayer::draw_bar(Canvas& canvas, Rect area) {
  canvas.fill(area, canvas.theme().panel);
  Rect row = area.centered(area.w - 2 * (size::kGap + size::kPad), size::kControl);
  LessonRequest request = LessonRequest::None;
  if (button_at_right(canvas, row, "?", Look::Quiet, "List the keys (F1)")) request = LessonRequest::Keys;
  if (button_at_right(canvas, row, "Lessons", Look::Quiet, "All lessons (F10)")) request = LessonRequest::StartScreen;
  if (!rerun_label_.empty() &&
      button_at_right(canvas, row, rerun_label_, Look::Normal, "Fill the lesson in from a new run (R)") &&
      !is_repeated_click())
    request = LessonRequest::Rerun;
  if (button_at_right(canvas, row, "Explore", Look::Normal, "Open this moment with every panel, and come back (L)"))
    request = LessonRequest::Explore;
  row.cut_left(canvas.text(row.span(0, 0.65F), bundle_.lesson.title, font::kLarge, canvas.theme().text) + size::kPad);
  draw_badge(canvas, row, viewer_->navigator().recording(), shows_live_);
  return request;
}

void LessonPlayer::draw_caption(Canvas& canvas, Rect& column, float spare, bool interactive) {
  const bool takes_all = spare == 0;
  const Theme& theme = canvas.theme();
  const float width = column.w - 2 * size::kPad;
  const Headline note = !status_.text.empty() ? status_ : Headline{is_asking_ ? "" : caveat_, Tone::Waste};
  const float note_height = std::min(column.h / 3, canvas.paragraph_height(note.text, kStatusFont, width));
  const auto question_size = [&](float size) {
    return is_asking_ ? size : std::max(kLeastTextSize, size * kAskedShare);
  };
  const auto height_at = [&](float size) {
    const float question = rich_text_height(canvas, page_.question, question_size(size), width);
    const float text = is_asking_
                           ? AnswerForm::height(canvas, page_, size, width)
                           : rich_text_height(canvas, page_.text, size, width) +
                                 canvas.paragraph_height(verdict_.text, {Face::Bold, question_size(size)}, width);
    return size::kControl + question + (question > 0 ? size::kGap : 0) + text + note_height + 3 * size::kGap;
  };
  float size = takes_all ? kLargeTextSize : kTextSize;
  while (size > kLeastTextSize && height_at(size) > column.h - spare) size -= 2;

  Rect area = panel(canvas, column.cut_top(takes_all ? column.h : std::min(column.h, height_at(size))));
  const Canvas::Clip clip(canvas, area);
  Rect label = area.cut_top(size::kControl);
  if (viewer_->navigator().recording().device()->simulated)
    canvas.text(label, "Simulated", font::kTitle, theme.warning, Align::Right);
  canvas.text(label, fmt::format("{} of {}{}", index_ + 1, bundle_.lesson.steps.size(), is_asking_ ? " · Predict" : ""),
              font::kTitle, is_asking_ ? theme.accent : theme.muted);
  Rect foot = area.cut_bottom(note_height);
  canvas.paragraph(foot, note.text, kStatusFont, theme.of(note.tone));
  draw_rich_text(canvas, area, page_.question, question_size(size), is_asking_ ? theme.text : theme.muted);
  if (is_asking_) {
    if (std::optional<Headline> verdict = form_.draw(canvas, area, page_, size, interactive)) {
      show(index_, false);
      verdict_ = std::move(*verdict);
    }
    return;
  }
  canvas.paragraph(area, verdict_.text, {Face::Bold, question_size(size)}, theme.of(verdict_.tone));
  if (!page_.question.empty()) area.cut_top(size::kGap);
  draw_rich_text(canvas, area, page_.text, size, theme.text);
}

int LessonPlayer::draw_buttons(Canvas& canvas, Rect row) {
  const std::size_t count = bundle_.lesson.steps.size();
  const bool is_first = index_ == 0 && (is_asking_ || step().question.empty());
  const bool is_last = index_ + 1 == count && !is_asking_;
  int direction = 0;
  if (button_at_left(canvas, row, "‹ Back", is_first ? Look::Disabled : Look::Normal, "Page Up, or Left"))
    direction = -1;
  const char* onward = is_asking_ ? "Answer ›" : is_last ? "The end" : "Next ›";
  if (button(canvas, row.cut_right(button_width(canvas, "Answer ›")), onward, is_last ? Look::Disabled : Look::Primary,
             "Page Down, or Right"))
    direction = 1;
  row = row.inset(size::kGap, 0);
  for (std::size_t index = 0; index < count; ++index) {
    const Rect part = row.column(index, count, count < kWarpSize ? size::kTight : 0);
    canvas.fill(part.centered(part.w, size::kMeter), index <= index_ ? canvas.theme().accent : canvas.theme().raised,
                size::kCellRadius);
    if (canvas.pointer(part).clicked) show(index, true);
  }
  return direction;
}

void LessonPlayer::draw_code(Canvas& canvas, Rect area) {
  canvas.text(area.cut_top(2 * kLaunchFont.size).inset(size::kPad, 0), launch_text(viewer_->navigator()), kLaunchFont,
              canvas.theme().text);
  const Canvas::Zoom zoom(canvas, area, kCodeZoom);
  viewer_->draw_source(canvas, zoom.area(), !is_asking_);
}

void LessonPlayer::draw_picture(Canvas& canvas, Rect area) {
  if (is_asking_ || (step().place.view == kSourceView && !step().chart)) {
    draw_code(canvas, area);
  } else if (step().chart) {
    draw_chart(canvas, area, *step().chart, page_);
  } else {
    viewer_->draw_picture(canvas, area);
  }
}

LessonRequest LessonPlayer::follow_keys() {
  const int direction = pressed({ImGuiKey_PageDown, ImGuiKey_RightArrow, ImGuiKey_DownArrow, ImGuiKey_Enter}) ? 1
                        : pressed({ImGuiKey_PageUp, ImGuiKey_LeftArrow, ImGuiKey_UpArrow})                    ? -1
                                                                                                              : 0;
  // A clicker sends the key that has the period in English, and the colon in French.
  if (pressed({ImGuiKey_B}) || typed_any(".:")) is_blank_ = !is_blank_;
  if (is_blank_) {
    is_blank_ = direction == 0 && !pressed({ImGuiKey_Escape, ImGuiKey_Space});
    return LessonRequest::None;
  }
  move(direction);
  if (pressed({ImGuiKey_Home})) show(0, true);
  if (pressed({ImGuiKey_Space}) && !is_asking_) viewer_->navigator().apply(action::TogglePlay{});
  if (pressed({ImGuiKey_L})) return LessonRequest::Explore;
  if (pressed({ImGuiKey_R})) return LessonRequest::Rerun;
  return asks_for_keys() ? LessonRequest::Keys : LessonRequest::None;
}

LessonRequest LessonPlayer::draw(Canvas& canvas, bool interactive) {
  canvas.set_interactive(interactive);
  const LessonRequest typed = interactive && !ImGui::GetIO().WantTextInput ? follow_keys() : LessonRequest::None;
  Rect area = canvas.bounds();
  if (is_blank_) {
    canvas.fill(area, Theme::light().selection);
    is_blank_ = !canvas.pointer(area).clicked;
    return typed;
  }
  if (presenting_.is_alone) {
    area = area.inset(size::kGap);
    Rect foot = area.cut_bottom(size::kTextRow);
    draw_badge(canvas, foot, viewer_->navigator().recording(), shows_live_);
    draw_picture(canvas, area);
    return typed;
  }
  const LessonRequest clicked = draw_bar(canvas, area.cut_top(kLessonBarHeight));
  area = area.inset(size::kGap);
  move(draw_buttons(canvas, Rect{area}.cut_left(kColumnWidth).cut_bottom(size::kControl)));
  const bool shows_view = !is_asking_ && !step().chart && step().place.view != kSourceView;
  if (shows_view && viewer_->layout().spans_lesson) {
    area.cut_bottom(size::kControl + size::kGap);
    draw_caption(canvas, area, kLeastMemoryHeight, interactive);
  } else {
    Rect column = area.cut_left(kColumnWidth);
    area.cut_left(size::kGap);
    column.cut_bottom(size::kControl + size::kGap);
    draw_caption(canvas, column, shows_view && !presenting_.is_large ? kLeastSourceHeight : 0, interactive);
    column.cut_top(size::kGap);
    const Canvas::Zoom zoom(canvas, column, kSourceZoom);
    if (column.h > kLeastSourceHeight / 2) viewer_->draw_source(canvas, zoom.area(), !is_asking_);
  }
  draw_picture(canvas, area);
  return typed != LessonRequest::None ? typed : clicked;
}

}  // namespace wg::viz

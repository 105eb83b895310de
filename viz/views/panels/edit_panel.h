// The tabs above the source: the editor, the constants and the launch form. It outlives the runs that it starts.
#pragma once

#include <utility>

#include "viz/model/panels/edits.h"
#include "viz/views/frame.h"
#include "viz/views/panels/exercise_panel.h"
#include "viz/widgets/text_fields.h"

namespace wg::viz {

class EditPanel {
 public:
  /// The state must outlive the panel.
  explicit EditPanel(const EditState& state) : state_(&state) {}

  /// It goes under the source, and the editor opens as soon as it can. It must outlive this.
  void set_exercise(ExercisePanel& exercise) {
    exercise_ = &exercise;
    wants_editor_ = true;
  }
  [[nodiscard]] bool has_exercise() const { return exercise_ != nullptr; }

  /// Cuts what it uses off `area`. What is left, if anything, is for the source.
  void draw(const Frame& frame, Rect& area, bool interactive);

  [[nodiscard]] const EditState& state() const { return *state_; }
  /// Whether the editor is open, which needs a wider column.
  [[nodiscard]] bool is_editing() const { return tab_ == Tab::Editor; }
  /// Whether it is in use, or has progress, a failure or a conflict to tell of.
  [[nodiscard]] bool must_show() const;
  /// draw() does this too.
  void follow_keys(const Frame& frame);
  /// Whether the keys are text, and no shortcuts.
  [[nodiscard]] bool has_keys() const { return has_keys_; }
  /// Those since the last call.
  [[nodiscard]] std::vector<Edit> take_edits() { return std::exchange(edits_, {}); }

 private:
  enum class Tab { Costs, Editor, Constants, Form };

  void open_editor(const Frame& frame);
  void draw_tabs(const Frame& frame, Rect row);
  void draw_status(const Frame& frame, Rect& area);
  void draw_editor(const Frame& frame, Rect area, bool interactive);
  void draw_messages(const Frame& frame, Rect& area, std::vector<Diagnostic> listed);
  void draw_constant(const Frame& frame, Rect& column, const Constant& constant);
  void draw_constants(const Frame& frame, Rect& column);
  void draw_form(const Frame& frame, Rect& column);

  const EditState* state_;
  ExercisePanel* exercise_ = nullptr;
  bool wants_editor_ = false;
  std::vector<Edit> edits_;
  Tab tab_ = Tab::Costs;
  std::size_t file_ = 0;
  bool has_keys_ = false;
  CodeEditor editor_;
  ValueFields fields_;
  Scroll scroll_;
};

}  // namespace wg::viz

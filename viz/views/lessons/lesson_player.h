// The whole window for one lesson: a step's words beside its picture, and the way from step to step.
#pragma once

#include <map>
#include <memory>

#include "viz/model/lessons/lesson_page.h"
#include "viz/views/lessons/answer_form.h"
#include "viz/views/viewer.h"

namespace wg::viz {

enum class LessonRequest { None, Explore, Rerun, StartScreen, Keys };

struct Presenting {
  bool is_large = false;
  bool is_calm = false;
  /// The picture without the words.
  bool is_alone = false;
};

class LessonPlayer {
 public:
  /// The bundle must have passed check_lesson(). `profiles` are for the occupancy calculator.
  LessonPlayer(LessonBundle bundle, std::vector<Device> profiles);

  [[nodiscard]] const LessonBundle& bundle() const { return bundle_; }
  [[nodiscard]] std::size_t index() const { return index_; }
  [[nodiscard]] const LessonStep& step() const { return bundle_.lesson.steps[index_]; }
  [[nodiscard]] const LessonPage& page() const { return page_; }
  /// Whether the step's question is on screen, and its answer is not.
  [[nodiscard]] bool is_asking() const { return is_asking_; }
  /// Of the step's run. It lasts until another step is shown.
  [[nodiscard]] Viewer& viewer() const { return *viewer_; }

  /// Also puts the selection and the cursor back where the step has them.
  void show(std::size_t index, bool asks);
  /// From now on the run's steps are filled in from this, wherever it has what they need. Null for the recording.
  void set_live(const std::string& run, std::shared_ptr<const Recording> recording);
  [[nodiscard]] bool has_live() const { return live_.contains(step().run); }
  /// The label of the button that asks for a live run, or empty for none; and a line under the step's text.
  void set_rerun_state(std::string label, Headline status);
  void set_presenting(Presenting presenting);

  LessonRequest draw(Canvas& canvas, bool interactive);
  /// The step's picture alone.
  void draw_picture(Canvas& canvas, Rect area);

 private:
  void open(const Recording& recording);
  void move(int direction);
  [[nodiscard]] LessonRequest draw_bar(Canvas& canvas, Rect area);
  /// Cuts it off the top of `column`, and leaves `spare` of that if it can. With none to leave, it takes all.
  void draw_caption(Canvas& canvas, Rect& column, float spare, bool interactive);
  [[nodiscard]] int draw_buttons(Canvas& canvas, Rect row);
  void draw_code(Canvas& canvas, Rect area);
  [[nodiscard]] LessonRequest follow_keys();

  LessonBundle bundle_;
  std::vector<Device> profiles_;
  std::map<std::string, std::shared_ptr<const Recording>> live_;
  std::unique_ptr<Viewer> viewer_;
  LessonPage page_;
  /// How the live run falls short of the step.
  std::string caveat_;
  std::string rerun_label_;
  Headline status_;
  std::size_t index_ = 0;
  bool is_asking_ = false;
  bool shows_live_ = false;
  bool is_blank_ = false;
  Presenting presenting_;
  AnswerForm form_;
  /// On the answer that was given to the step's question.
  Headline verdict_;
};

}  // namespace wg::viz

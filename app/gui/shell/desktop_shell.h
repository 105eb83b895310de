// The desktop's shell around the player. It adds live runs and edits, the file dialog, making lessons, exports, and
// what is remembered from one start to the next. It knows no window system.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "app/gui/editing/open_program.h"
#include "app/gui/exercises/open_exercise.h"
#include "app/gui/pictures/export.h"
#include "app/gui/shell/background_deleter.h"
#include "app/gui/shell/file_dialog.h"
#include "app/gui/shell/settings.h"
#include "app/gui/teaching/lesson_author.h"
#include "core/file/files_on_disk.h"
#include "viz/player/player.h"

namespace wg::app {

struct DesktopFiles {
  /// Holds lessons/, exercises/ and examples/.
  std::filesystem::path data_folder;
  /// Empty to remember nothing.
  std::filesystem::path settings;
  /// For copies of unsaved work. Empty to keep none.
  std::filesystem::path recovery;
  /// For students' work on exercises.
  std::filesystem::path work;
};

class DesktopShell final : private viz::Shell {
 public:
  /// Opens `options`, whose input may be a lesson or an exercise; a faulty one throws std::runtime_error. Files that
  /// are opened later keep its settings for the compiler and the engine. `wake` is called on any thread when a frame is
  /// due although no session has events.
  DesktopShell(SessionOptions options, SessionOpener opener, std::function<void()> wake = {}, DesktopFiles files = {});

  /// Ends the current run, and starts another. With unsaved edits, this and close() first ask the user.
  void open(OpenRequest request);
  void close();
  [[nodiscard]] bool is_closed() const { return is_closed_; }
  /// One tick of the player, and what the shell does around it.
  void frame(viz::Canvas& canvas, double seconds);

  /// Whether the next frame would differ from the last even without input or events.
  [[nodiscard]] bool animating() const;
  [[nodiscard]] bool wants_full_screen() const { return player_.wants_full_screen(); }
  [[nodiscard]] std::string title() const;
  [[nodiscard]] const std::optional<RunEnd>& end() const { return player_.run().recording().end(); }
  /// The same, but a run that has an error in a launch has crashed.
  [[nodiscard]] std::optional<RunEnd> outcome() const;
  /// Of the player's run, for a program that drives the window. It lasts until that run is replaced.
  [[nodiscard]] viz::Navigator& navigator() { return player_.run().navigator(); }
  /// Whether the outline of the next run is drawn in its place.
  [[nodiscard]] bool shows_outline() const { return player_.outline() != nullptr; }

 private:
  [[nodiscard]] std::vector<viz::StartCard> start_cards() override;
  void keep(const viz::DisplaySettings& settings) override { settings_.set_display(settings); }
  [[nodiscard]] bool open_card(const std::filesystem::path& file) override;
  [[nodiscard]] bool choose_file() override;
  [[nodiscard]] bool use_tool(viz::Tool tool) override;
  [[nodiscard]] bool run_unoptimised() override;
  void follow_run() override;
  void advance(viz::Navigator& shown, double seconds) override;
  void draw_dialogs(viz::Canvas& canvas) override;
  void draw_question(viz::Canvas& canvas) override;
  [[nodiscard]] viz::Cover cover() const override;

  [[nodiscard]] viz::Jobs player_jobs();
  void start_program();
  void open_lesson(const std::filesystem::path& file);
  void note_opened(const std::filesystem::path& file);
  [[nodiscard]] LessonRun how_to_run() const;
  void leave(std::function<void()> how);
  /// What the user must answer before anything else.
  [[nodiscard]] std::optional<viz::Question> question() const;
  void settle(viz::Answer answer);
  void start_export(const viz::Navigator& shown, const char* format);
  void follow_export();

  SessionOptions options_;
  SessionOpener opener_;
  std::function<void()> wake_;
  DesktopFiles files_;
  StoredSettings settings_;
  FilesOnDisk disk_;
  /// Null unless the program is the work on one.
  std::unique_ptr<OpenExercise> exercise_;
  /// Null while only lessons have been opened. Runs use it, so it comes before the two that hold them.
  std::unique_ptr<OpenProgram> program_;
  BackgroundDeleter deleter_;
  viz::Player player_;
  LessonAuthor author_;
  FileDialog file_dialog_;
  std::optional<Export> export_;
  /// What waits for the user to decide about unsaved edits.
  std::function<void()> leaving_;
  bool asks_about_page_ = false;
  viz::QuestionDialog question_dialog_;
  /// What was chosen in this frame, and is carried out after it.
  viz::Answer answer_ = viz::Answer::None;
  std::optional<OpenRequest> to_open_;
  bool is_closed_ = false;
};

}  // namespace wg::app

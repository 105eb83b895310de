// Plays recordings and lessons, a tick at a time. It has no threads and touches no file: see docs/internals/player.md.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/format/file_source.h"
#include "viz/player/announcement.h"
#include "viz/player/jobs.h"
#include "viz/player/lesson_screen.h"
#include "viz/player/shell.h"
#include "viz/player/start_cards.h"
#include "viz/player/viewed_run.h"

namespace wg::viz {

struct PlayerSetup {
  Jobs jobs;
  DisplaySettings settings;
  /// The GPUs that the occupancy calculator offers.
  std::vector<Device> profiles;
};

class Player {
 public:
  /// Both must outlive it. Until it is given a run or a lesson, it shows the start screen.
  Player(const FileSource& files, Shell& shell, PlayerSetup setup = {});
  Player(const Player&) = delete;
  Player& operator=(const Player&) = delete;

  /// Takes in what jobs have brought, moves time on by `seconds`, draws one frame, and carries out its input.
  void tick(Canvas& canvas, double seconds);
  /// Whether the next tick would draw something else even without input, or news from a job.
  [[nodiscard]] bool animating() const;
  [[nodiscard]] bool wants_full_screen() const { return wants_full_screen_; }
  [[nodiscard]] std::string title() const;
  /// Shows a line over any screen for a few seconds.
  void announce(Headline news) { announcement_.show(std::move(news)); }
  /// Tells `doing` until the job is over, and then its outcome. None may be under way.
  void follow_saving(std::unique_ptr<SaveJob> job, std::string doing);
  [[nodiscard]] bool is_saving() const { return saving_ != nullptr; }

  /// A recording or a lesson, by its name. False if nothing has changed; what is wrong is told on screen.
  bool open(const std::filesystem::path& file);
  /// Throws std::runtime_error, and then changes nothing. Unless it `is_trusted`, running its program needs consent.
  void open_lesson(const std::filesystem::path& file, bool is_trusted);
  /// The same for a bundle that has passed check_lesson().
  void play_lesson(LessonBundle bundle, bool is_trusted);

  /// In the lesson that is in front, or else in the run, which has just been read. What is wrong is told on screen.
  void follow_link(std::string_view link);
  /// To what is on screen. Empty where none leads there.
  [[nodiscard]] std::string link() const;

  /// For set_run(). Until then the caller may take its events out of sight.
  [[nodiscard]] std::unique_ptr<ViewedRun> make_run(std::unique_ptr<RunJob> job) const;
  /// Returns the one that it replaces. A lesson or the start screen stays in front.
  std::unique_ptr<ViewedRun> set_run(std::unique_ptr<ViewedRun> run);
  /// Draws `outline` in place of the run until that is replaced. Its requests are the caller's to take.
  ViewedRun& show_outline(Recording outline);
  void drop_outline() { outline_.reset(); }
  /// Null unless one is shown.
  [[nodiscard]] ViewedRun* outline() const { return outline_.get(); }
  /// Destroys the run and its job now, and takes away what is in front of the next.
  void make_way_for_run();

  /// On screen, or behind a lesson or the start screen. It lasts until it is replaced.
  [[nodiscard]] ViewedRun& run() const { return *run_; }
  /// How many it has been given.
  [[nodiscard]] int run_count() const { return run_count_; }
  [[nodiscard]] const LessonScreen& lesson() const { return lesson_; }
  /// The run's, its outline's or the lesson's. Null on the start screen.
  [[nodiscard]] Viewer* shown_viewer() const;

 private:
  void show_start_screen();
  void take_news();
  /// Returns the dialog that the user asked for.
  [[nodiscard]] Dialog draw_screen(Canvas& canvas);
  void draw_dialogs(Canvas& canvas, Dialog asked);
  void follow_welcome();
  void change_settings(Tool tool);
  void carry_out_requests();
  void save(Navigator& navigator, const action::Save& what);
  [[nodiscard]] bool has_dialog() const { return shows_keys_ || shell_->cover() != Cover::None; }

  const FileSource* files_;
  Shell* shell_;
  Jobs jobs_;
  DisplaySettings settings_;
  std::vector<Device> profiles_;
  std::unique_ptr<ViewedRun> run_;
  std::unique_ptr<ViewedRun> outline_;
  int run_count_ = 0;
  LessonScreen lesson_;
  std::optional<StartCards> start_cards_;
  /// A choice of this frame, which is opened after it.
  std::optional<std::filesystem::path> chosen_card_;
  std::unique_ptr<SaveJob> saving_;
  /// Empty for a job whose outcome the viewer tells.
  std::string doing_;
  Announcement announcement_;
  std::optional<Welcome> welcome_;
  bool shows_keys_ = false;
  bool wants_full_screen_ = false;
};

}  // namespace wg::viz

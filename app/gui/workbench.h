// Everything in the window but the window itself: one session, its recording, the viewer and the dialogs.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "app/session/session.h"
#include "viz/views/viewer.h"
#include "viz/widgets/file_dialog.h"

namespace wg {

class Workbench {
 public:
  using SessionOpener = std::function<std::unique_ptr<Session>(SessionOptions)>;

  /// Opens `options`. Files that are opened later keep its settings for the compiler and the engine.
  Workbench(SessionOptions options, SessionOpener opener);

  /// Ends the current run, and starts another.
  void open(OpenRequest request);
  /// Takes in new events, moves time on by `seconds`, and draws one frame.
  void frame(Canvas& canvas, double seconds);

  /// Whether the next frame would differ from the last even without input or events.
  [[nodiscard]] bool animating() const {
    return run_->viewer.navigator().animating() || file_dialog_.visible() != file_dialog_.ready();
  }
  [[nodiscard]] std::string title() const;
  [[nodiscard]] const std::optional<RunEnd>& end() const { return run_->recording.end(); }

 private:
  struct Run {
    explicit Run(std::unique_ptr<Session> opened) : session(std::move(opened)), viewer(recording, session->is_live()) {}

    std::unique_ptr<Session> session;
    Recording recording;
    Viewer viewer;
  };

  void start();
  void take_events();

  SessionOptions options_;
  SessionOpener opener_;
  std::unique_ptr<Run> run_;
  FileDialog file_dialog_;
  bool shows_keys_ = false;
};

}  // namespace wg

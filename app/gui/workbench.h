// Everything in the window but the window itself: one session, its recording, the viewer and the dialogs.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "app/gui/saver.h"
#include "app/session/input_copy.h"
#include "app/session/rerun.h"
#include "viz/views/viewer.h"
#include "viz/widgets/file_dialog.h"

namespace wg {

class Workbench {
 public:
  /// Opens `options`. Files that are opened later keep its settings for the compiler and the engine.
  Workbench(SessionOptions options, SessionOpener opener);

  /// Ends the current run, and starts another.
  void open(OpenRequest request);
  /// Takes in new events, moves time on by `seconds`, and draws one frame.
  void frame(Canvas& canvas, double seconds);

  /// Whether the next frame would differ from the last even without input or events.
  [[nodiscard]] bool animating() const {
    return run_->viewer.navigator().animating() || saver_.busy() || file_dialog_.visible() != file_dialog_.ready();
  }
  [[nodiscard]] std::string title() const;
  [[nodiscard]] const std::optional<RunEnd>& end() const { return run_->recording.end(); }

 private:
  struct Run {
    Run(SessionOptions options, const SessionOpener& opener);

    InputCopy input;
    std::unique_ptr<Session> session;
    Recording recording;
    Viewer viewer;
    Rerun rerun;
  };

  void start();
  void take_events();
  void take_rerun_events();
  void carry_out(const Requests& requests);

  SessionOptions options_;
  SessionOpener opener_;
  std::unique_ptr<Run> run_;
  Saver saver_;
  FileDialog file_dialog_;
  bool shows_keys_ = false;
};

}  // namespace wg

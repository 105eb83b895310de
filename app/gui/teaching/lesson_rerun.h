// Builds and runs the program whose sources a lesson's recording holds, to the end, from a private copy of them.
#pragma once

#include "app/session/rerun.h"
#include "core/lesson/lesson.h"
#include "core/system/temp_folder.h"
#include "viz/player/jobs.h"

namespace wg::app {

/// Notes those of the options that mean the same on any machine.
void note_build(LessonRun& run, const build::BuildOptions& build);

class LessonRerun final : public viz::LessonJob {
 public:
  /// `options` give the compiler and the engine. Throws std::runtime_error.
  LessonRerun(const LessonBundle& bundle, const std::string& run, SessionOptions options, const SessionOpener& opener);

  [[nodiscard]] std::shared_ptr<const Recording> update() override;

 private:
  TempFolder folder_;
  std::shared_ptr<Recording> recording_ = std::make_shared<Recording>();
  std::unique_ptr<Session> session_;
};

}  // namespace wg::app

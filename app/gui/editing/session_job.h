// A session, and the second run behind it, as the player's job.
#pragma once

#include <memory>
#include <vector>

#include "app/session/rerun.h"
#include "viz/player/jobs.h"

namespace wg::app {

class SessionJob final : public viz::RunJob {
 public:
  SessionJob(SessionOptions options, SessionOptions for_rerun, const SessionOpener& opener);

  [[nodiscard]] bool is_live() const override { return session_->is_live(); }
  [[nodiscard]] std::vector<Event> take_events() override;
  void send(const Command& command) override { session_->send(command); }
  void ask_second_run(const Recording& first, const viz::Requests& requests) override;
  void follow_second_run(Recording& first, viz::RunControl& control) override;

  [[nodiscard]] const Session& session() const { return *session_; }
  /// What its program was built with.
  [[nodiscard]] const build::BuildOptions& build() const { return build_; }
  /// Ends the program for the next run's sake, and holds back its last events until take_back().
  void release();
  void take_back() { is_released_ = false; }

 private:
  build::BuildOptions build_;
  std::unique_ptr<Session> session_;
  Rerun rerun_;
  bool is_released_ = false;
};

}  // namespace wg::app

// One run in the backend, whose events go to the viewer.
#pragma once

#include <atomic>
#include <thread>

#include "app/backend/job_folders.h"
#include "app/session/queue.h"
#include "core/system/process.h"

namespace wg::app::remote {

/// Sends to the viewer. It blocks, and any thread may call it.
using Reply = std::function<void(Kind, Bytes)>;

class ServedRun {
 public:
  /// Throws std::runtime_error.
  ServedRun(Job job, JobFolders& job_folders, Reply reply);
  ServedRun(const ServedRun&) = delete;
  ServedRun& operator=(const ServedRun&) = delete;
  /// Ends the program.
  ~ServedRun() { send(Cancel{}); }

  void send(const Command& command);
  void note_output_taken() { taken_pieces_.push(true); }
  /// Empty at the end of the program's stdin.
  void add_input(std::string_view bytes) { input_.push(std::string(bytes)); }
  [[nodiscard]] bool is_over() const { return is_over_; }

 private:
  void feed(const std::stop_token& stop);
  void pass_on_events();
  /// Blocks while the viewer is too far behind with the program's output. False if the run is cancelled meanwhile.
  bool make_room_for(const Output& output);
  void send_facts() const;
  void send_dump() const;

  Reply reply_;
  std::shared_ptr<const std::filesystem::path> root_;
  std::optional<TempFolder> scratch_;
  std::filesystem::path dump_folder_;
  Pipe stdin_;
  Queue<std::string> input_;
  Queue<bool> taken_pieces_;
  std::uint64_t output_bytes_ahead_ = 0;
  std::stop_source cancel_;
  std::unique_ptr<Session> session_;
  std::atomic<bool> is_over_ = false;
  std::jthread feeder_;
  std::jthread sender_;
};

}  // namespace wg::app::remote

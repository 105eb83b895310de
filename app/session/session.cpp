#include "app/session/session.h"

#include <fmt/format.h>

#include <condition_variable>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>

#include "app/session/input_copy.h"
#include "app/session/output_cap.h"
#include "app/session/profiles.h"
#include "app/session/runner.h"
#include "app/session/times_run.h"
#include "core/explain/run_wording.h"
#include "core/file/recording_reader.h"
#include "core/file/recording_writer.h"
#include "core/system/process.h"

namespace wg::app {
namespace {

bool is_program_data(const Event& event) {
  return std::holds_alternative<Cells>(event) || std::holds_alternative<Twin>(event) ||
         std::holds_alternative<Steps>(event) || std::holds_alternative<CallValues>(event);
}

/// Produces the events on a thread of its own, saves them if asked to, and holds them until they are taken.
class ThreadedSession final : public Session {
 public:
  ThreadedSession(SessionOptions options, std::function<void()> on_events)
      : options_(std::move(options)),
        on_events_(std::move(on_events)),
        live_(options_.inputs.size() != 1 || !is_recording(options_.inputs.front())),
        worker_([this](const std::stop_token& stop) { publish(run_and_save(stop)); }) {}

  std::vector<Event> take_events() override {
    const std::scoped_lock lock(mutex_);
    waiting_output_bytes_ = 0;
    taken_.notify_all();
    return std::exchange(events_, {});
  }

  void wait() override {
    std::unique_lock lock(mutex_);
    published_.wait(lock, [this] { return ended_ || !events_.empty(); });
  }

  void send(const Command& command) override {
    if (std::holds_alternative<Cancel>(command)) {
      worker_.request_stop();
    } else if (live_) {
      commands_.push(command);
    }
  }

  [[nodiscard]] bool is_live() const override { return live_; }

  [[nodiscard]] build::BuildFacts build_facts() const override {
    const std::scoped_lock lock(mutex_);
    return facts_;
  }

 private:
  /// A program that could not run as far as a launch is not saved: the writer gets no RunEnd, and then leaves an
  /// existing file alone.
  RunEnd run_and_save(const std::stop_token& stop) {
    try {
      std::optional<RecordingWriter> writer;
      if (!options_.record_to.empty()) {
        if (live_) options_.require_not_an_input(options_.record_to);
        writer.emplace(options_.record_to);
      }
      OutputCap cap;
      bool has_launch = false;
      const EventSink sink = [&](Event event) {
        has_launch = has_launch || std::holds_alternative<LaunchBegin>(event);
        if (auto* device = std::get_if<Device>(&event); device != nullptr && live_ && !device->simulated)
          device->rates = calibrated_rates(device->name);
        auto* output = std::get_if<Output>(&event);
        if (output == nullptr || !live_) {
          if (writer && (options_.records_data || !is_program_data(event))) writer->write(event);
          return publish(std::move(event));
        }
        for (Output& kept : cap.keep(*output)) {
          if (writer) writer->write(kept);
          if (!options_.passes_all_output) publish(std::move(kept));
        }
        if (options_.passes_all_output && make_room_for(*output, stop)) publish(std::move(event));
      };
      const build::FactSink facts = [this](const build::BuildFacts& known) {
        const std::scoped_lock lock(mutex_);
        facts_ = known;
      };
      Runner& runner = options_.remote ? *options_.remote : *options_.local;
      if (!live_ && options_.measures_times)
        throw std::runtime_error("--measure runs the program again, so it needs the source files.");
      RunEnd end = !live_                    ? replay(sink, stop)
                   : options_.measures_times ? run_and_measure(runner, sink, facts, stop)
                                             : runner.run(options_, commands_, sink, facts, stop);
      if (writer && (end.outcome != Outcome::CouldNotRun || (has_launch && is_late_refusal(end)))) writer->write(end);
      return end;
    } catch (const Cancelled& cancelled) {
      return {.outcome = Outcome::Cancelled, .message = cancelled.what()};
    } catch (const std::exception& error) {
      return {.outcome = Outcome::CouldNotRun, .message = error.what()};
    }
  }

  RunEnd run_and_measure(Runner& runner, const EventSink& sink, const build::FactSink& facts,
                         const std::stop_token& stop) {
    const InputCopy input(options_);
    CallsOfRun first;
    bool is_on_gpu = false;
    const EventSink noting = [&](Event event) {
      if (const auto* info = std::get_if<RunInfo>(&event)) is_on_gpu = info->engine == "gpu";
      first.note(event);
      sink(std::move(event));
    };
    RunEnd end = runner.run(input.for_first_run(options_), commands_, noting, facts, stop);
    if (end.outcome != Outcome::Exited) return end;
    try {
      if (!is_on_gpu) throw std::runtime_error("That takes a GPU.");
      CallsOfRun second;
      CommandQueue none;
      const RunEnd second_end = runner.run(
          options_for_times(input.for_rerun(options_)), none, [&](const Event& event) { second.note(event); }, facts,
          stop);
      sink(carry_times(first, second, second_end));
    } catch (const std::runtime_error& error) {
      sink(Diagnostic{.severity = Severity::Warning,
                      .message = fmt::format("the times are estimated, not measured. {}", error.what())});
    }
    return end;
  }

  [[nodiscard]] RunEnd replay(const EventSink& sink, const std::stop_token& stop) const {
    RunEnd end;
    read_recording(options_.inputs.front(), [&](Event event) {
      if (stop.stop_requested()) throw Cancelled();
      if (auto* last = std::get_if<RunEnd>(&event)) {
        end = std::move(*last);
      } else {
        sink(std::move(event));
      }
    });
    return end;
  }

  /// Blocks. False from the moment that a cancelled run has no room, so that the output has no hole.
  bool make_room_for(const Output& output, const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    is_output_open_ =
        is_output_open_ && taken_.wait(lock, stop, [this] { return waiting_output_bytes_ < kMaxOutputBytes; });
    waiting_output_bytes_ += output.bytes.size();
    return is_output_open_;
  }

  void publish(Event event) {
    {
      const std::scoped_lock lock(mutex_);
      ended_ = std::holds_alternative<RunEnd>(event);
      events_.push_back(std::move(event));
    }
    published_.notify_all();
    if (on_events_) on_events_();
  }

  const SessionOptions options_;
  const std::function<void()> on_events_;
  const bool live_;
  CommandQueue commands_;

  mutable std::mutex mutex_;
  std::condition_variable published_;
  std::condition_variable_any taken_;
  std::vector<Event> events_;
  std::size_t waiting_output_bytes_ = 0;
  bool is_output_open_ = true;
  build::BuildFacts facts_;
  bool ended_ = false;

  /// Last, so that it is stopped and joined before the rest goes.
  std::jthread worker_;
};

}  // namespace

void SessionOptions::require_not_an_input(const std::filesystem::path& output) const {
  const auto is_output = [&](const std::filesystem::path& input) {
    std::error_code ignored;
    return std::filesystem::is_regular_file(input, ignored) && std::filesystem::equivalent(input, output, ignored);
  };
  if (std::ranges::any_of(inputs, is_output) || is_output(stdin_file) || is_output(gpu_profile.value_or("")))
    throw SaveError(fmt::format("Cannot write {}: it is an input.", output.string()));
}

std::unique_ptr<Session> open_session(SessionOptions options, std::function<void()> on_events) {
  return std::make_unique<ThreadedSession>(std::move(options), std::move(on_events));
}

}  // namespace wg::app

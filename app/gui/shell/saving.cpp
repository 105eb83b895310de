#include "app/gui/shell/saving.h"

#include <fmt/format.h>

#include <future>

#include "core/export/sweep.h"
#include "core/file/output_file.h"
#include "core/lesson/disk/lesson_file.h"
#include "core/trace/retell.h"

namespace wg::app {
namespace {

namespace fs = std::filesystem;

class WriteOnThread final : public viz::SaveJob {
 public:
  WriteOnThread(fs::path file, std::function<void(const fs::path&, const std::stop_token&)> how)
      : outcome_(std::async(std::launch::async,
                            [name = std::move(file), write = std::move(how), stop = stop_.get_token()]() -> Headline {
                              try {
                                write(name, stop);
                                return {"Saved " + name.string(), Tone::Good};
                              } catch (const std::exception& error) {
                                return {error.what(), Tone::Error};
                              }
                            })) {}
  WriteOnThread(const WriteOnThread&) = delete;
  WriteOnThread& operator=(const WriteOnThread&) = delete;
  ~WriteOnThread() override { stop_.request_stop(); }

  std::optional<Headline> take_outcome() override {
    if (outcome_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return std::nullopt;
    return outcome_.get();
  }

 private:
  std::stop_source stop_;
  std::future<Headline> outcome_;
};

}  // namespace

std::unique_ptr<viz::SaveJob> write_on_thread(fs::path file,
                                              std::function<void(const fs::path&, const std::stop_token&)> write) {
  return std::make_unique<WriteOnThread>(std::move(file), std::move(write));
}

fs::path unused_name(const std::string& stem, std::string_view extension) {
  fs::path name = fmt::format("{}.{}", stem, extension);
  std::error_code ignored;
  for (int copy = 2; fs::exists(fs::symlink_status(name, ignored)); ++copy)
    name = fmt::format("{}-{}.{}", stem, copy, extension);
  return name;
}

std::unique_ptr<viz::SaveJob> start_saving(const Recording& recording, const viz::action::Save& what) {
  const std::string program = fs::path(recording.info().program).stem().string();
  if (what.format == viz::SaveFormat::Recording) {
    return write_on_thread(
        unused_name(program, "wgr"),
        [events = events_of(recording)](const fs::path& name, const std::stop_token&) { save_events(events, name); });
  }
  std::vector<const Launch*> trials(what.trials.size());
  std::ranges::transform(what.trials, trials.begin(),
                         [&](std::uint32_t number) { return &recording.trials().at(number); });
  const std::uint32_t launch = trials.front()->begin.trial->of_launch;
  const bool is_csv = what.format == viz::SaveFormat::Csv;
  return write_on_thread(
      unused_name(fmt::format("{}-sweep{}", program, launch), is_csv ? "csv" : "json"),
      [text = is_csv ? sweep_csv(recording, trials) : sweep_json(recording, recording.launches()[launch - 1], trials)](
          const fs::path& name, const std::stop_token&) { save_file(name, text); });
}

}  // namespace wg::app

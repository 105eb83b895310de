#include "cuda_backend/engine/link/run_limit.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>

#include <fstream>

#include "core/explain/wording.h"
#include "core/file/descriptor.h"

namespace wg::engine {
namespace {

/// Null if it cannot be made. The program runs on all the same.
std::uint64_t* map_word(const std::filesystem::path& path) {
  const Descriptor file(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  if (!file || posix_fallocate(file.get(), 0, sizeof(std::uint64_t)) != 0) return nullptr;
  void* word = mmap(nullptr, sizeof(std::uint64_t), PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
  return word == MAP_FAILED ? nullptr : static_cast<std::uint64_t*>(word);
}

bool begins_own_launch(const Event& event) {
  const auto* begin = std::get_if<LaunchBegin>(&event);
  return begin != nullptr && !begin->trial;
}

}  // namespace

std::uint64_t read_unrecorded_launches(const std::filesystem::path& folder) {
  std::uint64_t count = 0;
  std::ifstream(folder / kUnrecordedFile, std::ios::binary).read(reinterpret_cast<char*>(&count), sizeof count);
  return count;
}

void RunLimit::Unmap::operator()(std::uint64_t* word) const { munmap(word, sizeof *word); }

bool RunLimit::admits(const Event& event) const {
  if (begins_own_launch(event)) return has_room();
  if (const auto* finding = std::get_if<Finding>(&event); finding != nullptr && finding->launch == 0) return true;
  // A program with few launches can make calls without end.
  if (std::holds_alternative<HostCall>(event) && bytes_ > max_bytes_) return false;
  return !is_reached() || std::holds_alternative<Diagnostic>(event) || std::holds_alternative<RunEnd>(event);
}

void RunLimit::add(const Event& event, std::size_t bytes) {
  const auto is_kept = []<class Body>(const Body& body) {
    if constexpr (std::is_same_v<Body, Counts>) return body.complete && body.launch < kFirstTrial;
    if constexpr (requires { body.launch; }) return body.launch < kFirstTrial;
    return !std::is_same_v<Body, Progress>;
  };
  if (std::visit(is_kept, event)) bytes_ += bytes;
  if (begins_own_launch(event)) ++launches_;
}

std::vector<Event> RunLimit::replace(const Event& event) {
  if (const auto* finding = std::get_if<Finding>(&event); finding != nullptr && finding->kind == FindingKind::Timeout) {
    return {RunEnd{.outcome = Outcome::Crashed,
                   .message = "The program was ended because an unrecorded launch did not finish in time."}};
  }
  if (!begins_own_launch(event)) return {};
  const bool is_first = unrecorded_++ == 0;
  if (is_first) published_.reset(map_word(folder_ / kUnrecordedFile));
  if (published_) *published_ = unrecorded_;
  if (!is_first) return {};
  const std::string limit =
      launches_ < max_launches_ ? bytes_text(max_bytes_) + " of results" : counted(max_launches_, "launch");
  return {Diagnostic{.severity = Severity::Warning,
                     .message = fmt::format("a recording holds {}, so the program runs on unrecorded and unchecked "
                                            "after launch {}",
                                            limit, grouped(launches_))},
          Progress{.text = "Running on, unrecorded"}};
}

}  // namespace wg::engine

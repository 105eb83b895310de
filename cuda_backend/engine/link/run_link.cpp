#include "cuda_backend/engine/link/run_link.h"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace wg::engine {
namespace {

struct FatBinaryHeader {
  std::uint32_t magic;
  std::uint16_t version;
  std::uint16_t header_bytes;
  std::uint64_t body_bytes;
};

constexpr std::uint32_t kFatBinaryMagic = 0xba55ed50;

Configure first_command(Client& client) {
  Command command = client.next_command();
  if (!std::holds_alternative<Configure>(command)) end_program();
  return std::get<Configure>(std::move(command));
}

}  // namespace

RunLink* RunLink::connect() {
  const char* socket_path = std::getenv(kChannelVariable);
  const char* plan_file = std::getenv(kPlanVariable);
  if (socket_path == nullptr || plan_file == nullptr) return nullptr;
  // The streams are pipes, but should act as on a terminal: lines show at once, and prompts before a read.
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  std::setvbuf(stdin, nullptr, _IOLBF, 0);
  static auto* const link = new RunLink(socket_path, plan_file);
  static const pid_t owner = getpid();
  std::atexit([] {
    if (getpid() == owner) link->client_.flush();
  });
  unsetenv(kChannelVariable);
  unsetenv(kPlanVariable);
  return link;
}

RunLink::RunLink(const char* socket_path, const std::filesystem::path& plan_file)
    : link_(socket_path), settings_(first_command(client_)), plan_file_(plan_file) {}

const ProgramPlan& RunLink::plan() const {
  if (!plan_) plan_ = read_plan(plan_file_);
  return *plan_;
}

const ModulePlan* RunLink::module_of(const FatBinaryWrapper& wrapper) const {
  const auto* header = static_cast<const FatBinaryHeader*>(wrapper.image);
  if (header == nullptr || header->magic != kFatBinaryMagic) return nullptr;
  const std::uint64_t hash = XXH3_64bits(header, header->header_bytes + header->body_bytes);
  const auto module = std::ranges::find(plan().modules, hash, &ModulePlan::original_hash);
  return module == plan().modules.end() ? nullptr : &*module;
}

void RunLink::end_run(Outcome outcome, std::string message) {
  client_.send(RunEnd{.outcome = outcome, .message = std::move(message)});
  end_program();
}

}  // namespace wg::engine

#include "app/remote/route.h"

#include <fmt/format.h>

#include "app/remote/messages.h"
#include "core/system/files.h"
#include "core/system/programs.h"
#include "core/text/regex.h"

namespace wg::app::remote {
namespace {

/// A command through ssh seldom has on its PATH what an interactive login has.
constexpr const char* kStartScript = R"(PATH=$PATH:$HOME/.local/bin; exec "$@")";

/// sshd hands its command to the user's login shell. This reads as one plain word in sh, csh and fish alike.
std::string quoted_for_shell(const std::string& word) {
  if (word.find('\n') != std::string::npos)
    throw std::runtime_error("--launcher and --backend cannot have a line end in a word.");
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' || c == '\\' || c == '!' ? fmt::format("'\\{}'", c) : std::string{c};
  return quoted + "'";
}

/// ssh may put the user's and the host's name into a ProxyCommand, so neither may look like an option or hold more.
void check_host(const std::string& host) {
  static const Regex kHost(R"((ssh://)?(\w[\w.+@-]{0,255}@)?[\w:\[][\w.:%\[\]-]{0,255})");
  if (!kHost.matches(host))
    throw std::runtime_error(fmt::format("--remote needs a host such as gpubox or ada@gpubox, not {:?}.", host));
}

std::string backend_of(const Route& route) {
  // ssh starts in the home folder.
  if (!route.host.empty() && route.backend.starts_with("~/")) return "." + route.backend.substr(1);
  if (route.backend.starts_with('-')) return "./" + route.backend;
  if (!route.backend.empty()) return route.backend;
  const std::filesystem::path own = install_prefix() / "bin" / kBackendName;
  return route.host.empty() && is_executable(own) ? own.string() : kBackendName;
}

}  // namespace

std::string Route::name() const {
  if (launcher.empty()) return host;
  return std::filesystem::path(launcher.front()).filename().string() + (host.empty() ? "" : " on " + host);
}

std::vector<std::string> Route::command() const {
  std::vector<std::string> words = launcher;
  words.insert(words.end(), {backend_of(*this), "serve", std::to_string(patience.count())});
  if (host.empty()) return words;
  check_host(host);
  std::string line = fmt::format("exec sh -c {} sh", quoted_for_shell(kStartScript));
  for (const std::string& word : words) line += " " + quoted_for_shell(word);
  // Whatever the user's configuration says: no terminal, no forwarded port or agent, and no command but ours.
  return {"ssh", "-T", "-C", "-x", "-a", "-o", "ClearAllForwardings=yes", "-o", "RemoteCommand=none", "--", host, line};
}

std::vector<std::string> launcher_words(const std::string& text) {
  std::vector<std::string> words;
  bool is_in_word = false;
  char quote = '\0';
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    const bool is_space = quote == '\0' && std::isspace(static_cast<unsigned char>(c)) != 0;
    if (!std::exchange(is_in_word, !is_space) && !is_space) words.emplace_back();
    if (is_space) continue;
    const char next = i + 1 < text.size() ? text[i + 1] : '\0';
    if (c == '\\' && next != '\0' && (quote == '\0' || (quote == '"' && (next == '"' || next == '\\')))) {
      words.back() += text[++i];
    } else if (quote == '\0' ? c == '\'' || c == '"' : c == quote) {
      quote = quote == '\0' ? c : '\0';
    } else {
      words.back() += c;
    }
  }
  if (quote != '\0' || words.empty() || words.front().empty() || words.front().starts_with('-')) {
    throw std::runtime_error(
        fmt::format("--launcher needs a command such as 'srun --gpus=1', with its quotes closed, not {:?}.", text));
  }
  return words;
}

}  // namespace wg::app::remote

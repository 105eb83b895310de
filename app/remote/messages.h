// What passes between a viewer and warpglass-backend, after the backend's greeting. One link carries many runs.
#pragma once

#include <set>
#include <span>

#include "app/session/checkup.h"
#include "app/session/session.h"
#include "core/link/channel.h"

namespace wg::app::remote {

inline constexpr const char* kBackendName = "warpglass-backend";
/// The backend's first words are this, link_version() and a line end. Login scripts may print anything before them.
inline constexpr std::string_view kGreeting = "warpglass-backend is ready, version ";
/// Its first line on stderr, where those of login scripts end. The two streams arrive in no common order.
inline constexpr std::string_view kStderrMark = "warpglass-backend has started\n";
[[nodiscard]] std::string_view link_version();

/// Each end sends this many beats in the time for which the other puts up with silence.
inline constexpr int kBeatsPerPatience = 10;
/// The most of a stream or a file in one message.
inline constexpr std::size_t kPieceBytes = std::size_t{256} << 10;
/// How many pieces of the program's output may be on their way. The program waits for a slow reader, as it would alone.
inline constexpr std::size_t kOutputPiecesAhead = 32;

enum class Kind : std::uint8_t {
  /// Either way, with no run: the link is alive.
  Beat,
  /// To the backend: a Job. It answers with what follows.
  Start,
  Command,
  /// To the backend, once for each WantInput: more of the program's stdin, or nothing at its end.
  Input,
  WantInput,
  /// BuildFacts, ahead of each Sources.
  Facts,
  Event,
  /// A DumpPiece, ahead of the RunEnd.
  Dump,
  /// Empty to the backend, which answers with a Checkup.
  Examine,
  /// To the backend: the viewer has passed on kPieceBytes more of the program's output.
  OutputTaken,
  /// Never sent: it tells a run that the link has gone, and why.
  Lost,
};

using Bytes = std::vector<std::uint8_t>;

struct Message {
  Kind kind = Kind::Beat;
  std::uint32_t run = 0;
  Bytes body;

  [[nodiscard]] std::string_view text() const { return {reinterpret_cast<const char*>(body.data()), body.size()}; }
};

/// False if the other end has gone.
bool send(const Channel& channel, Message message);
/// Empty once the other end has gone. Throws MalformedData.
[[nodiscard]] std::optional<Message> receive(const Channel& channel);

/// The viewer's files and folders, by their absolute paths there.
struct Bundle {
  std::map<std::filesystem::path, std::string> files;
  std::set<std::filesystem::path> folders;
};

struct Job {
  /// Its stand_ins lead into the bundle. All other paths are the backend's own.
  SessionOptions options;
  Bundle bundle;
  /// As the name of the folder of kDumpVariable, else 0.
  std::uint32_t dumped_launch = 0;
};

/// The viewer's path for a file that only the backend has is this, then the backend's. No file can be there.
inline constexpr std::string_view kBackendRoot = "/dev/null/backend";

/// More of the file that has this number as its name.
struct DumpPiece {
  std::uint64_t base = 0;
  std::string bytes;
};

/// For a Job, BuildFacts, DumpPiece or Checkup; pack() also takes a Bundle. unpack() throws MalformedData.
template <class Body>
[[nodiscard]] Bytes pack(Body body);
template <class Body>
[[nodiscard]] Body unpack(std::span<const std::uint8_t> bytes);

}  // namespace wg::app::remote

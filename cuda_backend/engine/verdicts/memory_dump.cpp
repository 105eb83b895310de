#include "cuda_backend/engine/verdicts/memory_dump.h"

#include <bit>
#include <cstdlib>
#include <cstring>
#include <fstream>

#include "core/link/channel.h"

namespace wg::engine {
namespace {

constexpr std::uint64_t kReadsBit = std::uint64_t{1} << 63;
constexpr std::uint64_t kMaxDumpBytes = std::uint64_t{1} << 30;

/// A file is a series of these. Bytes that were not written are 0.
struct Piece {
  static constexpr std::uint64_t kBytes = 8;

  std::array<unsigned char, kBytes> values{};
  unsigned char written = 0;
};

std::filesystem::path dump_folder() {
  const char* folder = std::getenv(kDumpVariable);
  return folder == nullptr ? "" : folder;
}

/// A number, which is all that a remote backend sends of it. No address has the top bit.
std::string file_name(std::uint64_t base, Dumped what) {
  return std::to_string(what == Dumped::Reads ? base | kReadsBit : base);
}

std::uint64_t pieces_in(std::uint64_t bytes) { return (bytes + Piece::kBytes - 1) / Piece::kBytes; }

/// By name. Empty if one is not whole, or has no name of its own.
std::map<std::string, const Array*> dumped_arrays(const DumpedOutputs::Side& side, Dumped what) {
  std::map<std::string, const Array*> found;
  std::error_code no_folder;
  for (const auto& file : std::filesystem::directory_iterator(side.folder, no_folder)) {
    const bool is_of_reads = (std::strtoull(file.path().filename().c_str(), nullptr, 10) & kReadsBit) != 0;
    if (is_of_reads != (what == Dumped::Reads) || file.path().filename() == kWrittenFilesDump) continue;
    const auto array = std::ranges::find_if(side.arrays, [&](const Array& each) {
      return each.space == Space::Global && file_name(each.base, what) == file.path().filename();
    });
    if (array == side.arrays.end() || file.file_size() != pieces_in(array->bytes) * sizeof(Piece) ||
        !found.emplace(array->name, &*array).second) {
      return {};
    }
  }
  return found;
}

/// The elements [first, end) of a file.
class Stretch {
 public:
  Stretch(const std::filesystem::path& path, std::uint32_t element_bytes, std::uint64_t first, std::uint64_t end)
      : element_bytes_(element_bytes),
        first_piece_(first * element_bytes / Piece::kBytes),
        pieces_(pieces_in(end * element_bytes) - first_piece_) {
    std::ifstream file(path, std::ios::binary);
    file.exceptions(std::ios::failbit | std::ios::badbit);
    file.seekg(static_cast<std::streamoff>(first_piece_ * sizeof(Piece)));
    file.read(reinterpret_cast<char*>(pieces_.data()), static_cast<std::streamsize>(std::span(pieces_).size_bytes()));
  }

  [[nodiscard]] probes::Element at(std::uint64_t index) const {
    const Piece& piece = pieces_[index * element_bytes_ / Piece::kBytes - first_piece_];
    const std::uint64_t skew = index * element_bytes_ % Piece::kBytes;
    probes::Element element{.written = (piece.written >> skew) & ((1U << element_bytes_) - 1)};
    std::memcpy(&element.bits, &piece.values[skew], element_bytes_);
    return element;
  }

 private:
  std::uint32_t element_bytes_;
  std::uint64_t first_piece_;
  std::vector<Piece> pieces_;
};

}  // namespace

bool wants_dump(std::uint32_t launch) {
  static const std::uint64_t wanted = std::strtoull(dump_folder().filename().c_str(), nullptr, 10);
  return launch == wanted;
}

void dump_output(const Outputs& outputs, Dumped what) {
  const std::vector<Allocation> arrays = outputs.written();
  std::uint64_t total_bytes = 0;
  for (const Allocation& array : arrays) total_bytes += array.bytes;
  if (total_bytes > kMaxDumpBytes) return;
  for (const Allocation& array : arrays) {
    probes::ElementLayout layout;
    layout.bytes = 1U << std::countr_zero(array.base | array.bytes | Piece::kBytes);
    layout.count = array.bytes / layout.bytes;
    std::vector<Piece> pieces(pieces_in(array.bytes));
    outputs.visit(array, layout, 0, layout.count, [&](std::uint64_t index, probes::Element own, probes::Element) {
      Piece& piece = pieces[index * layout.bytes / Piece::kBytes];
      const std::uint64_t skew = index * layout.bytes % Piece::kBytes;
      piece.written |= own.written << skew;
      for (std::uint32_t byte = 0; byte < layout.bytes; ++byte)
        piece.values[skew + byte] = (own.written >> byte & 1) != 0 ? own.bits >> 8 * byte : 0;
    });
    std::ofstream(dump_folder() / file_name(array.base, what), std::ios::binary)
        .write(reinterpret_cast<const char*>(pieces.data()),
               static_cast<std::streamsize>(std::span(pieces).size_bytes()));
  }
}

std::map<std::string, MarkedArray> marked_arrays(const DumpedOutputs::Side& side, Dumped what) {
  constexpr std::uint64_t kStretchPieces = std::uint64_t{1} << 20;
  std::map<std::string, MarkedArray> marked;
  for (const auto& [name, array] : dumped_arrays(side, what)) {
    std::uint64_t bytes = 0;
    const std::uint64_t pieces = pieces_in(array->bytes);
    for (std::uint64_t first = 0; first < pieces; first += kStretchPieces) {
      const std::uint64_t end = std::min(first + kStretchPieces, pieces);
      const Stretch stretch(side.folder / file_name(array->base, what), Piece::kBytes, first, end);
      for (std::uint64_t index = first; index < end; ++index) bytes += std::popcount(stretch.at(index).written);
    }
    marked[name] = {array, bytes};
  }
  return marked;
}

DumpedOutputs::DumpedOutputs(const Side& own, const Side& tried, Dumped what, IfUnlike if_unlike) {
  const auto expected = dumped_arrays(own, what);
  const auto actual = dumped_arrays(tried, what);
  const auto is_alike = [](const auto& a, const auto& b) {
    return a.first == b.first && a.second->bytes == b.second->bytes;
  };
  if (if_unlike == IfUnlike::Nothing && !std::ranges::equal(expected, actual, is_alike)) return;
  for (const auto& [name, array] : actual) {
    const auto other = expected.find(name);
    if (other == expected.end() || other->second->bytes != array->bytes) continue;
    files_[array->base] = {array->bytes, own.folder / file_name(other->second->base, what),
                           tried.folder / file_name(array->base, what)};
  }
}

std::vector<Allocation> DumpedOutputs::written() const {
  std::vector<Allocation> arrays;
  arrays.reserve(files_.size());
  for (const auto& [base, files] : files_) arrays.push_back({.base = base, .bytes = files.bytes});
  return arrays;
}

void DumpedOutputs::visit(const Allocation& array, const probes::ElementLayout& layout, std::uint64_t first,
                          std::uint64_t end, const Visit& visit) const {
  const Files& files = files_.at(array.base);
  const Stretch expected(files.own, layout.bytes, first, end);
  const Stretch actual(files.tried, layout.bytes, first, end);
  for (std::uint64_t index = first; index < end; ++index) visit(index, expected.at(index), actual.at(index));
}

}  // namespace wg::engine

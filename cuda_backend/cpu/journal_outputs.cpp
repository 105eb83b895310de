#include "cuda_backend/cpu/journal_outputs.h"

#include <algorithm>
#include <cstring>

namespace wg::engine::cpu {

std::vector<Allocation> JournalledOutputs::written() const {
  std::vector<Allocation> found;
  for (const auto& [base, allocation] : launch_.memory->map().by_base()) {
    const Region& region = *launch_.memory->find(base);
    if (base != launch_.workspace && (own_.touches(region) || trial_.touches(region))) found.push_back(allocation);
  }
  return found;
}

void JournalledOutputs::visit(const Allocation& array, const probes::ElementLayout& layout, std::uint64_t first,
                              std::uint64_t end, const Visit& visit) const {
  const Region& region = *launch_.memory->find(array.base);
  while (first < end) {
    const std::span<std::byte> place = UndoJournal::chunk_at(region, region.data + first * layout.bytes);
    const std::uint64_t chunk_end =
        std::min(end, (place.data() + place.size() - region.data) / std::uint64_t{layout.bytes});
    const UndoJournal::Chunk* own = own_.find(place.data());
    const UndoJournal::Chunk* trial = trial_.find(place.data());
    const UndoJournal::Chunk* before = own != nullptr ? own : trial;
    for (; before != nullptr && first < chunk_end; ++first) {
      const std::byte* at = region.data + first * layout.bytes;
      probes::Element expected{.written = own != nullptr ? own->written_at(at, layout.bytes) : 0};
      probes::Element actual{.written = trial != nullptr ? trial->written_at(at, layout.bytes) : 0};
      if (!before->bytes.empty()) std::memcpy(&expected.bits, &before->bytes[at - place.data()], layout.bytes);
      std::memcpy(&actual.bits, at, layout.bytes);
      visit(first, expected, actual);
    }
    first = chunk_end;
  }
}

std::vector<Allocation> MarkedReads::written() const {
  std::vector<Allocation> found;
  for (const auto& [base, allocation] : memory_.by_base()) {
    if (own_.touches(base)) found.push_back(allocation);
  }
  return found;
}

void MarkedReads::visit(const Allocation& array, const probes::ElementLayout& layout, std::uint64_t first,
                        std::uint64_t end, const Visit& visit) const {
  for (; first < end; ++first) {
    visit(first, {.written = own_.read_at(array.base, first * layout.bytes, layout.bytes)},
          {.written = trial_.read_at(array.base, first * layout.bytes, layout.bytes)});
  }
}

}  // namespace wg::engine::cpu

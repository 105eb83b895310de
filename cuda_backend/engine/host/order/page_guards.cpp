#include "cuda_backend/engine/host/order/page_guards.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <bit>

namespace wg::engine {
namespace {

bool protect(ByteRange pages, int rights) {
  return mprotect(std::bit_cast<void*>(pages.begin), pages.bytes(), rights) == 0;
}

/// Of the uses that write, or of the others.
std::vector<ByteRange> guarded_pages(const PendingUses& uses, bool of_writes) {
  std::vector<ByteRange> all;
  for (const PendingUse& use : uses.all()) {
    if (use.guarded.bytes() > 0 && (use.kind != UseKind::Reads) == of_writes) all.push_back(use.guarded);
  }
  std::ranges::sort(all, {}, &ByteRange::begin);
  ByteRanges joined;
  for (const ByteRange pages : all) joined.add(pages);
  return std::move(joined.list);
}

}  // namespace

ByteRange PageGuards::pages_around(ByteRange bytes) {
  const std::uint64_t page = getpagesize();
  return {bytes.begin / page * page, (bytes.end + page - 1) / page * page};
}

ByteRange PageGuards::pages_within(ByteRange bytes) {
  const std::uint64_t page = getpagesize();
  const std::uint64_t begin = (bytes.begin + page - 1) / page * page;
  return {begin, std::max(begin, bytes.end / page * page)};
}

void PageGuards::raise(const PendingUses& uses) {
  std::vector<ByteRange> taken;
  for (const bool of_writes : {false, true}) {
    for (const ByteRange pages : guarded_pages(uses, of_writes)) {
      are_up_ = true;
      if (protect(pages, of_writes ? PROT_NONE : PROT_READ)) taken.push_back(pages);
    }
  }
  if (are_up_) taken_ = std::move(taken);
}

void PageGuards::lower() {
  if (!are_up_) return;
  for (const ByteRange pages : taken_) protect(pages, PROT_READ | PROT_WRITE);
  are_up_ = false;
}

void PageGuards::open(ByteRange bytes) {
  const ByteRange wanted = pages_around(bytes);
  for (const ByteRange pages : taken_) {
    for (const ByteRange part : common_bytes({&wanted, 1}, {&pages, 1})) {
      // A process can have only so many stretches with rights of their own.
      if (are_up_ && !protect(part, PROT_READ | PROT_WRITE)) lower();
    }
  }
}

bool PageGuards::has_taken(std::uint64_t address) const {
  return std::ranges::any_of(taken_, [&](ByteRange pages) { return address - pages.begin < pages.bytes(); });
}

}  // namespace wg::engine

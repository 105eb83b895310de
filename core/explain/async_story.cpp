#include "core/explain/async_story.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <bit>

#include "core/analysis/arrays/elements.h"
#include "core/analysis/matrix/matrix_forms.h"
#include "core/analysis/opcodes/opcode.h"
#include "core/explain/wording.h"
#include "core/trace/cluster_address.h"
#include "core/trace/operands.h"

namespace wg {
namespace {

SiteWords arrival_words(const Opcode& opcode) {
  switch (opcode.barrier()) {
    case BarrierKind::Block:
    case BarrierKind::Cluster:
      return {"cluster arrival", "arrives at its cluster's barrier",
              "The threads tell the whole cluster that they are here, and go on without waiting."};
    case BarrierKind::InMemory:
      break;
    case BarrierKind::Copies:
    case BarrierKind::BulkCopies:
      return {"commit", "closes a group of copies",
              "The copies that a thread has started since its last commit become one group, which it can wait for."};
    case BarrierKind::Products:
      return {"commit", "closes a group of products",
              "The products that the warp has started since its last commit become one group, which it can wait for."};
  }
  if (opcode.mnemonic == Mnemonic::Cp) {
    return {"arrival", "has its copies arrive at a barrier",
            "Each thread's arrival at this barrier counts only once the copies that it has started are done."};
  }
  if (opcode.mnemonic != Mnemonic::Mbarrier) {
    return {"arrival", "reports its bytes to a barrier",
            "The barrier counts the bytes of this store, so that the block which gets them can wait for them."};
  }
  return {"arrival", "arrives at a barrier in memory",
          "The threads go on without waiting. The barrier's phase ends once all its arrivals and bytes have come."};
}

SiteWords wait_words(const Opcode& opcode) {
  switch (opcode.barrier()) {
    case BarrierKind::Block:
    case BarrierKind::Cluster:
      return {"cluster wait", "waits for its cluster",
              "No thread goes on until all threads of all blocks of the cluster have arrived."};
    case BarrierKind::InMemory:
      break;
    case BarrierKind::Copies:
    case BarrierKind::BulkCopies:
      return {"wait for copies", "waits for its copies",
              "Only now is the data of the finished groups safe to use. A thread waits for its own copies alone, so "
              "those of other threads need a barrier too."};
    case BarrierKind::Products:
      return {"wait for products", "waits for its products",
              "Only now are the sums of the finished groups in their registers, and their tiles free to be refilled."};
  }
  return {"wait", "waits at a barrier in memory",
          "The barrier's phase has ended, so what was written or copied before its arrivals is safe to read."};
}

SiteWords upkeep_words(const Opcode& opcode) {
  if (opcode.has(Modifier::Init)) {
    return {"barrier set-up", "sets up a barrier in memory",
            "Eight bytes of shared memory become a barrier, whose phases each take so many arrivals."};
  }
  if (opcode.has(Modifier::Inval))
    return {"barrier removal", "ends a barrier in memory", "Its eight bytes can now be used for something else."};
  if (opcode.has(Modifier::ExpectTx)) {
    return {"byte count", "tells a barrier of bytes to come",
            "The barrier's phase will not end until copies have brought these bytes."};
  }
  return {"byte count", "tells a barrier that bytes have come", "The barrier no longer waits for these bytes."};
}

SiteWords matrix_words(const Opcode& opcode) {
  if (opcode.mnemonic == Mnemonic::Movmatrix) {
    return {"transpose", "transposes a matrix with its warp",
            "The lanes trade the elements of a matrix of 8 × 8, register to register."};
  }
  if (opcode.mnemonic == Mnemonic::Wgmma) {
    return {"product", "starts a product with its warpgroup",
            "Four warps start one product, which reads shared memory by itself. They go on, and must wait for it "
            "before they use its sums or refill its tiles."};
  }
  return {"product", "multiplies tiles with its warp",
          "The tensor cores work out D = A × B + C. Each tile is spread over the registers of all 32 lanes."};
}

SiteWords texel_words(const Opcode& opcode) {
  constexpr const char* kUncounted = "Only the GPU knows where the texels lie, so this is counted as one request.";
  if (opcode.mnemonic == Mnemonic::Tex || opcode.mnemonic == Mnemonic::Tld4)
    return {"texture fetch", "reads a texture", kUncounted};
  if (opcode.mnemonic == Mnemonic::Suld) return {"surface load", "reads a surface", kUncounted};
  return {"surface store", "writes a surface", kUncounted};
}

/// `bits` is a ClusterAddress. The rank is left out, since the block's own is not known here.
std::string shared_array_text(std::span<const Array> arrays, std::uint64_t bits) {
  const auto array = array_at(arrays, Space::Shared, ClusterAddress::of(bits).offset);
  return array ? array_label(arrays[*array]) : "shared memory";
}

void tell_copy(const Site& site, std::span<const Array> arrays, std::uint64_t address, const TracedCopy& copy,
               Story& story) {
  const CopiedRows rows(copy);
  const TensorMap& map = rows.map();
  std::string from = shared_array_text(arrays, copy.other);
  std::string to = shared_array_text(arrays, address);
  if (copy_source(site) == Space::Global || copy_destination(site) == Space::Global) {
    const auto array = array_at(arrays, Space::Global, copy.axes != 0 ? map.base : copy.other);
    from = array ? array_label(arrays[*array]) : "global memory";
  }
  if (copy_destination(site) == Space::Global) std::swap(from, to);
  story.verdict = fmt::format("{} from {} to {}", bytes_text(rows.bytes()), from, to);
  if (copy.axes != 0) {
    const std::size_t axes = std::min(copy.axes, kMaxTensorAxes);
    story.sentences.push_back(fmt::format(
        "The box is {} elements at ({}), x first.{}", fmt::join(std::span(map.box).first(axes), " × "),
        fmt::join(std::span(copy.corner).first(axes), ", "),
        map.swizzle_bytes == 0 ? "" : fmt::format(" Shared memory has it swizzled by {} bytes.", map.swizzle_bytes)));
  }
  if (copy.multicast != 0)
    story.sentences.push_back(fmt::format("It reaches {} at once.", counted(std::popcount(copy.multicast), "block")));
}

void tell_product(const Site& site, Story& story) {
  const std::optional<ProductForm> form = product_form(site.opcode);
  story.verdict = "no memory is touched";
  if (!form) {
    if (mnemonic_of(site) == Mnemonic::Wgmma) story.verdict = "on the tensor cores";
    return;
  }
  story.verdict = fmt::format("{} × {} by {} × {}, in {}", form->m, form->k, form->k, form->n, name_of(form->a.type));
  story.sentences.push_back(fmt::format("{} {} multiply-adds.", form->by_warpgroup ? "This warp's share is" : "That is",
                                        grouped(form->flops() / 2)));
}

std::string barrier_verdict(const Site& site, std::span<const Array> arrays, std::uint64_t address,
                            std::uint32_t word) {
  const Opcode opcode = opcode_of(site);
  if (opcode.barrier() == BarrierKind::Cluster)
    return site.kind == SiteKind::Wait ? "all its blocks have arrived" : "the warp goes on";
  if (opcode.barrier() != BarrierKind::InMemory) {
    if (site.kind != SiteKind::Wait) return "the work goes on";
    return word == 0 ? "all groups are done"
                     : fmt::format("the last {} may go on", word == 1 ? "group" : counted(word, "group"));
  }
  const std::string barrier = shared_array_text(arrays, address);
  if (opcode.has(Modifier::Init)) return fmt::format("{} takes {}", barrier, counted(word, "arrival"));
  if (opcode.has(Modifier::ExpectTx)) return fmt::format("{} expects {}", barrier, bytes_text(word));
  return (site.kind == SiteKind::Wait ? "past " : "at ") + barrier;
}

}  // namespace

SiteWords words_of(const Site& site) {
  const Opcode opcode = opcode_of(site);
  if (site.kind == SiteKind::Arrive) return arrival_words(opcode);
  if (site.kind == SiteKind::Wait) return wait_words(opcode);
  if (site.kind == SiteKind::Upkeep) return upkeep_words(opcode);
  if (site.kind == SiteKind::Matrix) return matrix_words(opcode);
  if (site.kind == SiteKind::Texel) return texel_words(opcode);
  const char* name = opcode.has(Modifier::Tensor) ? "tensor copy" : "bulk copy";
  return {name, fmt::format("starts a {}", name),
          "One thread starts it and goes on. The bytes pass through no register, and are safe only after a wait."};
}

Story async_story(const Site& site, std::span<const Array> arrays, const WarpTrace& warp, const TraceEvent& event) {
  const SiteWords words = words_of(site);
  const bool has_vowel = words.name.starts_with('a');
  Story story{.action = fmt::format("{} at {} {}", lanes_text(event.mask()), has_vowel ? "an" : "a", words.name),
              .headline = capitalised(words.name),
              .sentences = {words.meaning}};
  const std::uint32_t lane = std::countr_zero(event.mask());
  const std::span<const std::uint32_t> operands = value_of(warp, event, lane);
  if (site.kind == SiteKind::Matrix) {
    tell_product(site, story);
  } else if (site.kind == SiteKind::Texel) {
    story.verdict = "through the texture unit";
  } else if (site.kind != SiteKind::BulkCopy) {
    story.verdict = barrier_verdict(site, arrays, address_of(warp, event, lane), operands.front());
  } else if (event.detail() == 0) {
    story.action = fmt::format("{} start{} a {}", lanes_text(event.mask()),
                               std::has_single_bit(event.mask()) ? "s" : "", words.name);
    tell_copy(site, arrays, address_of(warp, event, lane), operands_in<TracedCopy>(operands), story);
  } else {
    story.verdict = "out of bounds or misaligned";
    story.tone = Tone::Error;
    story.sentences = {"The bad copy was kept from touching memory, so that the trace could go on."};
  }
  return story;
}

std::string place_text(std::span<const Array> arrays, Space space, std::uint64_t address, std::uint32_t bytes) {
  if (space == Space::Cluster) {
    const ClusterAddress remote = ClusterAddress::of(address);
    return fmt::format("{} of rank {}", place_text(arrays, Space::Shared, remote.offset, bytes), remote.rank);
  }
  const auto array = array_at(arrays, space, address);
  return array ? element_text(arrays[*array], address, bytes) : fmt::format("{} {:#x}", space_name(space), address);
}

}  // namespace wg

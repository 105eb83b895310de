#include "cuda_backend/instrument/facts/plain_copies.h"

#include <set>

namespace wg::instrument {
namespace {

/// One component of a load's value.
struct Source {
  std::uint32_t site = 0;
  std::uint32_t byte = 0;

  auto operator<=>(const Source&) const = default;
};

/// How the registers of one function get their values, in whatever order its instructions run.
class Registers {
 public:
  Registers(const ptx::Instance& instance, const std::vector<Site>& sites) {
    for (const auto& [instruction, step] : instance.steps) {
      const std::vector<ptx::Operand>& operands = instruction->operands;
      if (step.site && instruction->access(ptx::LaneAccess::Kind::Read) != nullptr) {
        std::uint32_t byte = 0;
        for (const ptx::Operand& part : instruction->result()->components()) {
          loaded_.emplace(part.name, Source{*step.site, byte});
          byte += sites[*step.site].component_bytes;
        }
      } else if (instruction->is_one_of({Mnemonic::Mov, Mnemonic::Selp}) && !operands.empty() &&
                 operands[0].kind == ptx::Operand::Kind::Name) {
        // The last operand of selp only chooses between the two before it.
        for (const ptx::Operand& from :
             std::span(operands).first(std::min<std::size_t>(operands.size(), 3)).subspan(1)) {
          if (from.kind == ptx::Operand::Kind::Name) moved_.emplace(operands[0].name, from.name);
        }
      } else if (const ptx::Operand* result = instruction->result()) {
        for (const ptx::Operand& part : result->components()) computed_.insert(part.name);
      }
    }
  }

  /// The one load that the register can hold the result of. It may hold a constant at other times, but never a sum.
  [[nodiscard]] std::optional<Source> source_of(std::string_view name) const {
    std::set<Source> sources;
    std::set<std::string_view> seen{name};
    for (std::vector<std::string_view> open{name}; !open.empty();) {
      const std::string_view next = open.back();
      open.pop_back();
      if (computed_.contains(next)) return std::nullopt;
      for (auto [load, end] = loaded_.equal_range(next); load != end; ++load) sources.insert(load->second);
      for (auto [move, end] = moved_.equal_range(next); move != end; ++move) {
        if (seen.insert(move->second).second) open.push_back(move->second);
      }
    }
    return sources.size() == 1 ? std::optional(*sources.begin()) : std::nullopt;
  }

 private:
  std::multimap<std::string_view, Source> loaded_;
  std::multimap<std::string_view, std::string_view> moved_;
  std::set<std::string_view> computed_;
};

}  // namespace

void find_plain_copies(ptx::KernelCode& code) {
  for (const ptx::Instance& instance : code.instances) {
    const Registers registers(instance, code.sites);
    for (const auto& [instruction, step] : instance.steps) {
      if (step.site_count == 2 && code.sites[*step.site].kind == SiteKind::Load)
        code.sites[*step.site + 1].copies = static_cast<std::int32_t>(*step.site);
      if (!step.site || instruction->access(ptx::LaneAccess::Kind::Write) == nullptr) continue;
      Site& store = code.sites[*step.site];
      const std::span<const ptx::Operand> parts = instruction->operand(instruction->access()->value)->components();
      if (parts.empty()) continue;
      const std::optional<Source> first = registers.source_of(parts[0].name);
      bool is_plain = first && first->byte + store.bytes <= code.sites[first->site].bytes;
      for (std::uint32_t i = 1; is_plain && i < parts.size(); ++i) {
        is_plain = registers.source_of(parts[i].name) == Source{first->site, first->byte + i * store.component_bytes};
      }
      if (!is_plain) continue;
      store.copies = static_cast<std::int32_t>(first->site);
      store.copies_from_byte = first->byte;
    }
  }
}

}  // namespace wg::instrument

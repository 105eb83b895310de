#include "core/speed/kernel_code.h"

#include <algorithm>
#include <bit>
#include <map>
#include <ranges>
#include <string_view>

namespace wg {
namespace {

constexpr std::uint32_t kMostUnrolled = 16;
/// Counting, comparing and jumping, which joined turns do once.
constexpr double kLoopInstructions = 2.75;

class ListingReader {
 public:
  ListingReader(const Kernel& kernel, KernelCode& code) : kernel_(kernel), code_(code) {
    copies_.resize(kernel.ptx->origins.size());
    if (!kernel.sass) return;
    for (const LineOrigin& origin : kernel.sass->origins) {
      if (origin.ptx() >= 0 && std::cmp_less(origin.ptx(), copies_.size())) ++copies_[origin.ptx()];
    }
  }

  void read() {
    code_.stretches.emplace_back();
    std::size_t index = 0;
    for (const auto part : std::views::split(kernel_.ptx->text, '\n')) {
      if (index == copies_.size()) break;
      const std::string_view line(part.begin(), part.end());
      line.ends_with(':') ? add_label(line.substr(0, line.size() - 1)) : add_instruction(line, index);
      ++index;
    }
    for (const auto& [from, label] : jumps_) {
      if (const auto found = labels_.find(label); found != labels_.end()) code_.stretches[from].target = found->second;
    }
    for (const auto& [stretch, copies] : copies_by_stretch_) {
      if (code_.stretches[stretch].target == stretch) unroll(code_.stretches[stretch], copies);
    }
    code_.registers = static_cast<std::uint32_t>(registers_.size());
  }

 private:
  void end_stretch(bool goes_on) {
    if (goes_on) code_.stretches.back().next = code_.stretches.size();
    code_.stretches.emplace_back();
  }

  void add_label(std::string_view label) {
    if (!code_.stretches.back().instructions.empty()) end_stretch(true);
    labels_[label] = code_.stretches.size() - 1;
  }

  void add_registers(std::string_view text, std::vector<std::uint32_t>& list) {
    for (std::size_t at = text.find('%'); at != std::string_view::npos; at = text.find('%', at + 1)) {
      const std::string_view name = text.substr(at, text.find_first_of(" ,+]}|", at) - at);
      list.push_back(registers_.try_emplace(name, static_cast<std::uint32_t>(registers_.size())).first->second);
    }
  }

  void add_instruction(std::string_view text, std::size_t index) {
    const auto cut_word = [&] {
      const std::string_view word = text.substr(0, text.find(' '));
      text.remove_prefix(std::min(word.size() + 1, text.size()));
      return word;
    };
    const std::string_view guard = text.starts_with('@') ? cut_word() : "";
    const std::string_view opcode = cut_word();
    const LineOrigin& origin = kernel_.ptx->origins[index];
    CodeInstruction instruction{work_of(opcode, text), {origin.file(), origin.line()}};
    instruction.is_guarded = !guard.empty();
    instruction.is_read_only = opcode.find(".nc") != std::string_view::npos;
    const std::size_t results = text.starts_with('{') ? text.find('}') : text.starts_with('%') ? text.find(',') : 0;
    add_registers(text.substr(0, results), instruction.results);
    add_registers(text.substr(std::min(results, text.size())), instruction.inputs);
    add_registers(guard, instruction.inputs);
    if (origin.site() >= 0 && std::cmp_less(origin.site(), kernel_.sites.size())) {
      instruction.site = origin.site();
      const Site& site = kernel_.sites[*instruction.site];
      if (site.fused_into >= 0 || site.predicated) instruction.work = {};
    }
    const std::size_t stretch = code_.stretches.size() - 1;
    if (instruction.work.issued == 1 && copies_[index] > 0) copies_by_stretch_[stretch].push_back(copies_[index]);
    code_.stretches.back().instructions.push_back(std::move(instruction));
    if (opcode.starts_with("bra")) jumps_[stretch] = text;
    if (opcode.starts_with("bra") || opcode.starts_with("ret") || opcode == "exit" || opcode == "trap")
      end_stretch(!guard.empty());
  }

  /// Shorter versions of the loop take the turns that are left over, so 4 turns leave 4 + 2 + 1 copies.
  static void unroll(Stretch& loop, std::vector<std::uint32_t> copies) {
    std::ranges::sort(copies);
    loop.unrolled = std::min(std::bit_floor(copies[copies.size() / 2]), kMostUnrolled);
    loop.instructions.back().work.issued -= kLoopInstructions * (1 - 1.0 / loop.unrolled);
  }

  const Kernel& kernel_;
  KernelCode& code_;
  /// By line of PTX: its machine instructions.
  std::vector<std::uint32_t> copies_;
  std::map<std::size_t, std::vector<std::uint32_t>> copies_by_stretch_;
  std::map<std::string_view, std::uint32_t> registers_;
  std::map<std::string_view, std::size_t> labels_;
  std::map<std::size_t, std::string_view> jumps_;
};

}  // namespace

KernelCode::KernelCode(const Kernel& kernel) {
  if (!kernel.ptx || kernel.ptx->origins.empty()) return;
  is_whole = kernel.ptx->lines_left_out == 0;
  ListingReader(kernel, *this).read();
}

}  // namespace wg

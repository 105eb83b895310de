#include "cuda_backend/debug/host_lines.h"

#include <dwarf.h>
#include <libdwarf.h>

#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <span>

namespace wg::debug {
namespace {

/// All that libdwarf hands out is freed with the session.
class HostDwarf {
 public:
  HostDwarf(const std::filesystem::path& executable, const IndexOfFile& index_of) : index_of_(index_of) {
    Dwarf_Debug opened = nullptr;
    const int status =
        dwarf_init_path(executable.c_str(), nullptr, 0, DW_GROUPNUMBER_ANY, nullptr, nullptr, &opened, &error_);
    if (status == DW_DLV_ERROR) dwarf_dealloc_error(nullptr, error_);
    if (status == DW_DLV_OK) session_.reset(opened);
  }

  std::vector<wire::HostRange> ranges() {
    while (Dwarf_Die unit = next_unit()) {
      char** names = nullptr;
      Dwarf_Signed count = 0;
      if (dwarf_srcfiles(unit, &names, &count, &error_) != DW_DLV_OK) continue;
      // Before version 5, files count from 1.
      files_.assign(version_ < 5 ? 1 : 0, -1);
      for (const char* name : std::span(names, count)) files_.push_back(index_of_(name));
      unit_base_ = get<Dwarf_Addr>(dwarf_lowpc, unit).value_or(0);
      add_inlined_calls(unit);
      add_rows(unit);
    }
    std::vector<wire::HostRange> all;
    for (auto stretch = starts_.begin(); stretch != starts_.end() && std::next(stretch) != starts_.end(); ++stretch) {
      const auto& [file, line] = stretch->second;
      if (file >= 0) all.emplace_back(stretch->first, std::next(stretch)->first, file, line);
    }
    return all;
  }

 private:
  struct Line {
    std::int32_t file = -1;
    std::uint32_t line = 0;
  };

  template <class Value>
  std::optional<Value> get(auto function, auto... of) {
    Value value{};
    return function(of..., &value, &error_) == DW_DLV_OK ? std::optional(value) : std::nullopt;
  }

  std::uint64_t number(Dwarf_Die die, Dwarf_Half which) {
    const std::optional<Dwarf_Attribute> attribute = get<Dwarf_Attribute>(dwarf_attr, die, which);
    return attribute ? get<Dwarf_Unsigned>(dwarf_formudata, *attribute).value_or(0) : 0;
  }

  Dwarf_Die next_unit() {
    Dwarf_Die unit = nullptr;
    Dwarf_Unsigned wide = 0;
    Dwarf_Half narrow = 0;
    Dwarf_Sig8 signature{};
    const bool is_read =
        session_ && dwarf_next_cu_header_e(session_.get(), 1, &unit, &wide, &version_, &wide, &narrow, &narrow, &narrow,
                                           &signature, &wide, &wide, &narrow, &error_) == DW_DLV_OK;
    return is_read ? unit : nullptr;
  }

  /// Replaces what was known of these addresses, if the file is the user's. A linker puts code that it drops at 0.
  void assign(std::uint64_t begin, std::uint64_t end, std::uint64_t file, std::uint64_t line) {
    if (begin == 0 || begin >= end || file >= files_.size() || files_[file] < 0 || line == 0) return;
    const Line after = std::prev(starts_.upper_bound(end))->second;
    starts_.erase(starts_.lower_bound(begin), starts_.upper_bound(end));
    starts_[begin] = {files_[file], static_cast<std::uint32_t>(line)};
    starts_[end] = after;
  }

  using Stretches = std::vector<std::pair<std::uint64_t, std::uint64_t>>;

  Stretches listed_stretches(Dwarf_Die die, Dwarf_Attribute list) {
    Stretches stretches;
    const std::uint64_t offset = get<Dwarf_Off>(dwarf_global_formref, list).value_or(0);
    Dwarf_Unsigned unused = 0;
    if (version_ < 5) {
      Dwarf_Ranges* entries = nullptr;
      Dwarf_Signed count = 0;
      if (dwarf_get_ranges_b(session_.get(), offset, die, &unused, &entries, &count, &unused, &error_) != DW_DLV_OK)
        return {};
      std::uint64_t base = unit_base_;
      for (const Dwarf_Ranges& entry : std::span(entries, count)) {
        if (entry.dwr_type == DW_RANGES_ADDRESS_SELECTION) base = entry.dwr_addr2;
        if (entry.dwr_type == DW_RANGES_ENTRY) stretches.emplace_back(base + entry.dwr_addr1, base + entry.dwr_addr2);
      }
      return stretches;
    }
    Dwarf_Rnglists_Head head = nullptr;
    Dwarf_Unsigned count = 0;
    const Dwarf_Half form = get<Dwarf_Half>(dwarf_whatform, list).value_or(0);
    const std::uint64_t place = form == DW_FORM_rnglistx ? number(die, DW_AT_ranges) : offset;
    if (dwarf_rnglists_get_rle_head(list, form, place, &head, &count, &unused, &error_) != DW_DLV_OK) return {};
    const std::unique_ptr<Dwarf_Rnglists_Head_s, decltype(&dwarf_dealloc_rnglists_head)> owner(
        head, dwarf_dealloc_rnglists_head);
    for (Dwarf_Unsigned index = 0; index < count; ++index) {
      unsigned length = 0;
      unsigned kind = 0;
      Dwarf_Bool is_unknown = 0;
      Dwarf_Unsigned begin = 0;
      Dwarf_Unsigned end = 0;
      if (dwarf_get_rnglists_entry_fields_a(head, index, &length, &kind, &unused, &unused, &is_unknown, &begin, &end,
                                            &error_) == DW_DLV_OK &&
          is_unknown == 0 && kind != DW_RLE_end_of_list && kind != DW_RLE_base_address &&
          kind != DW_RLE_base_addressx) {
        stretches.emplace_back(begin, end);
      }
    }
    return stretches;
  }

  Stretches stretches_of(Dwarf_Die die) {
    if (const auto list = get<Dwarf_Attribute>(dwarf_attr, die, DW_AT_ranges)) return listed_stretches(die, *list);
    const std::uint64_t begin = get<Dwarf_Addr>(dwarf_lowpc, die).value_or(0);
    return {{begin, begin + number(die, DW_AT_high_pc)}};
  }

  /// Inner calls come later, and so replace outer ones.
  void add_inlined_calls(Dwarf_Die die) {
    if (get<Dwarf_Half>(dwarf_tag, die) == DW_TAG_inlined_subroutine) {
      const std::uint64_t file = number(die, DW_AT_call_file);
      if (file < files_.size() && files_[file] >= 0) {
        for (const auto& [begin, end] : stretches_of(die)) assign(begin, end, file, number(die, DW_AT_call_line));
      }
    }
    for (std::optional<Dwarf_Die> child = get<Dwarf_Die>(dwarf_child, die); child;) {
      add_inlined_calls(*child);
      const std::optional<Dwarf_Die> next = get<Dwarf_Die>(dwarf_siblingof_c, *child);
      dwarf_dealloc_die(*child);
      child = next;
    }
  }

  void add_rows(Dwarf_Die unit) {
    Dwarf_Line_Context table = nullptr;
    Dwarf_Unsigned version = 0;
    Dwarf_Small tables = 0;
    if (dwarf_srclines_b(unit, &version, &tables, &table, &error_) != DW_DLV_OK) return;
    const std::unique_ptr<Dwarf_Line_Context_s, decltype(&dwarf_srclines_dealloc_b)> owner(table,
                                                                                           dwarf_srclines_dealloc_b);
    Dwarf_Line* rows = nullptr;
    Dwarf_Signed count = 0;
    if (dwarf_srclines_from_linecontext(table, &rows, &count, &error_) != DW_DLV_OK) return;
    bool is_dropped = false;
    for (Dwarf_Signed i = 0; i + 1 < count; ++i) {
      const std::uint64_t address = get<Dwarf_Addr>(dwarf_lineaddr, rows[i]).value_or(0);
      const bool is_last = get<Dwarf_Bool>(dwarf_lineendsequence, rows[i]).value_or(1) != 0;
      is_dropped = !is_last && (is_dropped || address == 0);
      if (is_last || is_dropped) continue;
      assign(address, get<Dwarf_Addr>(dwarf_lineaddr, rows[i + 1]).value_or(0),
             get<Dwarf_Unsigned>(dwarf_line_srcfileno, rows[i]).value_or(0),
             get<Dwarf_Unsigned>(dwarf_lineno, rows[i]).value_or(0));
    }
  }

  const IndexOfFile& index_of_;
  Dwarf_Error error_ = nullptr;
  std::unique_ptr<Dwarf_Debug_s, decltype(&dwarf_finish)> session_{nullptr, dwarf_finish};
  /// Of the unit that is being read.
  Dwarf_Half version_ = 0;
  std::uint64_t unit_base_ = 0;
  std::vector<std::int32_t> files_;
  /// Each stretch lasts until the next starts.
  std::map<std::uint64_t, Line> starts_{{0, {}}};
};

}  // namespace

std::vector<wire::HostRange> read_host_ranges(const std::filesystem::path& executable, const IndexOfFile& index_of) {
  return HostDwarf(executable, index_of).ranges();
}

}  // namespace wg::debug

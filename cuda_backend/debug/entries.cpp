#include "cuda_backend/debug/entries.h"

#include <dwarf.h>
#include <libdwarf.h>

#include <memory>
#include <span>
#include <stdexcept>

namespace wg::debug {
namespace {

std::vector<Sections::Section>& sections_in(void* object) { return static_cast<Sections*>(object)->all(); }

/// libdwarf takes an object as ELF has it, where section 0 is empty.
constexpr Dwarf_Obj_Access_Methods_a kInMemory = {
    .om_get_section_info =
        [](void* object, Dwarf_Unsigned index, Dwarf_Obj_Access_Section_a* info, int*) {
          *info = {.as_name = ""};
          if (index == 0) return DW_DLV_OK;
          const Sections::Section& section = sections_in(object)[index - 1];
          *info = {.as_name = section.name.c_str(), .as_size = section.bytes.size(), .as_entrysize = 1};
          return DW_DLV_OK;
        },
    .om_get_byte_order = [](void*) -> Dwarf_Small { return DW_END_little; },
    .om_get_length_size = [](void*) -> Dwarf_Small { return 4; },
    .om_get_pointer_size = [](void*) -> Dwarf_Small { return 8; },
    .om_get_filesize =
        [](void* object) {
          Dwarf_Unsigned bytes = 1;
          for (const Sections::Section& section : sections_in(object)) bytes += section.bytes.size();
          return bytes;
        },
    .om_get_section_count = [](void* object) -> Dwarf_Unsigned { return sections_in(object).size() + 1; },
    .om_load_section =
        [](void* object, Dwarf_Unsigned index, Dwarf_Small** data, int*) {
          if (index == 0) return DW_DLV_NO_ENTRY;
          *data = sections_in(object)[index - 1].bytes.data();
          return DW_DLV_OK;
        },
};

/// All that libdwarf hands out is freed with the session.
class Session {
 public:
  explicit Session(Sections& sections) : object_{&sections, &kInMemory} {
    Dwarf_Debug opened = nullptr;
    const int status = dwarf_object_init_b(&object_, nullptr, nullptr, DW_GROUPNUMBER_ANY, &opened, &error_);
    if (status == DW_DLV_ERROR) dwarf_dealloc_error(nullptr, error_);
    if (status != DW_DLV_OK) throw std::runtime_error("it has no DWARF");
    session_.reset(opened);
  }

  Entry unit() {
    Dwarf_Die die = nullptr;
    // It writes every field of the header.
    Dwarf_Unsigned wide = 0;
    Dwarf_Half narrow = 0;
    Dwarf_Sig8 signature{};
    if (!found(dwarf_next_cu_header_e(session_.get(), 1, &die, &wide, &narrow, &wide, &narrow, &narrow, &narrow,
                                      &signature, &wide, &wide, &narrow, &error_))) {
      throw std::runtime_error("its DWARF has no unit");
    }
    return read(die);
  }

 private:
  bool found(int status) const {
    if (status == DW_DLV_ERROR) throw std::runtime_error(dwarf_errmsg(error_));
    return status == DW_DLV_OK;
  }

  template <class Value>
  Value get(auto function, auto of) {
    Value value{};
    found(function(of, &value, &error_));
    return value;
  }

  std::vector<Entry::Operation> expression(Dwarf_Attribute attribute) {
    Dwarf_Loc_Head_c list = nullptr;
    Dwarf_Unsigned count = 0;
    if (!found(dwarf_get_loclist_c(attribute, &list, &count, &error_))) return {};
    const std::unique_ptr<Dwarf_Loc_Head_c_s, decltype(&dwarf_dealloc_loc_head_c)> owner(list,
                                                                                         dwarf_dealloc_loc_head_c);
    Dwarf_Locdesc_c only = nullptr;
    Dwarf_Small small = 0;
    Dwarf_Bool flag = 0;
    Dwarf_Unsigned unused = 0;
    if (count == 0 || !found(dwarf_get_locdesc_entry_d(list, 0, &small, &unused, &unused, &flag, &unused, &unused,
                                                       &count, &only, &small, &unused, &unused, &error_))) {
      return {};
    }
    std::vector<Entry::Operation> operations;
    for (Dwarf_Unsigned index = 0; index < count; ++index) {
      Dwarf_Unsigned operand = 0;
      found(dwarf_get_location_op_value_c(only, index, &small, &operand, &unused, &unused, &unused, &error_));
      operations.push_back({small, operand});
    }
    return operations;
  }

  void add(Entry& entry, Dwarf_Attribute attribute) {
    const auto which = get<Dwarf_Half>(dwarf_whatattr, attribute);
    switch (get<Dwarf_Half>(dwarf_whatform, attribute)) {
      case DW_FORM_string:
        if (which == DW_AT_name) entry.name = get<char*>(dwarf_formstring, attribute);
        if (which == DW_AT_MIPS_linkage_name) entry.symbol = get<char*>(dwarf_formstring, attribute);
        break;
      case DW_FORM_addr:
        entry.numbers[which] = get<Dwarf_Addr>(dwarf_formaddr, attribute);
        break;
      case DW_FORM_ref4:
      case DW_FORM_ref_addr:
        entry.numbers[which] = get<Dwarf_Off>(dwarf_global_formref, attribute);
        break;
      case DW_FORM_data1:
      case DW_FORM_data2:
      case DW_FORM_data4:
      case DW_FORM_data8:
      case DW_FORM_udata:
        entry.numbers[which] = get<Dwarf_Unsigned>(dwarf_formudata, attribute);
        break;
      case DW_FORM_block1:
        if (which == DW_AT_location || which == DW_AT_data_member_location) entry.location = expression(attribute);
        break;
      default:
        break;
    }
  }

  Entry read(Dwarf_Die die) {
    Entry entry{.offset = get<Dwarf_Off>(dwarf_dieoffset, die), .tag = get<Dwarf_Half>(dwarf_tag, die)};
    Dwarf_Attribute* attributes = nullptr;
    Dwarf_Signed count = 0;
    found(dwarf_attrlist(die, &attributes, &count, &error_));
    for (Dwarf_Attribute attribute : std::span(attributes, count)) {
      add(entry, attribute);
      dwarf_dealloc_attribute(attribute);
    }
    dwarf_dealloc(session_.get(), static_cast<void*>(attributes), DW_DLA_LIST);
    for (auto* child = get<Dwarf_Die>(dwarf_child, die); child != nullptr;) {
      entry.children.push_back(read(child));
      auto* next = get<Dwarf_Die>(dwarf_siblingof_c, child);
      dwarf_dealloc_die(child);
      child = next;
    }
    return entry;
  }

  Dwarf_Obj_Access_Interface_a object_;
  Dwarf_Error error_ = nullptr;
  std::unique_ptr<Dwarf_Debug_s, decltype(&dwarf_object_finish)> session_{nullptr, dwarf_object_finish};
};

}  // namespace

std::optional<std::uint64_t> Entry::number(std::uint16_t attribute) const {
  const auto found = numbers.find(attribute);
  return found == numbers.end() ? std::nullopt : std::optional(found->second);
}

Entry read_entries(Sections& sections) { return Session(sections).unit(); }

}  // namespace wg::debug

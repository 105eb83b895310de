#include "cuda_backend/plan/plan.h"

#include "core/trace/codec.h"

namespace wg {

template <class Table>
std::string pack_table(const Table& table) {
  flatbuffers::FlatBufferBuilder bytes;
  bytes.Finish(Table::TableType::Pack(bytes, &table));
  return {reinterpret_cast<const char*>(bytes.GetBufferPointer()), bytes.GetSize()};
}

template <class Table>
Table unpack_table(std::string_view bytes) {
  const auto* first = reinterpret_cast<const std::uint8_t*>(bytes.data());
  flatbuffers::Verifier verifier(first, bytes.size());
  if (!verifier.VerifyBuffer<typename Table::TableType>()) throw MalformedData("a message about a module is damaged");
  Table table;
  flatbuffers::GetRoot<typename Table::TableType>(first)->UnPackTo(&table);
  return table;
}

template std::string pack_table(const ModuleRequest&);
template std::string pack_table(const PlannedModule&);
template std::string pack_table(const ProgramCode&);
template std::string pack_table(const HostLines&);
template HostLines unpack_table(std::string_view);
template ModuleRequest unpack_table(std::string_view);
template PlannedModule unpack_table(std::string_view);
template ProgramCode unpack_table(std::string_view);

}  // namespace wg

// What the stock host program is told on its stdin: one launch, and how to make its arguments.
#pragma once

#include <cstdint>
#include <iomanip>
#include <istream>
#include <ostream>
#include <string>
#include <vector>

#include "core/source/launch_form.h"
#include "core/trace/values.h"

namespace wg::build {

enum class NumberKind : char { Signed = 's', Unsigned = 'u', Float = 'f', Half = 'h', Bfloat = 'b', Opaque = 'o' };

struct HostArgument {
  std::string name;
  NumberKind kind = NumberKind::Opaque;
  /// Of the value, or of one number in the array.
  std::uint32_t bytes = 0;
  /// The numbers in the array; 0 for an argument that is passed by value.
  std::uint64_t count = 0;
  Fill fill = Fill::Zeros;
  /// Whether the array is printed after the launch.
  bool is_output = false;
  /// The start of a value; the rest is zero.
  std::uint64_t bits = 0;
};

struct HostJob {
  std::string image_file;
  std::string symbol;
  Dim3 grid;
  Dim3 block;
  std::uint64_t shared_bytes = 0;
  std::vector<HostArgument> arguments;
};

inline std::ostream& operator<<(std::ostream& out, const HostJob& job) {
  out << std::quoted(job.image_file) << ' ' << job.symbol;
  for (const Dim3 shape : {job.grid, job.block}) out << ' ' << shape.x << ' ' << shape.y << ' ' << shape.z;
  out << ' ' << job.shared_bytes << ' ' << job.arguments.size() << '\n';
  for (const HostArgument& one : job.arguments) {
    out << std::quoted(one.name) << ' ' << static_cast<char>(one.kind) << ' ' << one.bytes << ' ' << one.count << ' '
        << static_cast<int>(one.fill) << ' ' << one.is_output << ' ' << one.bits << '\n';
  }
  return out;
}

inline std::istream& operator>>(std::istream& in, HostJob& job) {
  in >> std::quoted(job.image_file) >> job.symbol;
  for (Dim3* shape : {&job.grid, &job.block}) in >> shape->x >> shape->y >> shape->z;
  std::size_t count = 0;
  in >> job.shared_bytes >> count;
  job.arguments.resize(count);
  for (HostArgument& one : job.arguments) {
    char kind = 0;
    int fill = 0;
    in >> std::quoted(one.name) >> kind >> one.bytes >> one.count >> fill >> one.is_output >> one.bits;
    one.kind = static_cast<NumberKind>(kind);
    one.fill = static_cast<Fill>(fill);
  }
  return in;
}

}  // namespace wg::build

// The file is one Zstandard frame. It holds the GPU's name and the number of random cases, a line each; then for each
// form its text and the size of its results, a line each, and those bytes.
#include "tests/arithmetic/forms/measurements.h"

#include <xxhash.h>
#include <zstd.h>

#include <cstring>
#include <sstream>
#include <stdexcept>

#include "core/system/files.h"

namespace wg::test {
namespace {

constexpr int kCompressionLevel = 17;

std::string hash_of(std::span<const Values> inputs) {
  const XXH64_hash_t hash = XXH3_64bits(inputs.data(), inputs.size_bytes());
  return {reinterpret_cast<const char*>(&hash), sizeof hash};
}

std::size_t bytes_in(const Value& value) { return (bits_in(value.type) + 7) / 8; }

}  // namespace

std::string pack(const Form& form, std::span<const Values> inputs, std::span<const Values> results) {
  std::string packed = hash_of(inputs);
  for (std::size_t i = 0; i < form.results.size(); ++i) {
    for (const Values& values : results)
      packed.append(reinterpret_cast<const char*>(&values[i]), bytes_in(form.results[i]));
  }
  return packed;
}

std::vector<Values> unpack(const Form& form, std::span<const Values> inputs, std::string_view packed) {
  const std::string hash = hash_of(inputs);
  if (!packed.starts_with(hash)) throw std::runtime_error(form.text + " was measured with other inputs");
  packed.remove_prefix(hash.size());
  std::vector<Values> results(inputs.size());
  for (std::size_t i = 0; i < form.results.size(); ++i) {
    const std::size_t bytes = bytes_in(form.results[i]);
    if (packed.size() < bytes * results.size()) throw std::runtime_error(form.text + " has too few results");
    for (Values& values : results) {
      std::memcpy(&values[i], packed.data(), bytes);
      packed.remove_prefix(bytes);
    }
  }
  return results;
}

void save(const Measurements& measurements, const std::filesystem::path& path) {
  std::ostringstream out;
  out << measurements.gpu << '\n' << measurements.random_cases << '\n';
  for (const auto& [text, packed] : measurements.results) out << text << '\n' << packed.size() << '\n' << packed;
  const std::string_view plain = out.view();
  std::string frame(ZSTD_compressBound(plain.size()), '\0');
  const std::size_t size = ZSTD_compress(frame.data(), frame.size(), plain.data(), plain.size(), kCompressionLevel);
  if (ZSTD_isError(size) != 0) throw std::runtime_error(ZSTD_getErrorName(size));
  write_file(path, std::string_view(frame).substr(0, size));
}

Measurements load(const std::filesystem::path& path) {
  const auto damaged = [&] { return std::runtime_error(path.string() + " is not a file of measured forms"); };
  const std::string frame = read_file(path);
  const auto size = ZSTD_getFrameContentSize(frame.data(), frame.size());
  if (size == ZSTD_CONTENTSIZE_ERROR || size == ZSTD_CONTENTSIZE_UNKNOWN) throw damaged();
  std::string plain(size, '\0');
  if (ZSTD_decompress(plain.data(), plain.size(), frame.data(), frame.size()) != size) throw damaged();

  std::istringstream in(std::move(plain));
  Measurements measurements;
  std::getline(in, measurements.gpu);
  if (!(in >> measurements.random_cases).ignore()) throw damaged();
  for (std::string text; std::getline(in, text);) {
    std::size_t bytes = 0;
    if (!(in >> bytes).ignore() || bytes > size) throw damaged();
    std::string packed(bytes, '\0');
    if (!in.read(packed.data(), static_cast<std::streamsize>(bytes))) throw damaged();
    measurements.results[text] = std::move(packed);
  }
  return measurements;
}

}  // namespace wg::test

#include "app/remote/messages.h"

#include <cstring>

#include "core/trace/codec.h"

namespace wg::app::remote {
namespace {

/// Follows the body, which so stays aligned. The line end makes a launcher that waits for whole lines pass it on.
struct Trailer {
  std::uint32_t run = 0;
  Kind kind = Kind::Beat;
  std::array<char, 3> end{'w', 'g', '\n'};
};

/// Each value's parts, in order, for both directions.
auto parts(Bundle& it) { return std::tie(it.files, it.folders); }
auto parts(Job& it) { return std::tie(it.options, it.bundle, it.dumped_launch); }
auto parts(SessionOptions& it) {
  return std::tie(it.inputs, it.build, it.engine, it.gpu_profile, it.engine_settings, it.program_arguments,
                  it.environment, it.working_folder, it.passes_all_output);
}
auto parts(build::BuildOptions& it) {
  return std::tie(it.include_folders, it.defines, it.library_folders, it.libraries, it.nvcc_flags, it.debug,
                  it.overlays, it.stand_ins, it.launch.kernel, it.launch.values, it.launch.fills);
}
auto parts(build::BuildFacts& it) { return std::tie(it.paths, it.form, it.outline); }
auto parts(LaunchOutline& it) { return std::tie(it.kernel, it.begin); }
auto parts(LaunchForm& it) { return std::tie(it.kernels, it.kernel, it.fields); }
auto parts(FormField& it) { return std::tie(it.kind, it.name, it.note, it.value, it.fill); }
auto parts(DumpPiece& it) { return std::tie(it.base, it.bytes); }
auto parts(Checkup& it) { return std::tie(it.checks, it.can_run, it.conclusion); }
auto parts(Check& it) { return std::tie(it.subject, it.is_found, it.text); }
template <class First, class Second>
auto parts(std::pair<First, Second>& it) {
  return std::tie(it.first, it.second);
}

template <class Number>
constexpr Number kLargest = std::numeric_limits<Number>::max();
template <>
constexpr auto kLargest<Fill> = Fill::Random;
template <>
constexpr auto kLargest<FormField::Kind> = FormField::Kind::Buffer;
template <>
constexpr auto kLargest<EngineChoice> = EngineChoice::Cpu;

/// A number is 64 bits. A string, a list and an optional follow their length.
template <class Value>
void put(Bytes& bytes, Value& value) {
  const auto put_copy = [&](auto copy) { put(bytes, copy); };
  if constexpr (std::is_scalar_v<Value>) {
    const auto number = std::bit_cast<std::array<std::uint8_t, 8>>(static_cast<std::uint64_t>(value));
    for (const std::uint8_t byte : number) bytes.push_back(byte);
  } else if constexpr (std::is_same_v<Value, Configure>) {
    const Bytes command = encode(Command(value));
    put_copy(std::string(command.begin(), command.end()));
  } else if constexpr (std::is_same_v<Value, Kernel> || std::is_same_v<Value, LaunchBegin>) {
    const Bytes event = encode(Event(value));
    put_copy(std::string(event.begin(), event.end()));
  } else if constexpr (std::is_convertible_v<Value, std::string>) {
    const std::string& text = value;
    put_copy(text.size());
    bytes.insert(bytes.end(), text.begin(), text.end());
  } else if constexpr (requires { value.has_value(); }) {
    put_copy(value.has_value());
    if (value) put(bytes, *value);
  } else if constexpr (std::ranges::range<Value>) {
    put_copy(value.size());
    for (auto& entry : value) put(bytes, entry);
  } else {
    std::apply([&](auto&... part) { (put(bytes, part), ...); }, parts(value));
  }
}

class Reader {
 public:
  explicit Reader(std::span<const std::uint8_t> bytes) : rest_(bytes) {}

  template <class Value>
  Value get() {
    Value value{};
    if constexpr (std::is_scalar_v<Value>) {
      std::uint64_t number = 0;
      std::memcpy(&number, take(sizeof number).data(), sizeof number);
      if (number > static_cast<std::uint64_t>(kLargest<Value>)) throw MalformedData("a number is out of range");
      value = static_cast<Value>(number);
    } else if constexpr (std::is_same_v<Value, Configure>) {
      const auto bytes = take(get<std::uint64_t>());
      const Command command = decode_command(Bytes(bytes.begin(), bytes.end()));
      if (!std::holds_alternative<Configure>(command)) throw MalformedData("a run has no settings");
      value = std::get<Configure>(command);
    } else if constexpr (std::is_same_v<Value, Kernel> || std::is_same_v<Value, LaunchBegin>) {
      const auto bytes = take(get<std::uint64_t>());
      Event event = decode_event(Bytes(bytes.begin(), bytes.end()));
      if (!std::holds_alternative<Value>(event)) throw MalformedData("an outline holds another event");
      value = std::get<Value>(std::move(event));
    } else if constexpr (std::is_convertible_v<Value, std::string>) {
      const auto text = take(get<std::uint64_t>());
      value = std::string(text.begin(), text.end());
    } else if constexpr (requires { value.has_value(); }) {
      if (get<bool>()) value = get<typename Value::value_type>();
    } else if constexpr (std::ranges::range<Value>) {
      // It grows with what the message really holds, so a false length allocates nothing.
      for (auto left = get<std::uint64_t>(); left > 0; --left) {
        if constexpr (requires { typename Value::mapped_type; }) {
          value.insert(get<std::pair<typename Value::key_type, typename Value::mapped_type>>());
        } else {
          value.insert(value.end(), get<typename Value::value_type>());
        }
      }
    } else {
      std::apply([this]<class... Parts>(Parts&... part) { ((part = this->get<Parts>()), ...); }, parts(value));
    }
    return value;
  }

 private:
  std::span<const std::uint8_t> take(std::uint64_t count) {
    if (count > rest_.size()) throw MalformedData("a message claims more than it holds");
    return std::exchange(rest_, rest_.subspan(count)).first(count);
  }

  std::span<const std::uint8_t> rest_;
};

}  // namespace

std::string_view link_version() { return WG_LINK_VERSION; }

bool send(const Channel& channel, Message message) {
  const auto trailer = std::bit_cast<std::array<std::uint8_t, sizeof(Trailer)>>(Trailer{message.run, message.kind});
  for (const std::uint8_t byte : trailer) message.body.push_back(byte);
  return channel.send(message.body);
}

std::optional<Message> receive(const Channel& channel) {
  std::optional<Bytes> bytes = channel.receive();
  if (!bytes) return std::nullopt;
  if (bytes->size() < sizeof(Trailer)) throw MalformedData("a message is too short");
  Trailer trailer;
  std::memcpy(&trailer, &*(bytes->end() - sizeof trailer), sizeof trailer);
  if (trailer.end != Trailer().end || trailer.kind >= Kind::Lost)
    throw MalformedData("a message is of an unknown kind");
  bytes->resize(bytes->size() - sizeof trailer);
  return Message{trailer.kind, trailer.run, std::move(*bytes)};
}

template <class Body>
Bytes pack(Body body) {
  Bytes bytes;
  put(bytes, body);
  return bytes;
}

template <class Body>
Body unpack(std::span<const std::uint8_t> bytes) {
  return Reader(bytes).get<Body>();
}

template Bytes pack(Job);
template Bytes pack(Bundle);
template Bytes pack(build::BuildFacts);
template Bytes pack(DumpPiece);
template Bytes pack(Checkup);
template Job unpack(std::span<const std::uint8_t>);
template build::BuildFacts unpack(std::span<const std::uint8_t>);
template DumpPiece unpack(std::span<const std::uint8_t>);
template Checkup unpack(std::span<const std::uint8_t>);

}  // namespace wg::app::remote

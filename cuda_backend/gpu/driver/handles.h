// Owners of driver objects.
#pragma once

#include <bit>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "cuda_backend/gpu/driver/driver.h"

namespace wg::engine::gpu {

/// Waits for no other stream.
class Stream {
 public:
  explicit Stream(const Driver& driver) : driver_(&driver) {
    if (driver.spare_streams.empty()) {
      driver.check(driver.stream_create(&stream_, CU_STREAM_NON_BLOCKING));
    } else {
      stream_ = driver.spare_streams.back();
      driver.spare_streams.pop_back();
    }
  }
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream() { driver_->spare_streams.push_back(stream_); }

  [[nodiscard]] CUstream get() const { return stream_; }
  void synchronize() const { driver_->check(driver_->stream_synchronize(get())); }

  /// Either address may be the host's or a device's.
  void copy(std::uint64_t to, std::uint64_t from, std::size_t bytes) const {
    if (bytes > 0) driver_->check(driver_->copy(to, from, bytes, get()));
  }

  void fill(std::uint64_t address, std::size_t bytes, unsigned char value) const {
    driver_->check(driver_->fill(address, value, bytes, get()));
  }
  void zero(std::uint64_t address, std::size_t bytes) const { fill(address, bytes, 0); }

  /// Returns when the values have arrived.
  template <class T>
  [[nodiscard]] std::vector<T> download(const T* device, std::size_t count) const {
    std::vector<T> values(count);
    copy(reinterpret_cast<std::uint64_t>(values.data()), reinterpret_cast<std::uint64_t>(device), count * sizeof(T));
    synchronize();
    return values;
  }

  /// Fills `to` with rows of `width` bytes that lie `pitch` apart on the device. Returns when they have arrived.
  void download_rows(std::span<unsigned char> to, const unsigned char* device, std::size_t width,
                     std::size_t pitch) const {
    const CUDA_MEMCPY3D rows{.srcMemoryType = CU_MEMORYTYPE_DEVICE,
                             .srcDevice = reinterpret_cast<CUdeviceptr>(device),
                             .srcPitch = pitch,
                             .srcHeight = to.size() / width,
                             .dstMemoryType = CU_MEMORYTYPE_HOST,
                             .dstHost = to.data(),
                             .dstPitch = width,
                             .dstHeight = to.size() / width,
                             .WidthInBytes = width,
                             .Height = to.size() / width,
                             .Depth = 1};
    driver_->check(driver_->copy_3d(&rows, get()));
    synchronize();
  }

  /// Returns when the values have arrived.
  template <class T>
  void upload(const T* device, std::span<const T> values) const {
    copy(reinterpret_cast<std::uint64_t>(device), reinterpret_cast<std::uint64_t>(values.data()), values.size_bytes());
    synchronize();
  }

 private:
  const Driver* driver_;
  CUstream stream_ = nullptr;
};

class TimeStamp {
 public:
  explicit TimeStamp(const Driver& driver) : driver_(&driver), event_(nullptr, driver.event_destroy) {
    CUevent event = nullptr;
    driver.check(driver.event_create(&event, CU_EVENT_DEFAULT));
    event_.reset(event);
  }

  [[nodiscard]] CUevent get() const { return event_.get(); }
  void record(CUstream stream) const { driver_->check(driver_->event_record(get(), stream)); }

  [[nodiscard]] double ms_since(const TimeStamp& earlier) const {
    float ms = 0;
    driver_->check(driver_->event_elapsed(&ms, earlier.get(), get()));
    return ms;
  }

 private:
  const Driver* driver_;
  std::unique_ptr<CUevent_st, decltype(Driver::event_destroy)> event_;
};

/// While this exists, this thread's calls cannot spoil a capture that the program has begun.
class RelaxedCapture {
 public:
  explicit RelaxedCapture(const Driver& driver) : driver_(&driver) { driver.exchange_capture_mode(&other_); }
  RelaxedCapture(const RelaxedCapture&) = delete;
  RelaxedCapture& operator=(const RelaxedCapture&) = delete;
  ~RelaxedCapture() { driver_->exchange_capture_mode(&other_); }

 private:
  const Driver* driver_;
  CUstreamCaptureMode other_ = CU_STREAM_CAPTURE_MODE_RELAXED;
};

/// Puts the limit of each thread's stack back as it found it.
class StackLimit {
 public:
  explicit StackLimit(const Driver& driver) : driver_(&driver), found_bytes_(bytes()) {}
  StackLimit(const StackLimit&) = delete;
  StackLimit& operator=(const StackLimit&) = delete;
  ~StackLimit() {
    std::size_t now = 0;
    if (driver_->context_limit(&now, CU_LIMIT_STACK_SIZE) == CUDA_SUCCESS && now != found_bytes_)
      driver_->context_set_limit(CU_LIMIT_STACK_SIZE, found_bytes_);
  }

  [[nodiscard]] std::size_t bytes() const {
    std::size_t now = 0;
    driver_->check(driver_->context_limit(&now, CU_LIMIT_STACK_SIZE));
    return now;
  }

  /// Fails if the GPU has no room for that in all its threads.
  [[nodiscard]] CUresult multiply(std::size_t factor) const {
    return driver_->context_set_limit(CU_LIMIT_STACK_SIZE, found_bytes_ * factor);
  }

 private:
  const Driver* driver_;
  std::size_t found_bytes_;
};

/// A pointer that only the device may follow.
template <class T>
[[nodiscard]] T* device_pointer(std::uint64_t address) {
  return reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr): the driver's addresses are integers.
}

/// Buffers up to this size are always kept for the next pass or launch.
inline constexpr std::size_t kSmallBufferBytes = std::size_t{1} << 20;
/// And up to this size, those that every launch needs where arrays are kept.
inline constexpr std::size_t kScratchBytes = std::size_t{32} << 20;

/// While this exists, all are.
class BufferPool {
 public:
  explicit BufferPool(const Driver& driver) : driver_(&driver) { driver.keeps_large_buffers = true; }
  BufferPool(const BufferPool&) = delete;
  BufferPool& operator=(const BufferPool&) = delete;
  ~BufferPool() {
    auto& spares = driver_->spare_buffers;
    for (auto large = spares.upper_bound(kSmallBufferBytes); large != spares.end(); large = spares.erase(large))
      driver_->free_own(large->second);
    driver_->keeps_large_buffers = false;
  }

 private:
  const Driver* driver_;
};

class DeviceBuffer {
 public:
  DeviceBuffer(const Driver& driver, std::size_t bytes, std::size_t most_kept = kSmallBufferBytes)
      : driver_(&driver), bytes_(bytes), capacity_(std::max<std::size_t>(bytes, 1)), most_kept_(most_kept) {
    if (is_kept()) {
      capacity_ = std::bit_ceil(capacity_);
      if (const auto spare = driver.spare_buffers.extract(capacity_)) address_ = spare.mapped();
    }
    if (address_ == 0) driver.check(driver.memory_allocate(&address_, capacity_));
    driver.own_buffers.insert(address_);
  }
  DeviceBuffer(const DeviceBuffer&) = delete;
  DeviceBuffer& operator=(const DeviceBuffer&) = delete;
  ~DeviceBuffer() {
    if (is_kept()) {
      driver_->spare_buffers.emplace(capacity_, address_);
    } else {
      driver_->free_own(address_);
    }
  }

  [[nodiscard]] std::uint64_t address() const { return address_; }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

  template <class T>
  [[nodiscard]] T* at(std::size_t offset = 0) const {
    return device_pointer<T>(address_ + offset);
  }

 private:
  [[nodiscard]] bool is_kept() const { return capacity_ <= most_kept_ || driver_->keeps_large_buffers; }

  const Driver* driver_;
  CUdeviceptr address_ = 0;
  std::size_t bytes_;
  std::size_t capacity_;
  std::size_t most_kept_;
};

/// Hands out aligned places in a buffer that is yet to be allocated.
class BufferLayout {
 public:
  template <class T>
  std::size_t add(std::size_t count) {
    constexpr std::size_t kAlignment = 256;
    const std::size_t offset = bytes_;
    bytes_ += (count * sizeof(T) + kAlignment - 1) / kAlignment * kAlignment;
    return offset;
  }

  [[nodiscard]] std::size_t bytes() const { return bytes_; }

 private:
  std::size_t bytes_ = 0;
};

}  // namespace wg::engine::gpu

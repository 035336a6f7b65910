#include "reports/export/npy.h"

#include <bit>

#include "core/arithmetic.h"
#include "core/tensor/number_format.h"
#include "core/text.h"

namespace tilefuzz {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr int64_t kPreambleBytes = 10;

template <typename T>
void AppendBytes(std::string& file, T value) {
  file.append(reinterpret_cast<const char*>(&value), sizeof(value));
}

}  // namespace

std::string ToNpy(DType dtype, const HostTensor& tensor) {
  constexpr int64_t kDataAlignment = 64;
  std::string header =
      Cat("{'descr': '", IsInteger(dtype) ? "<i8" : "<f4", "', 'fortran_order': False, 'shape': (",
          Join(tensor.shape.dims()), tensor.shape.rank() == 1 ? ",)}" : ")}");
  header.resize(RoundUp(kPreambleBytes + std::ssize(header) + 1, kDataAlignment) - kPreambleBytes,
                ' ');
  header.back() = '\n';

  std::string file("\x93NUMPY\x01\x00", 8);
  AppendBytes(file, static_cast<uint16_t>(header.size()));
  file += header;
  for (const double value : tensor.values) {
    if (IsInteger(dtype)) {
      AppendBytes(file, TruncateToInteger(value));
    } else {
      AppendBytes(file, static_cast<float>(value));
    }
  }
  return file;
}

bool StartsAsOurNpy(std::string_view start) {
  return start.starts_with("\x93NUMPY") &&
         start.substr(0, start.find('\n', kPreambleBytes)).find(")}") != std::string_view::npos;
}

}  // namespace tilefuzz

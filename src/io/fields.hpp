// Turns a table of named, typed fields into a cloud. Every format's body is such a table.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "io/cloud.hpp"
#include "io/text.hpp"

namespace changedet::io {

enum class Scalar { i8, u8, i16, u16, i32, u32, i64, u64, f32, f64 };

constexpr std::size_t size_of(Scalar type) {
  constexpr std::size_t kSizes[] = {1, 1, 2, 2, 4, 4, 8, 8, 4, 8};
  return kSizes[static_cast<int>(type)];
}

double read_scalar(const char* bytes, Scalar type, bool big_endian);

struct Field {
  std::string name;
  Scalar type = Scalar::f32;
  std::size_t count = 1;
};

using Fields = std::vector<Field>;

std::size_t bytes_per_point(const Fields& fields);
std::size_t values_per_point(const Fields& fields);

void require_point_limit(std::size_t count, std::size_t max_points);

enum class Storage { rows, big_endian_rows, columns };

/// Bytes after the last point are ignored.
Cloud decode_binary(const Fields& fields, std::size_t count, std::string_view bytes,
                    Storage storage = Storage::rows);

/// Reads the next `count` rows.
Cloud decode_text(const Fields& fields, std::size_t count, Rows& rows);

}  // namespace changedet::io

// A file's rows of named, typed fields, as columns of numbers. Every cloud format's body is one.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/text.hpp"

namespace changedet::io {

enum class Scalar { i8, u8, i16, u16, i32, u32, i64, u64, f32, f64 };

constexpr std::size_t size_of(Scalar type) {
  constexpr std::size_t kSizes[] = {1, 1, 2, 2, 4, 4, 8, 8, 4, 8};
  return kSizes[static_cast<int>(type)];
}

double read_scalar(const char* bytes, Scalar type, bool big_endian = false);

struct Field {
  std::string name;
  Scalar type = Scalar::f32;
  std::size_t count = 1;
  std::optional<Scalar> list_length{};  ///< Set for a PLY list, which begins with its length.
};

using Fields = std::vector<Field>;

std::size_t bytes_per_point(const Fields& fields);
std::size_t values_per_point(const Fields& fields);

void require_point_limit(std::size_t count, std::size_t max_points);
[[noreturn]] void fail_truncated(std::size_t count);

/// What a field means, by its name. Others are passed over.
enum Role { kX, kY, kZ, kIntensity, kTime, kRed, kGreen, kBlue, kRgb, kRoll, kPitch, kYaw, kRoles };

std::optional<Role> role_of(const Field& field);

struct Column {
  const char* data = nullptr;
  std::size_t stride = 0;
  Scalar stored = Scalar::f32;
  bool big_endian = false;
  std::optional<Scalar> declared{};  ///< Empty if the file has no such field.
  double scale = 1, offset = 0;

  explicit operator bool() const { return declared.has_value(); }
  double operator[](std::size_t row) const {
    return read_scalar(data + row * stride, stored, big_endian) * scale + offset;
  }
};

enum class Storage { rows, big_endian_rows, columns };

/// Always has x, y and z.
struct Table {
  std::size_t rows = 0;
  std::array<Column, kRoles> columns;
  std::vector<char> owned;  ///< What the columns view, where that is not the file.

  Table() = default;
  Table(Table&&) = default;  // A copy's columns would view the original.
  Table& operator=(Table&&) = default;
};

/// Views `bytes`. Those after the last row are ignored.
Table binary_table(const Fields& fields, std::size_t count, std::string_view bytes,
                   Storage storage = Storage::rows);
Table binary_table(const Fields& fields, std::size_t count, std::vector<char> bytes,
                   Storage storage = Storage::rows);

/// Gathers a table from rows of text.
class TextTable {
 public:
  explicit TextTable(Fields fields);

  void add(const Rows& row);
  Table finish();

 private:
  Fields fields_;
  std::vector<std::optional<Role>> roles_;  // One for each field.
  Table table_;
};

/// Reads the next `count` rows.
Table text_table(const Fields& fields, std::size_t count, Rows& rows);

/// It views `bytes`.
Table parse_pcd_table(std::string_view bytes, std::size_t max_points);

}  // namespace changedet::io

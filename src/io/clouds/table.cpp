#include "io/clouds/table.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <utility>

#include "io/file.hpp"

namespace changedet::io {
namespace {

// For each field. Of two with one role, the first has it.
std::vector<std::optional<Role>> assign_roles(const Fields& fields) {
  std::vector<std::optional<Role>> roles;
  std::array<bool, kRoles> taken{};
  for (const Field& field : fields) {
    const std::optional<Role> role = role_of(field);
    roles.push_back(role && !std::exchange(taken[*role], true) ? role : std::nullopt);
  }
  if (!taken[kX] || !taken[kY] || !taken[kZ]) fail("the points lack an x, y or z field");
  return roles;
}

// PCL prints a packed colour as an integer, or as the float that has the same bits.
double unpack_printed_colour(double printed, Scalar type) {
  if (type != Scalar::f32) return std::abs(printed) < 0x1p32 ? printed : 0;
  const auto value = static_cast<float>(printed);
  return read_scalar(reinterpret_cast<const char*>(&value), Scalar::u32);
}

template <class T>
double load(const char* bytes, bool big_endian) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  if (big_endian) std::reverse_copy(bytes, bytes + sizeof value, reinterpret_cast<char*>(&value));
  return static_cast<double>(value);
}

}  // namespace

double read_scalar(const char* bytes, Scalar type, bool big_endian) {
  if (type == Scalar::f32) return load<float>(bytes, big_endian);  // Nearly always, and inlined.
  static constexpr double (*kLoaders[])(const char*, bool) = {
      load<std::int8_t>,  load<std::uint8_t>,  load<std::int16_t>, load<std::uint16_t>,
      load<std::int32_t>, load<std::uint32_t>, load<std::int64_t>, load<std::uint64_t>,
      load<float>,        load<double>};
  return kLoaders[static_cast<int>(type)](bytes, big_endian);
}

std::size_t bytes_per_point(const Fields& fields) {
  std::size_t bytes = 0;
  for (const Field& field : fields) bytes += size_of(field.type) * field.count;
  return bytes;
}

std::size_t values_per_point(const Fields& fields) {
  std::size_t values = 0;
  for (const Field& field : fields) values += field.count;
  return values;
}

void require_point_limit(std::size_t count, std::size_t max_points) {
  if (count <= max_points) return;
  fail(std::to_string(count) + " points are past the limit of " + std::to_string(max_points));
}

void fail_truncated(std::size_t count) {
  fail("truncated: the header claims " + std::to_string(count) +
       " points, more than the file holds");
}

std::optional<Role> role_of(const Field& field) {
  static constexpr std::pair<std::string_view, Role> kNames[] = {
      {"x", kX},
      {"y", kY},
      {"z", kZ},
      {"intensity", kIntensity},
      {"intensities", kIntensity},
      {"reflectance", kIntensity},
      {"reflectivity", kIntensity},
      {"time", kTime},         // Velodyne: seconds from the stamp.
      {"t", kTime},            // Ouster: nanoseconds from the stamp.
      {"timestamp", kTime},    // Hesai and RoboSense: Unix seconds. Livox: Unix nanoseconds.
      {"offset_time", kTime},  // Livox: nanoseconds from the stamp.
      {"time_offset", kTime},
      {"time_stamp", kTime},
      {"timestamps", kTime},
      {"gps_time", kTime},
      {"red", kRed},
      {"green", kGreen},
      {"blue", kBlue},
      {"rgb", kRgb},
      {"rgba", kRgb},
      {"roll", kRoll},
      {"pitch", kPitch},
      {"yaw", kYaw}};
  if (field.count == 0 || field.list_length) return std::nullopt;
  constexpr std::string_view kCloudComparePrefix = "scalar_";
  std::string name = lower_case(field.name);
  if (name.rfind(kCloudComparePrefix, 0) == 0) name.erase(0, kCloudComparePrefix.size());
  for (const auto& [known, role] : kNames) {
    if (name == known && (role != kRgb || size_of(field.type) == 4)) return role;
  }
  return std::nullopt;
}

Table binary_table(const Fields& fields, std::size_t count, std::string_view bytes,
                   Storage storage) {
  const std::vector<std::optional<Role>> roles = assign_roles(fields);
  const std::size_t row_bytes = bytes_per_point(fields);
  if (count > bytes.size() / row_bytes) fail_truncated(count);
  Table table;
  table.rows = count;
  const bool by_column = storage == Storage::columns;
  std::size_t start = 0;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const std::size_t size = size_of(fields[i].type) * fields[i].count;
    if (const std::optional<Role> role = roles[i]) {
      table.columns[*role] = {bytes.data() + (by_column || count == 0 ? start * count : start),
                              by_column ? size : row_bytes,
                              role == kRgb ? Scalar::u32 : fields[i].type,
                              storage == Storage::big_endian_rows, fields[i].type};
    }
    start += size;
  }
  return table;
}

Table binary_table(const Fields& fields, std::size_t count, std::vector<char> bytes,
                   Storage storage) {
  Table table = binary_table(fields, count, std::string_view(bytes.data(), bytes.size()), storage);
  table.owned = std::move(bytes);
  return table;
}

TextTable::TextTable(Fields fields) : fields_(std::move(fields)), roles_(assign_roles(fields_)) {}

void TextTable::add(const Rows& row) {
  std::array<double, kRoles> values{};
  std::size_t kept = 0, column = 0;
  for (std::size_t i = 0; i < fields_.size(); ++i) {
    const Field& field = fields_[i];
    const bool present = column < row.size();
    if (present && roles_[i]) {
      const double value = row.number(column);
      values[kept++] = roles_[i] == kRgb ? unpack_printed_colour(value, field.type) : value;
    }
    column += present && field.list_length ? 1 + row.count(column) : field.count;
  }
  if (column != row.size()) {
    row.fail(std::to_string(row.size()) + " values, where a point has " + std::to_string(column));
  }
  const auto* bytes = reinterpret_cast<const char*>(values.data());
  table_.owned.insert(table_.owned.end(), bytes, bytes + kept * sizeof(double));
  ++table_.rows;
}

Table TextTable::finish() {
  const std::size_t stride = table_.rows == 0 ? 0 : table_.owned.size() / table_.rows;
  const char* next = table_.owned.data();
  for (std::size_t i = 0; i < fields_.size(); ++i) {
    const std::optional<Role> role = roles_[i];
    if (!role) continue;
    table_.columns[*role] = {next, stride, Scalar::f64, false, fields_[i].type};
    if (table_.rows > 0) next += sizeof(double);
  }
  return std::move(table_);
}

Table text_table(const Fields& fields, std::size_t count, Rows& rows) {
  TextTable table(fields);
  if (count > (rows.rest().size() + 1) / (2 * values_per_point(fields))) fail_truncated(count);
  for (std::size_t i = 0; i < count; ++i) {
    if (!rows.next()) fail_truncated(count);
    table.add(rows);
  }
  return table.finish();
}

}  // namespace changedet::io

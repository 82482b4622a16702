// PCL's PCD format: ascii, binary and binary_compressed.
#include <lzf.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "io/clouds/points.hpp"
#include "io/file.hpp"
#include "io/poses/poses.hpp"

namespace changedet::io {
namespace {

struct PcdHeader {
  Fields fields;
  std::size_t points = 0;
  Pose viewpoint;
  std::string encoding;
};

Scalar pcd_scalar(const std::string& type_and_size) {
  constexpr std::string_view kCodes[] = {"i1", "u1", "i2", "u2", "i4",
                                         "u4", "i8", "u8", "f4", "f8"};
  const auto* code = std::find(std::begin(kCodes), std::end(kCodes), lower_case(type_and_size));
  if (code == std::end(kCodes)) fail("unknown TYPE and SIZE " + in_quotes(type_and_size));
  return static_cast<Scalar>(code - kCodes);
}

// Each argument is a header line, its keyword first.
Fields pcd_fields(const Rows& names, const Rows& types, const Rows& sizes, const Rows& counts) {
  if (names.size() == 0) fail("not a PCD file: it has no FIELDS line");
  if (types.size() != names.size() || sizes.size() != names.size() ||
      (counts.size() != 0 && counts.size() != names.size())) {
    fail("FIELDS, SIZE, TYPE and COUNT differ in length");
  }
  Fields fields;
  for (std::size_t i = 1; i < names.size(); ++i) {
    const std::size_t count = counts.size() == 0 ? 1 : counts.count(i);
    if (count > limits::kLineBytes) counts.fail("a field's COUNT is past the limit");
    fields.push_back(
        {std::string(names[i]), pcd_scalar(std::string(types[i]).append(sizes[i])), count});
  }
  return fields;
}

PcdHeader read_pcd_header(Rows& rows) {
  PcdHeader header;
  Rows names(""), types(""), sizes(""), counts("");
  std::optional<std::size_t> points, width;
  std::size_t height = 1;
  while (header.encoding.empty()) {
    if (!rows.next()) fail("truncated, or not a PCD file: it has no DATA line");
    const std::string key = lower_case(rows[0]);
    if (key == "fields") {
      names = rows;
    } else if (key == "type") {
      types = rows;
    } else if (key == "size") {
      sizes = rows;
    } else if (key == "count") {
      counts = rows;
    } else if (key == "width") {
      width = rows.count(1);
    } else if (key == "height") {
      height = rows.count(1);
    } else if (key == "points") {
      points = rows.count(1);
    } else if (key == "viewpoint") {
      header.viewpoint = read_quaternion_pose(rows, {0, {1, 2, 3}, {5, 6, 7, 4}});
    } else if (key == "data") {
      header.encoding = lower_case(rows[1]);
    } else if (key != "version") {
      rows.fail("not a PCD header: " + in_quotes(rows[0]));
    }
  }
  header.fields = pcd_fields(names, types, sizes, counts);
  if (!points && !width) fail("the header has neither POINTS nor WIDTH");
  // Some writers leave WIDTH and HEIGHT at 0, so POINTS decides.
  constexpr std::size_t kPastLimit = limits::kPointsPerCloud + 1;
  header.points = points ? *points : std::min(*width, kPastLimit) * std::min(height, kPastLimit);
  return header;
}

// Some writers mean "absent" by COUNT 0 and some mean "one". Only the body's size tells which.
template <class Fits>
Fields resolve_zero_counts(const Fields& fields, const Fits& fits) {
  Fields ones = fields;
  for (Field& field : ones) field.count = std::max<std::size_t>(field.count, 1);
  return fits(ones) ? ones : fields;
}

Table decode_pcd_text(const PcdHeader& header, Rows& rows) {
  Rows first = rows;
  first.next();
  const auto fits = [&](const Fields& fields) { return values_per_point(fields) == first.size(); };
  Table table = text_table(resolve_zero_counts(header.fields, fits), header.points, rows);
  if (rows.next()) rows.fail("more points than the header's " + std::to_string(header.points));
  return table;
}

template <class Bytes>
Table decode_pcd_bytes(const PcdHeader& header, Bytes body, Storage storage) {
  const auto fits = [&](const Fields& fields) {
    return header.points * bytes_per_point(fields) <= body.size();
  };
  const Fields fields = resolve_zero_counts(header.fields, fits);
  return binary_table(fields, header.points, std::move(body), storage);
}

std::vector<char> decompress(std::string_view body) {
  constexpr std::size_t kBestRatio = 88;  // LZF's longest match, 264 bytes, costs three.
  if (body.size() < 8) fail("truncated: the compressed data is missing");
  const auto packed = static_cast<std::size_t>(read_scalar(body.data(), Scalar::u32));
  const auto size = static_cast<std::size_t>(read_scalar(body.data() + 4, Scalar::u32));
  body.remove_prefix(8);
  if (packed > body.size()) fail("truncated: the compressed data ends early");
  if (size > packed * kBestRatio) fail("the header claims more than the compressed data can hold");
  std::vector<char> bytes(size);
  if (size > 0 && lzf_decompress(body.data(), packed, bytes.data(), size) != size) {
    fail("the compressed data is damaged");
  }
  return bytes;
}

}  // namespace

Table parse_pcd_table(std::string_view bytes, std::size_t max_points) {
  Rows rows(bytes);
  const PcdHeader header = read_pcd_header(rows);
  require_point_limit(header.points, max_points);
  if (header.encoding == "ascii") return decode_pcd_text(header, rows);
  if (header.encoding == "binary") return decode_pcd_bytes(header, rows.rest(), Storage::rows);
  if (header.encoding != "binary_compressed")
    rows.fail("unknown DATA " + in_quotes(header.encoding));
  return decode_pcd_bytes(header, header.points > 0 ? decompress(rows.rest()) : std::vector<char>(),
                          Storage::columns);
}

Cloud parse_pcd(std::string_view bytes, std::size_t max_points) {
  return to_cloud(parse_pcd_table(bytes, max_points));
}

Pose parse_pcd_viewpoint(std::string_view bytes) {
  Rows rows(bytes);
  return read_pcd_header(rows).viewpoint;
}

}  // namespace changedet::io

#include "io/clouds/cloud.hpp"

#include <algorithm>
#include <random>
#include <tuple>

#include "io/log.hpp"
#include "io/refusal.hpp"
#include "support/files.hpp"
#include "support/temp_dir.hpp"

#if CHANGEDET_WITH_LASZIP
#include <laszip/laszip_api.h>
#endif

namespace changedet::test {
namespace {

io::Cloud cloud_from(const std::string& name, const std::string& content) {
  const TempDir folder;
  return io::read_cloud(save(folder / name, content));
}

void check_cloud_refused(const std::string& name, const std::string& content,
                         const std::string& cause) {
  check_refused([&] { cloud_from(name, content); }, name + ": ");
  check_refused([&] { cloud_from(name, content); }, cause);
}

std::string pcd(const std::string& points, const std::string& encoding,
                const std::string& counts = "1 1 1 1") {
  return "# .PCD v0.7\nVERSION 0.7\nFIELDS x y z intensity\nSIZE 4 4 4 4\nTYPE F F F F\nCOUNT " +
         counts + "\nWIDTH 0\nHEIGHT 0\nPOINTS " + points + "\nDATA " + encoding + "\n";
}

std::string ply(const std::string& format, const std::string& before_vertices = "") {
  return "ply\nformat " + format + " 1.0\ncomment by hand\n" + before_vertices +
         "element vertex 2\nproperty float x\nproperty float y\nproperty float z\n"
         "property float intensity\nelement face 1\nproperty list uchar int "
         "vertex_indices\nend_header\n";
}

std::string listed(const std::string& format) {
  std::string header = ply(format, "element camera 1\nproperty list uchar uchar name\n");
  return header.insert(header.find("property float intensity"), "property list uint uchar _\n");
}

std::string swapped(std::string words) {
  for (auto word = words.begin(); word != words.end(); word += 4) std::reverse(word, word + 4);
  return words;
}

// One literal run, which is valid LZF for up to 32 bytes.
std::string lzf(const std::string& bytes) {
  const auto size = static_cast<std::uint32_t>(bytes.size());
  return bytes_of<std::uint32_t>({size + 1, size}) + static_cast<char>(size - 1) + bytes;
}

// Points in quarter metres from (10, 0, 0). `rest` is what follows each one's intensity.
std::string las(char minor, char format, const std::string& rest, const std::string& record = "") {
  using Short = std::uint16_t;
  const Short size = minor == 4 ? 375 : minor == 3 ? 235 : 227;
  std::string file(size, '\0');
  const auto put = [&](std::size_t at, const std::string& bytes) {
    file.replace(at, bytes.size(), bytes);
  };
  put(0, "LASF");
  put(24, {1, minor});
  put(94, bytes_of({size}) +
              bytes_of<std::uint32_t>({static_cast<Short>(size + record.size()), !record.empty()}) +
              format + bytes_of({static_cast<Short>(14 + rest.size())}));
  put(minor == 4 ? 247 : 107, {2});
  put(131, bytes_of({0.25, 0.25, 0.25, 10.0, 0.0, 0.0}));
  return file + record + bytes_of({-34, 8, 12}) + bytes_of<Short>({7}) + rest +
         bytes_of({-56, 20, 25}) + bytes_of<Short>({8}) + rest;
}

std::string zeros(std::size_t count) { return std::string(count, '\0'); }

const std::string kRows = bytes_of<float>({1.5, 2, 3, 7, -4, 5, 6.25, 8});
const std::string kColumns = bytes_of<float>({1.5, -4, 2, 5, 3, 6.25, 7, 8});

}  // namespace

TEST_CASE("every format and spelling gives the same two points") {
  const std::pair<std::string, std::string> files[] = {
      {"kitti.bin", kRows},
      {"nuscenes.pcd.bin", bytes_of<float>({1.5, 2, 3, 7, 0, -4, 5, 6.25, 8, 31})},
      {"renamed nuscenes.BIN", bytes_of<float>({1.5, 2, 3, 7, 0, -4, 5, 6.25, 8, 31})},
      {"ascii.pcd", pcd("2", "ascii") + "1.5 2 3 7\n-4 5 6.25 8"},
      {"windows.PCD",
       "\xEF\xBB\xBF" + pcd("2", "ASCII") + "1,5\t2\t3\t7\r\n\r\n-4\t5\t6,25\t+8\r\n"},
      {"binary.pcd", pcd("2", "binary") + kRows + "trailing bytes"},
      {"zero counts.pcd", pcd("2", "binary", "0 0 0 0") + kRows},
      {"compressed.pcd", pcd("2", "binary_compressed") + lzf(kColumns)},
      {"padded.pcd",
       "FIELDS _ x y z intensity\nSIZE 1 8 2 4 1\nTYPE U F I F U\nCOUNT 3 1 1 1 1\nWIDTH 1\nHEIGHT "
       "2\nDATA binary\n" +
           ("pad" + bytes_of({1.5}) + bytes_of<short>({2}) + bytes_of({3.F}) + '\7') +
           ("pad" + bytes_of({-4.}) + bytes_of<short>({5}) + bytes_of({6.25F}) + '\10')},
      {"ascii.ply", ply("ascii", "element camera 1\nproperty uchar id\n") +
                        "9\n1.5 2 3 7\n-4 5 6.25 8\n3 0 1 1\n"},
      {"little.ply",
       ply("binary_little_endian", "element camera 2\nproperty uchar id\n") + "id" + kRows},
      {"1.2.las", las(2, 0, zeros(6))},
      {"1.3 with no colour in it.LAS", las(3, 3, zeros(20))},
      {"1.4 with extra bytes.las", las(4, 6, zeros(19), zeros(54))},
      {"plain.xyz", "1.5 2 3 7\n-4 5 6.25 8\n"},
      {"cloudcompare.xyz", "//X,Y,Z,Nx,Intensity\n2\n1.5,2,3,0,7\n-4,5,6.25,0,8\n"},
      {"survey.xyz",
       "Site 4\r\nId;Northing [m];Easting [m];Elevation;I\r\nP1;2;1,5;3;7\r\nP2;5;-4;6,25;8\r\n"},
      {"pandas.xyz", ",x,y,z,note,intensity\n7,1.5,2,3,,7\n3,-4,5,6.25,,8\n"},
      {"notes.xyz",
       "note,x,y,z,i\npost #1 by the old north gate,1.5,2,3,7\n\"a, b\",-4,5,6.25,8\n"},
      {"remark.xyz", "# columns: x y z intensity\n1.5 2 3 7\n-4 5 6.25 8\n"},
      {"two blocks.pts", "1\n1.5 2 3 7\n1\n-4 5 6.25 8\n"},
      {"lists.ply", listed("ascii") + "1 9\n1.5 2 3 2 0 0 7\n-4 5 6.25 0 8\n"},
      {"binary lists.ply", listed("binary_little_endian") + "\1a" + bytes_of<float>({1.5, 2, 3}) +
                               bytes_of({2}) + "ab" + bytes_of<float>({7, -4, 5, 6.25}) +
                               bytes_of({0}) + bytes_of({8.F})},
      {"bïg.ply", ply("binary_big_endian") + swapped(kRows)}};
  for (const auto& [name, content] : files) {
    INFO(name);
    const io::Cloud cloud = cloud_from(name, content);
    const PointView view = cloud.view();
    REQUIRE(view.count == 2);
    CHECK((view.position(0) == Vec3f{1.5, 2, 3} && view.position(1) == Vec3f{-4, 5, 6.25}));
    CHECK((view.intensity(0) == 7 && view.intensity(1) == 8 && !view.has_colour()));
  }
}

TEST_CASE("a field of COUNT 0 is absent when the body has no room for it") {
  const io::Cloud cloud =
      cloud_from("a.pcd", pcd("2", "binary", "1 1 1 0") + bytes_of<float>({1, 2, 3, 4, 5, 6}));
  CHECK((cloud.points.at(1).position == Vec3f{4, 5, 6} && !cloud.has_intensity));
}

TEST_CASE("a .bin is read with as many floats a point as it has, in any order of points") {
  const auto bin = [](int floats) {
    std::mt19937 random(3);
    std::string bytes;
    for (int i = 0; i < 600 * floats; ++i) {
      constexpr float kSizes[] = {40, 30, 4, 1, 0.1F, 255};
      bytes += bytes_of({kSizes[i % floats] * (static_cast<float>(random() % 1000) / 1000)});
    }
    return bytes;
  };
  for (const int floats : {3, 4, 5}) CHECK(cloud_from("a.bin", bin(floats)).points.size() == 600);
  check_cloud_refused("a.bin", bin(6), "six floats");
  check_cloud_refused("a.bin", bin(4).substr(0, 16 * 600 - 12), "truncated");
  check_cloud_refused("a.bin", bin(1) + bin(1), "three floats a point or four");
}

TEST_CASE("each maker's times give a point's place in the sweep") {
  const auto sweep = [](const std::string& name, const std::string& type, auto... times) {
    std::string file = "FIELDS x y z " + name + "\nSIZE 4 4 4 " + type[1] + "\nTYPE F F F " +
                       type[0] + "\nPOINTS 4\nDATA binary\n";
    ((file += bytes_of<float>({1, 2, 3}) + bytes_of({times})), ...);
    return cloud_from("a.pcd", file);
  };
  const double s = 1700000000.25, ns = s * 1e9;
  const io::Cloud clouds[] = {
      sweep("time", "F4", -0.1F, -0.099F, -0.05F, 0.F),             // Velodyne
      sweep("t", "U4", 0U, 1'000'000U, 50'000'000U, 100'000'000U),  // Ouster
      sweep("timestamp", "F8", s, s + 0.001, s + 0.05, s + 0.1),    // Hesai, RoboSense
      sweep("timestamp", "F8", ns, ns + 1e6, ns + 5e7, ns + 1e8),   // Livox
      sweep("offset_time", "U4", 0U, 1'000'000U, 50'000'000U, 100'000'000U),
      cloud_from("a.ply",
                 "ply\nformat ascii 1.0\nelement vertex 4\nproperty double scalar_Time\nproperty "
                 "float x\nproperty float y\nproperty float z\n"
                 "end_header\n1700000000 1 2 3\n1700000000.001 1 2 3\n1700000000.05 1 2 "
                 "3\n1700000000.1 1 2 3\n")};
  for (const io::Cloud& cloud : clouds) {
    const PointView view = cloud.view();
    REQUIRE(view.has_time());
    const auto place = [&](std::size_t i) {
      return (view.time(i) - view.time(0)) / (view.time(3) - view.time(0));
    };
    CHECK(std::abs(place(1) - 0.01) + std::abs(place(2) - 0.5) < 1e-4);
  }
  CHECK_FALSE(sweep("time", "F4", 0.F, 0.F, 0.F, 0.F).view().has_time());
  const io::Cloud unset = sweep("timestamp", "F8", 0.0, s, s + 0.05, s + 0.1);
  CHECK(std::abs(unset.view().time(0) - (s + 0.05)) < 0.1);
}

TEST_CASE("a LAS file is read in the units that it states, in any way") {
  using Short = std::uint16_t;
  constexpr double kFoot = 0.3048, kUsFoot = 1200.0 / 3937;
  const auto head = [](Short id) {
    return zeros(2) + "LASF_Projection" + zeros(1) + bytes_of({id});
  };
  const auto with_record = [&](Short id, const std::string& body) {
    return las(2, 0, zeros(6),
               head(id) + bytes_of({static_cast<Short>(body.size())}) + zeros(32) + body);
  };
  const auto keys = [&](std::initializer_list<std::pair<Short, Short>> entries) {
    std::string body = bytes_of<Short>({1, 1, 0, static_cast<Short>(entries.size())});
    for (const auto& [key, value] : entries) body += bytes_of<Short>({key, 0, 1, value});
    return with_record(34735, body);
  };
  const auto after_points = [&](const std::string& wkt) {
    std::string file = las(4, 6, zeros(16));
    file.replace(235, 12, bytes_of<std::uint64_t>({file.size()}) + bytes_of({1}));
    return file + head(2112) + bytes_of<std::uint64_t>({wkt.size()}) + zeros(32) + wkt;
  };
  const std::string geographic = R"(GEOGCS["a [foot]",UNIT["degree",0.01745]])";
  const std::tuple<std::string, double, double> files[] = {
      {keys({{3072, 32618}}), 1, 1},
      {keys({{3072, 2263}}), kUsFoot, kUsFoot},            // New York Long Island (ftUS)
      {keys({{3072, 2222}, {4096, 5103}}), kFoot, kFoot},  // Arizona East (ft), and a datum
      {keys({{3072, 26918}, {3076, 9002}}), kFoot, kFoot},
      {keys({{3072, 2263}, {4096, 5703}}), kUsFoot, 1},   // NAVD88 height
      {keys({{3072, 32618}, {4096, 6360}}), 1, kUsFoot},  // NAVD88 height (ftUS)
      {keys({{3076, 9001}, {4096, 5703}, {4099, 9002}}), 1, kFoot},
      {with_record(2112, R"(PROJCS["Foothills",)" + geographic + R"(,UNIT["metre",1]])"), 1, 1},
      {with_record(2112, R"(COMPD_CS["",PROJCS["",UNIT["m",1]],VERT_CS["",UNIT["ft",0.3048]]])"), 1,
       kFoot},
      {after_points(R"(PROJCS["",)" + geographic + R"(,UNIT["Foot", 0.3048]])"), kFoot, kFoot},
      {after_points(R"(PROJCRS["",CONVERSION["",PARAMETER["False easting",5,LENGTHUNIT["metre",1]]],
          CS[Cartesian,3],AXIS["X",east,LENGTHUNIT["foot",0.3048]],AXIS["h",up,LENGTHUNIT["metre",1]]])"),
       kFoot, 1}};
  const TempDir folder;
  const auto second_point = [&](const std::string& content, const io::LogOptions& options = {}) {
    const io::ScanFrame frame = io::Log(save(folder / "a.las", content), options).read_scan(0);
    return frame.world_from_sensor * frame.cloud.points.at(1).position.cast<double>();
  };
  for (const auto& [content, flat_m, up_m] : files) {
    INFO(content.substr(227));
    CHECK(norm(second_point(content) - Vec3d{-4 * flat_m, 5 * flat_m, 6.25 * up_m}) < 1e-6);
  }

  check_refused([&] { second_point(keys({{3072, 19999}})); }, "give --units");
  io::LogOptions options;
  options.units = io::LengthUnit::m;
  CHECK(second_point(keys({{3072, 2263}, {4099, 9003}}), options) == Vec3d{-4, 5, 6.25});
  CHECK(second_point(keys({{3076, 9001}, {4099, 9002}}), options).z == Approx(6.25 * kFoot));
  options.height_units = io::LengthUnit::cm;
  CHECK(second_point(keys({}), options).z == Approx(0.0625));
}

TEST_CASE("a LAS file's withheld and noise points are left out, and keep their place") {
  const auto is_left_out = [](char minor, char format, int byte_15, int byte_16) {
    const std::string rest{0, static_cast<char>(byte_15), static_cast<char>(byte_16)};
    const io::Cloud cloud = cloud_from("a.las", las(minor, format, rest + zeros(13)));
    CHECK(cloud.withheld == (is_finite(cloud.points.at(1).position) ? 0 : 2));
    return cloud.withheld > 0;
  };
  CHECK((is_left_out(2, 0, 0x82, 0) && is_left_out(2, 0, 0x27, 0) && is_left_out(4, 1, 18, 0)));
  CHECK((is_left_out(4, 6, 0x04, 2) && is_left_out(4, 6, 0, 7) && is_left_out(4, 6, 0, 18)));
  CHECK_FALSE(
      (is_left_out(2, 0, 0x64, 7) || is_left_out(0, 0, 0x82, 0) || is_left_out(4, 6, 0xFB, 39)));
}

#if CHANGEDET_WITH_LASZIP
TEST_CASE("LAZ is read through LASzip, whole or not at all") {
  const TempDir folder;
  const std::filesystem::path file = folder / "a.laz";
  laszip_POINTER writer = nullptr;
  laszip_header* header = nullptr;
  laszip_point* point = nullptr;
  laszip_create(&writer);
  laszip_get_header_pointer(writer, &header);
  header->number_of_point_records = 1000;
  header->x_offset = 500'000;
  REQUIRE(laszip_open_writer(writer, file.c_str(), 1) == 0);
  laszip_get_point_pointer(writer, &point);
  for (int i = 0; i < 1000; ++i) {
    point->X = i * i;
    laszip_write_point(writer);
  }
  laszip_close_writer(writer);
  laszip_destroy(writer);

  const io::Cloud cloud = io::read_cloud(file);
  CHECK(std::abs(cloud.points.at(999).position.x + cloud.origin.x - 509'980.01) < 1e-3);
  check_cloud_refused("a.laz", load(file).substr(0, file_size(file) - 40), "truncated");
}
#else
TEST_CASE("without LASzip, a LAZ file is refused with the way to convert it") {
  check_cloud_refused("a.laz", las(2, static_cast<char>(0x80), zeros(6)), "laszip -i");
}
#endif

TEST_CASE("NCLT scans are known by their folder") {
  const io::Cloud cloud =
      cloud_from("velodyne_sync/1.bin", bytes_of<std::uint16_t>({20200, 19000, 20000, 0x0307}));
  CHECK((cloud.points.at(0).position == Vec3f{1, -5, 0} && cloud.points[0].intensity == 7));
}

TEST_CASE("colours are read packed or apart") {
  const auto packed = [](const std::string& type, const std::string& rest) {
    return "FIELDS x y z rgb\nSIZE 4 4 4 4\nTYPE F F F " + type + "\nPOINTS 1\nDATA " + rest;
  };
  const auto apart = [](const std::string& type, const std::string& values) {
    std::string text =
        "ply\nformat ascii 1.0\nelement vertex 1\nproperty int x\nproperty int y\nproperty int z\n";
    for (const char* channel : {" red\n", " green\n", " blue\n"})
      text += "property " + type + channel;
    return text + "end_header\n1 2 3 " + values;
  };
  const std::pair<std::string, std::string> files[] = {
      {"u.pcd", packed("U", "ascii\n1 2 3 4294914867")},
      {"f.pcd", packed("F", "ascii\n1 2 3 2.34364183e-38")},
      {"b.pcd", packed("F", "binary\n" + bytes_of<float>({1, 2, 3}) + bytes_of({0xFFFF3333}))},
      {"16.las", las(4, 7, zeros(16) + bytes_of<std::uint16_t>({65535, 13107, 13107}))},
      {"8.las", las(2, 2, zeros(6) + bytes_of<std::uint16_t>({255, 51, 51}))},
      {"a.pts", "1\n1 2 3 -900 255 51 51\n"},
      {"8.ply", apart("uchar", "255 51 51")},
      {"16.ply", apart("ushort", "65535 13107 13107")},
      {"f.ply", apart("float", "1 0.2 0.2")}};
  for (const auto& [name, content] : files) {
    INFO(name);
    const Rgb colour = cloud_from(name, content).view().colour(0);
    CHECK((colour.r == 255 && colour.g == 51 && colour.b == 51));
  }
}

TEST_CASE("UTM coordinates keep their millimetres, whatever comes first") {
  const io::Cloud cloud =
      cloud_from("utm.pcd", "FIELDS x y z\nSIZE 8 8 8\nTYPE F F F\nPOINTS 5\nDATA binary\n" +
                                bytes_of<double>({0, 0, 0, 9e6, -9e6, 1, NAN, 0, 0, 654321.123,
                                                  5432109.876, 301.5, 654400, 5432000, 300}));
  const Vec3d read = cloud.points.at(3).position.cast<double>() + cloud.origin;
  CHECK(norm(read - Vec3d{654321.123, 5432109.876, 301.5}) < 1e-4);
  CHECK_FALSE(is_finite(cloud.points[0].position));
}

TEST_CASE("a bad cloud is refused with its name and the cause") {
  check_cloud_refused("a.bin", "", "empty");
  check_cloud_refused("a.bin", kRows.substr(0, 30), "truncated");
  check_cloud_refused("a.bin", "1.0 2.0 3.0 4.0\n", "text");
  check_cloud_refused("a.bin", std::string(64, '\xEE'), "not a scan");
  check_cloud_refused("a.e57", kRows, "nor a cloud");
  check_cloud_refused("a.las", kRows, "not a LAS");
  check_cloud_refused("a.las", las(2, 0, zeros(6)).substr(0, 250), "truncated");
  check_cloud_refused("a.las", las(2, 1, zeros(6)), "too short");
  check_cloud_refused("a.xyz", "691,234.5 5,334,567.5 512.2\n", "thousands");
  check_cloud_refused("a.xyz", "id x y z note\n7 1 2 3\n", "5 column names");
  check_cloud_refused("a.pts", "3\n1 2 3\n4 5 6\n", "truncated");
  check_cloud_refused("a.xyz", "1 2 3\n4 5\n", "line 2: 2 values");
  check_cloud_refused("a.xyz", "1 50 7 3\n2 51 8 3\n3 50 9 3\n", "name the columns");
  check_cloud_refused("a.ply", listed("binary_little_endian") + "\1a" + kRows, "truncated");
  check_cloud_refused("a.pcd", ply("ascii"), "not a PCD");
  check_cloud_refused("a.pcd", pcd("3", "binary") + kRows, "truncated");
  check_cloud_refused("a.pcd", pcd("2", "ascii") + "1 2 3 4\n1 2 oops 4\n",
                      "line 12: 'oops' is not a number");
  check_cloud_refused("a.pcd", pcd("2", "ascii") + "1.0 2 3 4\n1.0 2 3\n", "line 12: 3 values");
  check_cloud_refused("a.pcd", pcd("1", "ascii") + "1 2 3 4\n1 2 3 4\n", "more points");
  check_cloud_refused("a.pcd", pcd("2", "binary", "1 1 1") + kRows, "differ in length");
  check_cloud_refused("a.pcd", pcd("2", "binary_compressed") + lzf(kColumns).substr(0, 20),
                      "truncated");
  check_cloud_refused("a.pcd", pcd("2", "binary_compressed") + bytes_of({3, 32}) + "\xE0zz",
                      "damaged");
  check_cloud_refused("a.pcd", "FIELDS a\nSIZE 4\nTYPE F\nPOINTS 0\nDATA ascii\n",
                      "lack an x, y or z");
  check_cloud_refused("a.ply", pcd("2", "ascii"), "not a PLY");
  check_cloud_refused("a.ply", ply("binary_big_endian") + "short", "truncated");
}

TEST_CASE("a claim past a limit, or past the file, is refused before anything is allocated") {
  check_cloud_refused("a.pcd", pcd("200000001", "binary"), "past the limit");
  check_cloud_refused("a.pcd", pcd("200000000", "ascii") + "1 2 3 4\n", "truncated");
  check_cloud_refused("a.pcd", pcd("-1", "ascii"), "not a possible count");
  check_cloud_refused("a.pcd", pcd("2", "binary_compressed") + bytes_of({1U, ~0U}) + "z",
                      "claims more");
  check_cloud_refused("a.ply", "ply\n" + std::string(limits::kLineBytes + 1, 'x'),
                      "line 2: longer than");

  const TempDir folder;
  std::filesystem::resize_file(save(folder / "sparse.bin", kRows), 1ULL << 36);
  check_refused([&] { io::read_cloud(folder / "sparse.bin"); }, "past the limit");
}

TEST_CASE("labels must be one for each point") {
  const TempDir folder;
  const auto file = save(folder / "a.label", bytes_of({40U, 0x2000AU}));
  CHECK(io::read_labels(file, 2) == std::vector<std::uint32_t>{40, 0x2000A});
  check_refused([&] { io::read_labels(file, 3); }, "each of 3 points");
}

}  // namespace changedet::test

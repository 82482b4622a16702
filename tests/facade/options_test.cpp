#include <limits>
#include <set>

#include "changedet/options.hpp"
#include "support/catch.hpp"
#include "support/failure.hpp"

using namespace changedet;
using test::failure_of;

TEST_CASE("Options are set by key, as people type them") {
  Options options;
  options.set("voxel_size_m", "2.5e-1");
  options.set("method", "Segment");
  options.set("alignment", "OFF");
  options.set("threads", " +3 ");
  options.set("model", "My Model.bin");
  CHECK(options.lidar.voxel_size_m == 0.25);
  CHECK(options.lidar.method == Method::segment);
  CHECK_FALSE(options.lidar.alignment);
  CHECK(options.threads == 3);
  CHECK(options.lidar.model == "My Model.bin");
  CHECK(options.get("voxel_size_m") == "0.25");
}

TEST_CASE("A bad option says what is wanted, and changes nothing") {
  Options options;
  CHECK(failure_of([&] { options.set("voxel", "1"); }).says("unknown option 'voxel'"));
  CHECK(failure_of([&] { options.set("method", "best"); }).says("occupancy, voxel, segment, full"));
  CHECK(failure_of([&] { options.set("threads", "1.5"); }).says("whole number"));
  for (const char* value : {"", "0,3", "nan", "inf", "-1", "0.3 m", "1e999"}) {
    CHECK(failure_of([&] { options.set("voxel_size_m", value); }).says("a number from"));
  }
  CHECK(options.lidar.voxel_size_m == Options{}.lidar.voxel_size_m);

  options.lidar.max_range_m = std::numeric_limits<double>::quiet_NaN();
  CHECK(failure_of([&] { options.validate(); }).says("max_range_m"));
  options.lidar.min_range_m = options.lidar.max_range_m = 5;
  CHECK(failure_of([&] { options.validate(); }).says("less than"));
}

TEST_CASE("Each row of the table has its own key and its own field, and a valid default") {
  const Options defaults;
  CHECK_NOTHROW(defaults.validate());
  std::set<std::string> keys;
  for (const OptionInfo& row : option_table()) {
    INFO(row.key);
    CHECK(keys.insert(row.key).second);
    const std::string usual = defaults.get(row.key);
    std::vector<std::string> values = row.choices;
    if (row.type == OptionType::boolean || row.type == OptionType::path) values = {"true", "false"};
    if (values.empty()) values = {std::to_string(int(row.max)), std::to_string(int(row.max) - 1)};

    Options options;
    options.set(row.key, values[values[0] == usual ? 1 : 0]);
    for (const OptionInfo& other : option_table()) {
      CHECK((options.get(other.key) != defaults.get(other.key)) == (other.key == row.key));
    }
  }
}

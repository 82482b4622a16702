#include <cmath>

#include "changedet/options.hpp"
#include "cli/shell.hpp"

namespace changedet::test {
namespace {

std::string documented_values(const OptionInfo& option) {
  if (option.type == OptionType::boolean) return "true, false";
  if (option.type == OptionType::path) return "a path";
  std::ostringstream text;
  text.precision(10);
  for (const std::string& choice : option.choices) text << (text.tellp() > 0 ? ", " : "") << choice;
  if (option.choices.empty()) text << option.min << " to " << option.max;
  return text.str();
}

// The page as it should be: the table of settings is its last part.
std::string page_with_current_table(const std::string& page) {
  const std::string head = "| key | values | default | meaning |\n|---|---|---|---|\n";
  std::string text = page.substr(0, page.find(head)) + head;
  for (const OptionInfo& option : option_table()) {
    text += "| `" + option.key + "` | " + documented_values(option) + " | " +
            Options().get(option.key) + " | " + option.help + " |\n";
  }
  return text;
}

}  // namespace

TEST_CASE("the docs list every setting") {
  INFO("`test_cli [update-docs]` rewrites the table in " CHANGEDET_COMMAND_PAGE);
  const std::string page = load(CHANGEDET_COMMAND_PAGE);
  const bool current = page == page_with_current_table(page);
  CHECK(current);
}

TEST_CASE("rewrite the docs' table of settings", "[.update-docs]") {
  save(CHANGEDET_COMMAND_PAGE, page_with_current_table(load(CHANGEDET_COMMAND_PAGE)));
}

TEST_CASE_METHOD(Shell, "--bin-layout sets how many bytes make a point") {
  save(folder / "a.bin", bytes_of<float>({1.5, 2.5, 3.5, 0.5, 1.5, 2.5, 3.5, 0.5, 1.5, 2.5,
                                          3.5, 0.5, 1.5, 2.5, 3.5, 0.5, 1.5, 2.5, 3.5, 0.5}));
  CHECK(has(succeed("info --json a.bin"), R"("points":5)"));
  CHECK(has(succeed("info --json a.bin --bin-layout nuscenes"), R"("points":4)"));
  CHECK(has(succeed("info --json a.bin --bin-layout nclt"), R"("points":10)"));
}

#if CHANGEDET_WITH_OPENCV
TEST_CASE_METHOD(Shell, "--no-colour passes over image_2") {
  save(folder / "log/scans/0.bin", bytes_of<float>({1, 2, 3, 4}));
  save(folder / "log/image_2/0.pgm", "P5 1 1 255 a");
  save(folder / "log/poses.txt", "1 0 0 0 0 1 0 0 0 0 1 0\n");
  save(folder / "log/calib.txt",
       "P2: 700 0 600 0 0 700 170 0 0 0 1 0\nTr: 0 -1 0 0 0 0 -1 0 1 0 0 0\n");
  CHECK(has(succeed("info --json log"), R"("coloured_scans":1)"));
  CHECK(has(succeed("info --json log --no-colour"), R"("coloured_scans":0)"));
}
#endif

TEST_CASE_METHOD(Shell, "the help has a flag for every setting") {
  const std::string help = succeed("detect --help");
  for (OptionInfo& option : option_table()) {
    std::replace(option.key.begin(), option.key.end(), '_', '-');
    CHECK(has(help, "--" + option.key + ' '));
  }
}

TEST_CASE_METHOD(Shell, "the help gives --place no default, and says what several clouds are") {
  const std::string help = succeed("ignore --help");
  CHECK(has(help, "--place N"));
  CHECK(has(help, "camera place's picture\n"));
  check_refusal("ignore m 0 0 1 1 --place first", "'first'");
  CHECK(has(succeed("detect --help"), "tiles"));
}

TEST_CASE_METHOD(Shell, "bad usage is one line and status 2") {
  check_refusal("", "command is required");
  check_refusal("map log", "--output is required");
  check_refusal("map log -o m --frobnicate", "--frobnicate");
  check_refusal("map log -o m --threads 0", "threads");
  check_refusal("map log -o m --poses gps", "auto, sensor, camera, viewpoint");
  check_refusal("map log -o m --force --extend", "exclude");
  check_refusal("map missing -o m", "missing: No such file");
  check_refusal("accept m results 1x", "'1x'");
  check_refusal("info 'two\nlines.pcd'", "two?lines.pcd");
  save(folder / "notes.cdmap", "These are notes, and not a map.");
  check_refusal("info notes.cdmap", "notes.cdmap");
}

TEST_CASE_METHOD(Shell, "a bad config is refused by line") {
  const auto check_config = [&](const std::string& text, const std::string& cause) {
    save(folder / "a.toml", text);
    check_refusal("map log -o m --config a.toml", cause);
  };
  check_config("threads = 1\nthreds = 2\n", "a.toml: line 2");
  check_config("threads = \n", "a.toml: line 1");
  check_config("vote_share = 7\n", "vote_share");
  check_config("threads = 1\n[lidar]\nthreads = 2\n", "twice");
}

TEST_CASE_METHOD(Shell, "info describes a cloud") {
  save(folder / "a b.bin", bytes_of<float>({1, 2, 3, 0, NAN, 0, 0, 0, 2, 4, 6, 0}));
  CHECK(has(succeed("info 'a b.bin' --json"), R"({"points":3,"finite":2,"mean":[1.5,3.0,4.5])"));
  CHECK(has(succeed("info 'a b.bin'"), "1.500 3.000 4.500"));
}

}  // namespace changedet::test

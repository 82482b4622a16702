// `train`, `eval`, `tune` and `novelty`, run as a user would run them.
#include <nlohmann/json.hpp>

#include "cli/shell.hpp"
#include "output/files.hpp"
#include "output/pictures.hpp"
#include "sim/log_writer.hpp"
#include "sim/sites/props.hpp"

using namespace changedet;
using namespace changedet::test;
using nlohmann::json;

namespace {

/// A shell with a small lidar case in `site`.
struct Site : Shell {
  Site() {
    sim::ScenarioOptions options;
    options.length_m = 6;
    options.farthest_m = 7;
    options.appeared = 3;
    options.disappeared = options.stayed = 1;
    options.replaced = 0;
    options.before.lidar.columns = 300;
    options.before.lidar.max_range_m = 11;
    options.after.lidar = options.before.lidar;
    write_case(make_scenario(options), sim::LogKind::lidar, folder / "site");
  }

  json last_row(const std::string& arguments) const {
    const std::string out = succeed("eval --json " + arguments);
    return json::parse(out.substr(out.rfind('{')));
  }

  void check_failure(const std::string& arguments, const std::string& cause) const {
    const Outcome outcome = run(arguments);
    INFO(arguments << '\n' << outcome.err);
    CHECK(outcome.status == 2);
    CHECK(has(outcome.err, cause));
  }
};

}  // namespace

TEST_CASE_METHOD(Site, "eval scores its own run as it scores the folder that detect writes") {
  succeed("map site/before -o site.cdmap");
  succeed("detect site.cdmap site/after -o results/site");
  const json run = last_row("site");
  CHECK(run["f1"] > 0.5);
  CHECK(run["not_compared"] == 0);
  CHECK(run == last_row("site/ --results results"));

  // The truth itself, as a result: every changed point appeared, and no object was reported.
  for (const auto& entry : std::filesystem::directory_iterator(folder / "results/site/labels")) {
    std::string labels = load(folder / "site/truth" / entry.path().filename());
    for (std::size_t i = 0; i < labels.size(); i += 4) ++labels[i];
    save(entry.path(), labels);
  }
  save(folder / "results/site/changes.json", R"({"changes": []})");
  std::filesystem::rename(folder / "site/truth/000000.label", folder / "site/truth/000000.LABEL");
  const json perfect = last_row("site --results results");
  CHECK(perfect["f1"] == 1);
  CHECK(perfect["appeared"] == 0);
  CHECK(perfect["replaced"].is_null());
  CHECK(perfect["not_compared"].is_null());

  save(folder / "results/site/changes.json", R"({"changes": [{"kind": "moved"}]})");
  check_failure("eval site --results results", "changes.json: the kind");
  std::filesystem::remove(folder / "site/truth/000001.label");
  check_failure("eval site", "000001.label");
  check_refusal("eval site/after", "not a case");
}

TEST_CASE_METHOD(Site, "eval and tune say how many scans were not compared") {
  const std::string poses = load(folder / "site/after/poses.txt");
  const auto scans = std::count(poses.begin(), poses.end(), '\n');
  const std::string far_away = "1 0 0 500 0 1 0 0 0 0 1 2\n";
  save(folder / "site/after/poses.txt", far_away + poses.substr(poses.find('\n') + 1));
  succeed("detect site/before site/after -o results/site");
  CHECK(last_row("site")["not_compared"] == 1);
  CHECK(last_row("site --results results")["not_compared"] == 1);
  const std::string out = succeed("tune site --keys min_confidence --rounds 1 -o tuned.toml");
  CHECK(std::stoi(out.substr(out.find("not_compared") + 12)) == 1);

  std::string nowhere;
  for (int i = 0; i < scans; ++i) nowhere += far_away;
  save(folder / "site/after/poses.txt", nowhere);
  check_failure("tune site -o other.toml", "every scan was lost or unmapped");
}

TEST_CASE_METHOD(Site, "eval says how often reports of each confidence are real") {
  succeed("detect site/before site/after -o results/site");
  json real = json::parse(load(folder / "site/truth/objects.json"))["objects"][0];
  real["confidence"] = 0.96;
  json wrong = real;
  wrong["kind"] = real["kind"] == "appeared" ? "disappeared" : "appeared";
  save(folder / "results/site/changes.json", json{{"changes", {real, wrong}}}.dump());
  const json surest = last_row("site --results results --reliability");
  CHECK(surest["confidence"] == "0.95-1.00");
  CHECK(surest["reports"] == 2);
  CHECK(surest["real"] == 0.5);
  std::filesystem::remove(folder / "site/truth/objects.json");
  check_refusal("eval site --reliability", "needs truth/objects.json");
}

TEST_CASE_METHOD(Site, "eval plots the four methods, and alpha picks the threshold") {
  const std::string sweep =
      "eval site --json --roc roc.svg --thresholds 0.01 1000 --confidences 1 0.1 --alpha ";
  const std::string out = succeed(sweep + "1e6");
  CHECK(has(out, R"("novelty_threshold", "best_threshold": 1000.0, "tpr": 1.0)"));
  CHECK(has(out, R"("full", "swept": "min_confidence", "best_threshold": 0.1,)"));
  for (const char* method : {">occupancy<", ">voxel<", ">segment<", ">full<"}) {
    CHECK(has(load(folder / "roc.svg"), method));
  }
  check_refusal(sweep + "1", "--force");
  check_refusal("eval site --roc new.svg --thresholds -1", "novelty_threshold");
  check_refusal("eval site --roc new.svg --confidences 2", "min_confidence");
}

TEST_CASE_METHOD(Site, "tune mends a bad threshold, and writes a config that holds") {
  const std::string start = "site --method voxel --novelty-threshold 4";
  succeed("tune " + start + " --keys novelty_threshold --rounds 1 -o tuned.toml");
  CHECK(has(load(folder / "tuned.toml"), "method = \"voxel\""));
  CHECK(last_row("site --config tuned.toml")["f1"] > last_row(start)["f1"]);
  check_refusal("tune site -o tuned.toml", "--force");
  check_refusal("tune site -o other.toml --keys threads", "cannot tune");
}

TEST_CASE_METHOD(Site, "tune's goal can be the thesis's risk score") {
  const json start = last_row("site --method voxel");
  const std::string out = succeed(
      "tune site --method voxel --keys novelty_threshold --rounds 1 --goal risk --alpha 3 -o "
      "risk.toml");
  CHECK(std::stod(out.substr(out.rfind("score") + 5)) ==
        Approx(3 * start["tpr"].get<double>() + 1 - start["fpr"].get<double>()).margin(1e-4));
}

TEST_CASE_METHOD(Site, "train writes a model that map takes, the same at any thread count") {
  const std::string train = "train site/before --held-out site/after --pairs 400 ";
  const std::string out = succeed(train + "-o one.cdmodel --threads 1");
  CHECK(std::stod(out.substr(out.find("this model") + 10)) > 65);
  const std::string compared = succeed(train + "-o two.cdmodel --threads 2 --compare-differences");
  CHECK(std::count(compared.begin(), compared.end(), '%') ==
        std::count(out.begin(), out.end(), '%') + 6);
  CHECK((load(folder / "one.cdmodel") == load(folder / "two.cdmodel")));
  CHECK(last_row("site --model one.cdmodel")["f1"] > 0.5);

  check_refusal(train + "-o one.cdmodel", "--force");
  check_refusal(train + "-o site --force", "plain file");
  check_refusal("train -o m", "labelled logs or --simulated");
  check_refusal("train site/before --held-out site/./before/ -o m", "cannot be held out");
  check_refusal("train site/before -o m --model site/truth/poses.txt", "not a lidar model");
  std::filesystem::remove_all(folder / "site/before/labels");
  check_failure("train site/before -o m", "labels");
  CHECK_FALSE(std::filesystem::exists(folder / "m"));
}

TEST_CASE_METHOD(Shell, "novelty flags the first bush on bare ground, and not the second") {
  sim::Drive drive;
  drive.lidar.columns = 360;
  drive.lidar.max_range_m = 12;
  for (const double x : {30, 60}) drive.scene.add(make_prop(sim::Prop::bush), x + 2, 4);
  for (const double x : {0, 1, 2, 30, 60}) drive.route.push_back(drive.scene.vehicle_pose(x, 0, 0));
  write_log(drive, sim::LogKind::lidar, folder / "log");
  CHECK(has(succeed("novelty log -o found"), "in 2 judged scans"));
  CHECK(has(load(folder / "found/novelty.csv"), "\n1,3,"));

  const auto count = [&](const char* name, char state) {
    const std::string labels = load(folder / "found/labels" / name);
    int points = 0;
    for (std::size_t i = 0; i < labels.size(); i += 4) points += labels[i] == state;
    return points;
  };
  CHECK(count("000000.label", 1) == 0);  // Not judged, so not called familiar.
  CHECK(count("000003.label", 2) > 20);
  CHECK(count("000004.label", 2) < count("000003.label", 2) / 4);

  succeed("novelty log -o found --memory 2");  // Too little to remember a bush.
  CHECK(count("000004.label", 2) > 20);
  CHECK(run("novelty log --warm-up 5").status == 2);
}

#if CHANGEDET_WITH_OPENCV
TEST_CASE_METHOD(Shell, "eval ranks a changed image among the unchanged ones") {
  Image image{8, 8, PixelFormat::grey8, std::vector<std::uint8_t>(64)};
  for (int i = 0; i < 100; ++i) {
    const std::string name = std::to_string(i);
    output::write_file(folder / "walk/after/images" / (name + ".png"), output::encode_png(image));
    Image truth = image;
    truth.bytes[1] = i == 0 ? 255 : 0;
    truth.bytes[2] = 128;
    output::write_file(folder / "walk/truth" / (name + ".png"), output::encode_png(truth));
    // Each unchanged image has one feature ahead of the change, and two that are ignored.
    save(folder / "results/walk/features" / (name + ".csv"),
         "x,y,probability,score\n2,0,1,0\n2,0,1,0\n1,0,1," + std::to_string(i == 0 ? 5 : 4) + "\n");
  }
  const json row = json::parse(succeed("eval walk --results results --json"));
  CHECK(row["top20"] == 0);
  CHECK(row["0.1%"] == 1);
}
#endif

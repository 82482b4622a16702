#include "training/proposal_training.hpp"

#include <iomanip>
#include <map>
#include <sstream>

#include "changedet/vision/proposal_training.hpp"
#include "sim/scenario.hpp"

namespace changedet::training {
namespace {

// The boxes of the things that are large enough to propose and fill a good part of their box.
std::vector<words::Region> object_boxes(const sim::Picture& picture) {
  struct Extent {
    words::Region box;
    int pixels = 0;
  };
  std::map<sim::ThingId, Extent> things;
  for (int i = 0; i < picture.image.width * picture.image.height; ++i) {
    if (picture.things[i] == 0) continue;
    const int x = i % picture.image.width, y = i / picture.image.width;
    auto& [box, pixels] = things[picture.things[i]];
    if (pixels++ == 0) box = {x, y, x, y};
    box = {std::min(box.left, x), box.top, std::max(box.right, x + 1), y + 1};
  }
  std::vector<words::Region> boxes;
  for (const auto& [id, extent] : things) {
    const auto& [box, pixels] = extent;
    if (std::min(box.width(), box.height()) >= 12 && 3 * pixels >= box.area()) boxes.push_back(box);
  }
  return boxes;
}

std::vector<words::BoxedImage> simulate_street(std::uint64_t seed) {
  Random random(seed);
  sim::ScenarioOptions options;
  options.seed = seed;
  options.spacing_m = 8;
  options.appeared = 12;
  options.farthest_m = 5;
  sim::Visit& visit = options.after;
  visit.camera = {416, 352, random.uniform(12, 70), random.uniform(0.8, 3)};
  visit.lighting.sun_azimuth_deg = random.uniform(0, 360);
  visit.lighting.sunshine = random.uniform();
  const sim::Drive drive = sim::make_scenario(options).after;
  std::vector<words::BoxedImage> images;
  for (std::size_t frame = 0; frame < drive.size(); ++frame) {
    const sim::Picture picture = drive.picture(frame);
    images.push_back({grey_plane(picture.image.view(), visit.camera.width, visit.camera.height),
                      object_boxes(picture)});
  }
  return images;
}

std::string weights_header(const words::ProposalModel& model, int streets) {
  std::ostringstream out;
  out << "// BING's built-in weights, as written by `changedet train proposals --streets "
      << streets << "`.\n#pragma once\n\n#include \"changedet/vision/proposals.hpp\"\n\n"
      << "namespace changedet::words {\n\n// clang-format off\n"
      << "inline constexpr ProposalModel kBuiltInProposals{{" << std::fixed << std::setprecision(3);
  for (std::size_t i = 0; i < model.filter.size(); ++i) {
    out << (i % words::kWindowCells == 0 ? "\n " : "") << std::setw(7) << model.filter[i] << "F,";
  }
  out << "\n}, {{\n";
  for (std::size_t i = 0; i < model.calibration.size(); ++i) {
    out << "  {" << std::setw(6) << model.calibration[i].slope << ", " << std::setw(7)
        << model.calibration[i].offset << "},  // " << words::kWindowSizes[i].width << " x "
        << words::kWindowSizes[i].height << '\n';
  }
  out << "}}};\n// clang-format on\n\n}  // namespace changedet::words\n";
  return out.str();
}

}  // namespace

ProposalTrainingResult train_proposals_on_streets(int streets) {
  std::vector<words::BoxedImage> images;
  std::size_t objects = 0;
  for (int street = 0; street < streets; ++street) {
    for (words::BoxedImage& image : simulate_street(street)) {
      objects += image.objects.size();
      images.push_back(std::move(image));
    }
  }
  return {weights_header(words::train_proposals(images), streets), objects, images.size()};
}

}  // namespace changedet::training

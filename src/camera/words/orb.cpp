#include "camera/words/orb.hpp"

#include <cmath>
#include <cstring>
#include <numeric>
#include <opencv2/features2d.hpp>

#include "changedet/vision/bow_codec.hpp"
#include "changedet/vision/proposal_weights.hpp"

namespace changedet::camera {
namespace {

constexpr int kOrbLevels = 8;
constexpr double kOrbLevelScale = 1.2;
constexpr int kOrbBorder = 31;
constexpr int kLeastCornerContrast = 7;  // At OpenCV's 20, a dim scene has hardly a feature.
constexpr double kMostWorkingPixels = 2e6;

// Adds the `most` strongest features of one level of the pyramid.
void add_orb_level(FloatImage& level, std::size_t most, words::Features& features) {
  cv::Mat pixels, descriptors;
  cv::Mat(level.height, level.width, CV_32F, level.values.data()).convertTo(pixels, CV_8U);
  std::vector<cv::KeyPoint> keypoints;
  cv::ORB::create(static_cast<int>(most), kOrbLevelScale, 1, kOrbBorder, 0, 2,
                  cv::ORB::HARRIS_SCORE, kOrbBorder, kLeastCornerContrast)
      ->detectAndCompute(pixels, cv::noArray(), keypoints, descriptors);

  // OpenCV keeps all that tie with the last, which on a regular pattern are thousands.
  std::vector<int> order(keypoints.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](int a, int b) { return keypoints[a].response > keypoints[b].response; });
  order.resize(std::min(most, order.size()));
  for (const int i : order) {
    const cv::Point2d centre = keypoints[i].pt + cv::Point2f(0.5F, 0.5F);
    features.pixels.push_back({static_cast<int>(centre.x * features.width / level.width),
                               static_cast<int>(centre.y * features.height / level.height)});
    std::memcpy(&features.descriptors.emplace_back(), descriptors.ptr(i),
                sizeof(words::Descriptor));
  }
}

}  // namespace

// The pyramid is built here because OpenCV would build it on threads of its own.
words::Features orb_features(const FloatImage& image) {
  words::Features features{image.width, image.height, {}, {}};
  FloatImage level = image;
  double quota = words::kFeaturesPerImage * (1 - 1 / kOrbLevelScale) /
                 (1 - std::pow(kOrbLevelScale, -kOrbLevels));
  for (int i = 1; i <= kOrbLevels && std::min(level.width, level.height) > 2 * kOrbBorder; ++i) {
    const std::size_t rest = words::kFeaturesPerImage - features.pixels.size();
    const auto share = static_cast<std::size_t>(quota);
    add_orb_level(level, i == kOrbLevels ? std::min(rest, share + kOrbLevels) : share, features);
    quota /= kOrbLevelScale;
    const double scale = std::pow(kOrbLevelScale, i);
    level = resize_by_area(level, cvRound(image.width / scale), cvRound(image.height / scale));
  }
  return features;
}

ParsedPhoto parse_photo(const ImageView& photo) {
  const double scale = std::min(1.0, std::sqrt(kMostWorkingPixels / photo.width / photo.height));
  const FloatImage image =
      grey_plane(photo, cvRound(scale * photo.width), cvRound(scale * photo.height));
  ParsedPhoto parsed{orb_features(image), {}};
  parsed.objects = words::object_clusters(words::propose_objects(image, words::kBuiltInProposals),
                                          parsed.features.pixels);
  return parsed;
}

}  // namespace changedet::camera

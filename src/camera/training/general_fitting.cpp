// Fits the general words: the principal axes of the tokens, and a vocabulary for them.
#include "camera/training/token_statistics.hpp"

namespace changedet::camera {
namespace {

using learned::kGeneralDimensions;

Token mean_token(const learned::Tokens& tokens) {
  Token centre;
  for (int i = 0; i < tokens.matrix.height; ++i) {
    const float* values = tokens.matrix.row(i);
    centre.push_back(std::accumulate(values, values + tokens.matrix.width, 0.0F) /
                     static_cast<float>(tokens.matrix.width));
  }
  return centre;
}

/// A row for each of the nine slowest cosine waves over the grid, and a column for each patch.
cv::Mat1f slow_waves(const learned::PatchGrid& grid) {
  constexpr int kOrder = 3;
  cv::Mat1f waves, wave(1, grid.size());
  for (int across = 0; across <= kOrder; ++across) {
    for (int down = across == 0 ? 1 : 0; across + down <= kOrder; ++down) {
      for (int patch = 0; patch < grid.size(); ++patch) {
        const int x = patch % grid.columns, y = patch / grid.columns;
        wave(patch) = static_cast<float>(std::cos(kPi * across * (x + 0.5) / grid.columns) *
                                         std::cos(kPi * down * (y + 0.5) / grid.rows));
      }
      waves.push_back(cv::Mat1f(wave / wave.dot(wave)));
    }
  }
  return waves;
}

/// Projects out the directions in which a token tells its position, whatever the photo shows.
cv::Mat1d without_position(const TrainingSet& set) {
  constexpr int kDirections = 4;
  cv::Mat1f amplitudes;
  for (const TrainingPhoto& photo : set.photos) {
    const FloatImage& matrix = photo.tokens.matrix;
    const cv::Mat1f own =
        slow_waves(photo.tokens.grid) * cv::Mat(matrix.values).reshape(1, matrix.height).t();
    amplitudes = amplitudes.empty() ? own : cv::Mat1f(amplitudes + own);
  }
  const cv::Mat1d directions = cv::SVD(amplitudes).vt.rowRange(0, kDirections);
  return cv::Mat1d::eye(token_size(set), token_size(set)) - directions.t() * directions;
}

/// As rows. Each is whitened by the fourth root of its variance, so that the first few do not
/// drown the rest, nor the noise of the last drown them.
cv::Mat1d principal_axes(const cv::Mat1d& scatter) {
  cv::Mat1d variances, vectors, axes(kGeneralDimensions, scatter.cols, 0.0);
  cv::eigen(scatter, variances, vectors);
  for (int i = 0; i < std::min(kGeneralDimensions, vectors.rows); ++i) {
    axes.row(i) +=
        vectors.row(i) / std::pow(std::max(variances(i), 1e-4 * variances(0)) + 1e-9, 0.25);
  }
  return axes;
}

Channels left_by_prediction(const Channels& vectors) {
  return for_each_channel(vectors, [](const FloatImage& channel) {
    FloatImage rest = channel;
    for (std::size_t i = 0; i < rest.size(); ++i) rest.values[i] -= learned::predicted(channel, i);
    return rest;
  });
}

}  // namespace

learned::Encoder fit_general_encoder(const TrainingSet& set) {
  Random random(0);
  const int size = token_size(set);
  Token centre(size);
  SecondMoments within_photos(size);
  for (const TrainingPhoto& photo : set.photos) {
    const Token own = mean_token(photo.tokens);
    for (int i = 0; i < size; ++i) centre[i] += own[i] / static_cast<float>(set.photos.size());
    for (int patch = 0; patch < photo.tokens.grid.size(); ++patch) {
      if (random.uniform() >= sampling_rate(set, set.photos.size())) continue;
      Token token = token_at(photo.tokens, patch);
      std::transform(token.begin(), token.end(), own.begin(), token.begin(), std::minus<>());
      within_photos.add(token);
    }
  }
  const cv::Mat1d projection = without_position(set);
  const cv::Mat1d best =
      turned_at_random(principal_axes(projection * within_photos.mean() * projection));
  FloatImage axes(size + 1, kGeneralDimensions);
  for (int axis = 0; axis < kGeneralDimensions; ++axis) set_axis(axes, axis, best[axis], 0, centre);
  const auto rests = [&](const learned::Tokens& tokens) {
    return left_by_prediction(unit_vectors(learned::project<VectorKernels>(tokens, axes)));
  };
  return {axes, fit_vocabulary(set, rests, kGeneralDimensions, learned::kDimensionsInGeneralWord,
                               random)};
}

}  // namespace changedet::camera

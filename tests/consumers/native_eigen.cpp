// Built with -march=native, where Eigen aligns and allocates differently than in the library.
#include <Eigen/Core>

#include "room.hpp"

int main() {  // NOLINT(bugprone-exception-escape)
  const auto through_eigen = [](const std::vector<changedet::Vec3f>& points, const auto& take) {
    const Eigen::Map<const Eigen::MatrixXf> columns(&points[0].x, 3, points.size());
    const Eigen::MatrixXf padded = Eigen::MatrixXf::Identity(4, 3) * columns;
    take(changedet::PointView{padded.data(), points.size(), 4 * sizeof(float)});
  };
  return finds_crate(through_eigen) ? 0 : 1;
}

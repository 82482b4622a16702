// Converts poses to and from Eigen's. It is optional, and compiled with the caller's own Eigen.
#pragma once

#include <Eigen/Geometry>

#include "changedet/core/error.hpp"
#include "changedet/core/pose.hpp"

namespace changedet {

/// From a 4x4 or 3x4 matrix of floats or doubles, in either storage order.
template <class Derived>
Pose from_eigen(const Eigen::MatrixBase<Derived>& matrix) {
  constexpr int kRows = Derived::RowsAtCompileTime;
  static_assert((kRows == 3 || kRows == 4) && Derived::ColsAtCompileTime == 4,
                "a pose is a 4x4 or 3x4 matrix of fixed size");
  const Eigen::Matrix<double, kRows, 4, Eigen::RowMajor> rows = matrix.template cast<double>();
  if constexpr (kRows == 4) {
    if (!rows.row(3).isApprox(Eigen::RowVector4d::UnitW(), 1e-6)) {
      throw Error(ErrorCode::invalid_argument,
                  "a pose must end in the row 0 0 0 1; is it transposed?");
    }
  }
  return Pose::from_rows(rows.data());
}

/// From an `Isometry3d`, an `Affine3f` or the like.
template <class Scalar, int Mode, int Storage>
Pose from_eigen(const Eigen::Transform<Scalar, 3, Mode, Storage>& transform) {
  return from_eigen(transform.matrix());
}

inline Eigen::Isometry3d to_eigen(const Pose& pose) {
  const auto rows = pose.rows();
  Eigen::Isometry3d isometry = Eigen::Isometry3d::Identity();
  isometry.affine() = Eigen::Map<const Eigen::Matrix<double, 3, 4, Eigen::RowMajor>>(rows.data());
  return isometry;
}

}  // namespace changedet

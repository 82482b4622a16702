// Trains a two-class SVM with libsvm, without its printing and without its calls to rand().
#pragma once

#include <svm.h>

#include <cstddef>
#include <memory>
#include <mutex>
#include <vector>

namespace changedet {

/// The decision is bias + sum of weights[i] * K(x, example i), and is positive for the label +1.
struct DualSolution {
  std::vector<double> weights;  ///< 0 for all but the support vectors.
  double bias = 0;
};

/// `labels` are -1 and +1, and both occur.
inline DualSolution solve_svm(std::vector<svm_node*> rows, std::vector<double> labels,
                              int kernel_type, double cost, double gamma = 0) {
  static std::once_flag silenced;  // libsvm has one printer for the whole process.
  std::call_once(silenced, [] { svm_set_print_string_function([](const char*) {}); });

  svm_parameter parameter{};
  parameter.svm_type = C_SVC;
  parameter.kernel_type = kernel_type;
  parameter.C = cost;
  parameter.gamma = gamma;
  parameter.eps = 1e-3;
  parameter.cache_size = 128;
  const svm_problem problem{static_cast<int>(rows.size()), labels.data(), rows.data()};
  const auto destroy = [](svm_model* model) { svm_free_and_destroy_model(&model); };
  const std::unique_ptr<svm_model, decltype(destroy)> model(svm_train(&problem, &parameter),
                                                            destroy);
  DualSolution solution{std::vector<double>(rows.size()), -model->rho[0]};
  for (int i = 0; i < model->l; ++i) {
    solution.weights[model->sv_indices[i] - 1] = model->sv_coef[0][i];
  }
  return solution;
}

}  // namespace changedet

// Made-up descriptors, and libsvm's own treatment of them as the independent answer.
#pragma once

#include <svm.h>

#include <vector>

#include "changedet/core/random.hpp"
#include "changedet/vision/classifier.hpp"

namespace changedet::test {

inline std::vector<words::Descriptor> random_descriptors(std::size_t count, Random& random) {
  std::vector<words::Descriptor> all(count);
  for (auto& one : all) one = {random.next(), random.next(), random.next(), random.next()};
  return all;
}

/// Exactly `bits` away.
inline words::Descriptor flipped(words::Descriptor descriptor, int bits, Random& random) {
  const std::size_t start = random.below(256), stride = 2 * random.below(128) + 1;
  for (int i = 0; i < bits; ++i) {
    const std::size_t bit = (start + i * stride) % 256;
    descriptor[bit / 64] ^= std::uint64_t{1} << bit % 64;
  }
  return descriptor;
}

/// libsvm with its own kernels, on 256 numbers for each example.
class DenseSvm {
 public:
  DenseSvm(words::Descriptors known, words::Descriptors changes, WordClassifier kind,
           bool with_platt) {
    for (const auto& example : known) nodes_.push_back(as_nodes(example));
    for (const auto& example : changes) nodes_.push_back(as_nodes(example));
    std::vector<double> labels(known.size(), -1);
    labels.resize(nodes_.size(), 1);
    std::vector<svm_node*> rows(nodes_.size());
    for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = nodes_[i].data();

    constexpr int kKernels[] = {RBF, LINEAR, POLY, SIGMOID};
    svm_parameter settings{};
    settings.svm_type = C_SVC;
    settings.kernel_type = kKernels[static_cast<int>(kind)];
    // The vectors have length 1, so a bit that differs adds 1/64 to their squared distance.
    settings.gamma = kind == WordClassifier::rbf ? 64 / words::kRbfWidthBits : 1;
    settings.degree = 3;
    settings.coef0 = kind == WordClassifier::polynomial ? 1 : 0;
    settings.C = words::kSvmCost;
    settings.eps = 1e-3;
    settings.cache_size = 64;
    settings.probability = with_platt ? 1 : 0;
    const svm_problem problem{static_cast<int>(rows.size()), labels.data(), rows.data()};
    svm_set_print_string_function([](const char*) {});
    model_ = svm_train(&problem, &settings);
  }
  DenseSvm(const DenseSvm&) = delete;
  DenseSvm& operator=(const DenseSvm&) = delete;
  ~DenseSvm() { svm_free_and_destroy_model(&model_); }

  double decision(const words::Descriptor& feature) const {
    double value = 0;
    svm_predict_values(model_, as_nodes(feature).data(), &value);
    return value;
  }

  double probability(const words::Descriptor& feature) const {
    double both[2] = {};
    svm_predict_probability(model_, as_nodes(feature).data(), both);
    return both[0];
  }

 private:
  static std::vector<svm_node> as_nodes(const words::Descriptor& descriptor) {
    std::vector<svm_node> nodes(words::kDescriptorBits + 1, {-1, 0});
    for (int bit = 0; bit < words::kDescriptorBits; ++bit) {
      nodes[bit] = {bit + 1, (descriptor[bit / 64] >> bit % 64 & 1) != 0 ? 1 / 16.0 : -1 / 16.0};
    }
    return nodes;
  }

  std::vector<std::vector<svm_node>> nodes_;
  svm_model* model_;
};

}  // namespace changedet::test

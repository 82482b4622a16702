#include "kernels/kernels.hpp"

#include <hwy/targets.h>

#include <vector>

#include "changedet/core/random.hpp"
#include "changedet/segment/svm_training.hpp"
#include "support/catch.hpp"

using namespace changedet;

namespace {

/// Runs `check` for each instruction set of this CPU, at sizes on both sides of each vector width.
template <class Check>
void for_each_target_and_size(const Check& check) {
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    INFO(hwy::TargetName(target));
    for (const std::size_t size : {0, 1, 3, 4, 9, 16, 17, 50}) check(size);
  }
  hwy::SetSupportedTargetsForTest(0);
}

template <std::size_t N>
std::vector<std::array<float, N>> random_rows(std::size_t count, Random& random) {
  std::vector<std::array<float, N>> rows(count);
  for (auto& row : rows) {
    for (float& value : row) value = static_cast<float>(random.normal());
  }
  return rows;
}

/// Trains and predicts with nothing but libsvm.
class Libsvm {
 public:
  Libsvm(const SvmExamples& examples, const SvmParameters& parameters) {
    std::vector<svm_node*> rows;
    std::vector<double> labels;
    for (std::size_t i = 0; i < examples.size(); ++i) {
      rows.push_back(nodes_.emplace_back(nodes_of(examples.row(i))).data());
      labels.push_back(examples.positive[i] ? 1 : -1);
    }
    svm_parameter settings{};
    settings.kernel_type = RBF;
    settings.C = parameters.c;
    settings.gamma = parameters.gamma;
    settings.eps = 1e-3;
    settings.cache_size = 1;
    const svm_problem problem{static_cast<int>(rows.size()), labels.data(), rows.data()};
    model_ = svm_train(&problem, &settings);
  }
  ~Libsvm() { svm_free_and_destroy_model(&model_); }

  double decision(Span<const float> query) const {
    double value = 0;
    svm_predict_values(model_, nodes_of(query).data(), &value);
    return value;
  }

 private:
  static std::vector<svm_node> nodes_of(Span<const float> row) {
    std::vector<svm_node> nodes(row.size() + 1, {-1, 0});
    for (std::size_t d = 0; d < row.size(); ++d) nodes[d] = {static_cast<int>(d) + 1, row[d]};
    return nodes;
  }

  std::vector<std::vector<svm_node>> nodes_;
  svm_model* model_;
};

}  // namespace

TEST_CASE("SVM decisions match the plain version and libsvm's own") {
  Random random(7);
  SvmExamples examples;
  examples.add(std::array<float, 7>{}, false);  // libsvm's sign can follow the first label.
  for (const auto& row : random_rows<7>(150, random)) examples.add(row, row[0] * row[1] > 0);
  const SvmParameters parameters{10, 0.2};
  const RbfSvm svm = train_svm(examples, parameters);
  const Libsvm libsvm(examples, parameters);
  CHECK(accuracy(svm, examples) > 0.95);

  for_each_target_and_size([&](std::size_t size) {
    const auto queries = random_rows<7>(size, random);
    std::vector<float> decisions(size);
    kernels::svm_decisions(svm, reinterpret_cast<const float*>(queries.data()), decisions);
    for (std::size_t i = 0; i < size; ++i) {
      const double expected = libsvm.decision(queries[i]);
      float alone = 0;
      kernels::svm_decisions(svm, queries[i].data(), {&alone, 1});
      REQUIRE(svm.decision(queries[i]) == Approx(expected).margin(1e-4));
      REQUIRE(decisions[i] == Approx(expected).margin(1e-4));
      REQUIRE(decisions[i] == alone);
    }
  });
}

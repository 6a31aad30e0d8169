// The objective of an output that the host brings, from a folded vector, against the sum that it stands for.
#include <bary/sdk/probing.hpp>

#include "support/spaces.hpp"

using namespace bary;
using doctest::Approx;
using test::Trained;

namespace {

struct Offer {
  std::string space;
  Options options;
  std::vector<std::string> training;
  std::vector<std::string> others;
};

std::vector<double> fold_of(const Trained& trained, const std::vector<double>& weights) {
  std::vector<double> folded(trained.space.layout().value_or(Layout()).folded_width());
  std::vector<double> rows(weights.size() * folded.size());
  trained.space.embed(trained.outputs, rows);
  for (std::size_t k = 0; k < rows.size(); ++k)
    folded[k % folded.size()] += weights[k / folded.size()] * rows[k];
  return folded;
}

const std::vector<double> kOfferWeights{0.7, -0.2, 0.1, 0.4};

template <class Objectives>
void check_offer(const Offer& offer, Objectives objectives_of, double tolerance) {
  INFO(offer.space, " ", offer.options.contains("loss") ? offer.options.at("loss") : "");
  const Trained trained(offer.space, offer.options, offer.training);
  std::vector<Array> outputs = trained.outputs;
  for (const std::string& line : offer.others) outputs.push_back(trained.read(line));
  const std::vector<double> found = objectives_of(trained.space, fold_of(trained, kOfferWeights), outputs);
  for (std::size_t k = 0; k < outputs.size(); ++k)
    CHECK(found[k] == Approx(trained.objective(outputs[k], kOfferWeights)).epsilon(tolerance));
}

}  // namespace

TEST_CASE("a space's own objective is the weighted sum of its losses, for unseen outputs too") {
  const std::vector<std::string> numbers{"1 200", "2 100", "-3 150", "0.5 170"};
  const std::vector<std::string> angles{"10", "350", "95", "180"};
  const std::vector<std::string> places{"1 0 0", "0 1 0", "0.6 0 0.8", "0 -0.6 0.8"};
  std::vector<Offer> offers{
      {"classes", {}, {"a", "b", "c", "a"}, {"new"}},
      {"classes", {{"loss", "ordinal"}}, {"1", "2", "5", "1"}, {"3"}},
      {"product", {{"spaces", "circle,vector"}}, {"10 2", "350 1", "95 7", "180 3"}, {"30 120"}}};
  for (const char* loss : {"hamming", "subset", "precision", "f1", "cosine"})
    offers.push_back({"multilabel", {{"loss", loss}}, {"a|b", "b", "a|c|d", "d"}, {"a|d", "b|new", "new"}});
  for (const char* loss : {"squared", "absolute", "huber", "cauchy", "quantile", "cosine"})
    offers.push_back({"vector", {{"loss", loss}}, numbers, {"1.5 120", "90 -4"}});
  for (const char* loss : {"chordal", "geodesic", "arc"}) {
    offers.push_back({"circle", {{"loss", loss}}, angles, {"270", "11"}});
    offers.push_back({"sphere", {{"loss", loss}}, places, {"0 0 -1"}});
  }
  for (const Offer& offer : offers) check_offer(offer, sdk::folded_objectives, 1e-9);
}

TEST_CASE("without that table, the decoder yields the same sum") {
  const std::vector<Offer> offers{
      {"ranking", {}, {"a>b>c>d", "b>a>d>c", "d>c>b>a", "a>c>b>d"}, {"c>d>a>b"}},
      {"histogram", {{"loss", "hellinger"}}, {"1 2 3", "4 1 1", "0 1 1", "2 2 1"}, {"5 0 1"}},
      {"spd", {{"loss", "log-euclidean"}}, {"2 0 0 1", "1 0.5 0.5 1", "3 1 1 2", "1 0 0 1"}, {"4 -1 -1 1"}},
      {"multilabel", {{"loss", "f1"}}, {"a|b", "b", "a|c|d", "d"}, {"a|d"}},
      {"vector", {}, {"1 200", "2 100", "-3 150", "0.5 170"}, {"90 -4"}}};
  for (const Offer& offer : offers) check_offer(offer, sdk::probed_objectives, 1e-5);
}

TEST_CASE("an output that the decoder cannot give comes last") {
  const Trained trained("classes", {}, {"a", "b", "c", "a"});
  const std::vector outputs{trained.read("new")};
  CHECK(sdk::probed_objectives(trained.space, fold_of(trained, kOfferWeights), outputs)[0] == kInfinity);
}

TEST_CASE("the cosine loss of vectors ignores their lengths, and decodes to the mean direction") {
  const Trained trained("vector", {{"loss", "cosine"}}, {"10 0", "0 0.1"});
  CHECK(trained.loss("3 4", "8 6") == Approx(1 - 48.0 / 50));
  CHECK(trained.metric("cosine", "3 4", "8 6") == Approx(48.0 / 50));
  const Decoded mean = trained.decode({0.3, 0.4});
  CHECK(mean.output[0] == Approx(0.6));
  CHECK(mean.output[1] == Approx(0.8));
  CHECK(mean.objective == Approx(0.7 - 0.5));
  CHECK_FAILS_WITH(trained.read("0 0"), "no direction");
  CHECK_FAILS_WITH(Trained("vector", {{"loss", "cosine"}}, {"1", "2"}), "at least 2");
}

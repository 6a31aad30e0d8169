#include <fmt/core.h>

#include <bary/report/charts.hpp>
#include <bary/report/labels.hpp>
#include <bary/report/markup.hpp>

namespace bary::page {
namespace {

constexpr std::size_t kMostLabels = 12;  // in a list
constexpr std::size_t kLongestLabel = 40;

std::string short_name(const LabelScores& scores, std::size_t label) {
  return shortened(scores.name_of(label), kLongestLabel);
}

// Each cell is shaded by its share of its row: blue on the diagonal, and red off it.
std::string confusion_matrix(const LabelScores& scores, const std::vector<std::size_t>& labels) {
  const bool is_wide = labels.size() > 4;
  std::string header = element("th", "true \\ predicted");
  for (const std::size_t label : labels)
    header +=
        element("th", element("span", escape(short_name(scores, label))), is_wide ? "upright" : "across");
  std::string rows = element("tr", header);
  for (const std::size_t truth : labels) {
    double total = 0;
    for (const std::size_t predicted : labels) total += scores.confused(truth, predicted);
    std::string cells = element("th", escape(short_name(scores, truth)));
    for (const std::size_t predicted : labels) {
      const double count = scores.confused(truth, predicted);
      cells +=
          fmt::format(R"html(<td style="background: rgba({}, {:.2f})">{}</td>)html",
                      truth == predicted ? "31, 119, 180" : "214, 39, 40",
                      total > 0 ? 0.55 * std::sqrt(count / total) : 0.0, count > 0 ? rounded(count) : "");
    }
    rows += element("tr", cells);
  }
  return section(
      "Confusion matrix",
      element("div", element("table", rows, labels.size() > 10 ? "matrix dense" : "matrix"), "scroll"),
      "Each row is a true label, and each column a predicted one.");
}

std::string commonest_confusions(const LabelScores& scores) {
  Lines lines{{"true", "predicted", "times"}};
  for (const auto& [truth, predicted] : scores.commonest_confusions(kMostLabels))
    lines.push_back({short_name(scores, truth), short_name(scores, predicted),
                     rounded(scores.confused(truth, predicted))});
  return lines.size() == 1 ? ""
                           : section("Commonest confusions", table_of(lines, true),
                                     "The labels are too many for a confusion matrix.");
}

std::string by_label(const LabelScores& scores) {
  std::vector<LabelScore> labels = scores.labels;
  std::erase_if(labels, [](const LabelScore& one) { return one.support == 0 && one.predicted == 0; });
  const std::size_t count = labels.size();
  if (count > 2 * kMostLabels) {
    std::ranges::stable_sort(labels, std::greater(),
                             [](const LabelScore& one) { return one.support * (1 - one.recall); });
    labels.resize(kMostLabels);
  }
  Lines lines{{"label", "true", "precision", "recall"}};
  for (const LabelScore& one : labels) {
    lines.push_back({shortened(one.label, kLongestLabel), rounded(one.support),
                     one.predicted > 0 ? percent(one.precision) : "–",
                     one.support > 0 ? percent(one.recall) : "–"});
  }
  return section("Label by label", table_of(lines, true),
                 concat(count > labels.size()
                            ? concat("The ", labels.size(), " of ", count, " that are missed most often. ")
                            : "",
                        "Precision is how often the model is right when it gives a label, and recall how "
                        "much of that label it finds."));
}

}  // namespace

std::string label_sections(const LabelScores& scores) {
  constexpr std::size_t kLargestMatrix = 24;
  const std::vector<std::size_t> labels = scores.confused_labels();
  std::string sections;
  if (!labels.empty())
    sections =
        labels.size() <= kLargestMatrix ? confusion_matrix(scores, labels) : commonest_confusions(scores);
  const bool is_binary = !labels.empty() && scores.labels.size() == 2;
  return sections + by_label(scores) +
         chart(
             "Reliability of the probabilities", reliability_curve(scores.reliability),
             concat(
                 is_binary ? concat("Those of “", short_name(scores, 1), "”. ") : "",
                 "On the diagonal, a probability means what it says. Larger dots stand for more examples."));
}

std::string type_section(std::vector<SpanScore> scores) {
  const std::size_t count = scores.size();
  std::ranges::stable_sort(scores, std::greater(), &SpanScore::support);
  scores.resize(std::min(count, 2 * kMostLabels));
  Lines lines{{"type", "true", "precision", "recall", "F1"}};
  for (const SpanScore& one : scores) {
    lines.push_back({shortened(one.type, kLongestLabel), rounded(one.support),
                     one.predicted > 0 ? percent(one.precision()) : "–",
                     one.support > 0 ? percent(one.recall()) : "–", percent(one.f1())});
  }
  return section(
      "Type by type", table_of(lines, true),
      concat(count > scores.size() ? concat("The commonest ", scores.size(), " of ", count, ". ") : "",
             "A chunk is right only if its type and both its ends are."));
}

}  // namespace bary::page

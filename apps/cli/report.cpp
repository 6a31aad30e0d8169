#include "report.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <bary/report/summary.hpp>

#include "printable.hpp"

namespace bary::cli {
namespace {

using Json = nlohmann::ordered_json;
using Lines = std::vector<std::vector<std::string>>;

// The library escapes the controls of C0 alone. Here DEL and C1 follow, which a parser reads back unchanged.
std::string dump(const Json& value) {
  std::string text;
  for (const char next : value.dump(-1, ' ', false, Json::error_handler_t::replace)) {
    const int byte = next & 0xff;
    const bool c1 = text.ends_with('\xc2') && byte < 0xa0;
    if (c1) text.pop_back();
    text += c1 || byte == 0x7f ? fmt::format("\\u{:04x}", byte) : std::string(1, next);
  }
  return text + "\n";
}

std::size_t characters_in(std::string_view text) {
  return std::ranges::count_if(text, [](char byte) { return (byte & 0xc0) != 0x80; });
}

Json to_json(const Evaluation& evaluation) {
  Json metrics = Json::object();
  for (const auto& [name, value] : evaluation.metrics) metrics[name] = value;
  return {{"examples", evaluation.examples}, {"loss", evaluation.loss}, {"metrics", metrics}};
}

Lines to_lines(const Evaluation& evaluation) {
  Lines lines{{"examples", concat(evaluation.examples)}, {"loss", concat(evaluation.loss)}};
  for (const auto& [name, value] : evaluation.metrics) lines.push_back({name, concat(value)});
  return lines;
}

void add_labels(const LabelScores& scores, Json& json) {
  constexpr std::size_t kLargestMatrix = 2000;
  Json& labels = json["labels"] = Json::array();
  for (const LabelScore& one : scores.labels) {
    labels.push_back({{"label", one.label},
                      {"support", one.support},
                      {"precision", one.precision},
                      {"recall", one.recall},
                      {"roc_auc", one.roc_auc},
                      {"average_precision", one.average_precision}});
  }
  const std::vector<std::size_t> used = scores.confused_labels();
  if (used.empty() || used.size() > kLargestMatrix) return;
  Json& confusion = json["confusion"];
  for (const std::size_t truth : used) confusion["labels"].push_back(scores.name_of(truth));
  for (const std::size_t truth : used) {
    Json& row = confusion["matrix"].emplace_back();
    for (const std::size_t predicted : used) {
      const double count = scores.confused(truth, predicted);
      row.push_back(count == std::floor(count) && count < 0x1p53 ? Json(static_cast<std::size_t>(count))
                                                                 : Json(count));
    }
  }
}

std::string figure(double value) { return std::isnan(value) ? "-" : fmt::format("{:.4f}", value); }

Lines type_lines(std::span<const SpanScore> scores) {
  Lines lines{{"type", "support", "predicted", "precision", "recall", "f1"}};
  for (const SpanScore& one : scores) {
    lines.push_back({one.type, concat(one.support), concat(one.predicted), figure(one.precision()),
                     figure(one.recall()), figure(one.f1())});
  }
  return lines;
}

Lines label_lines(const LabelScores& scores) {
  constexpr std::size_t kListed = 200;
  Lines lines{{"label", "support", "precision", "recall", "roc_auc", "average_precision"}};
  std::size_t more = 0;
  for (const LabelScore& one : scores.labels) {
    if (one.support == 0 && one.predicted == 0) continue;
    if (lines.size() > kListed) {
      ++more;
      continue;
    }
    lines.push_back({one.label, concat(one.support), figure(one.precision), figure(one.recall),
                     figure(one.roc_auc), figure(one.average_precision)});
  }
  if (more > 0) lines.push_back({"", concat("and ", more, " more, which --json lists")});
  return lines;
}

// The matrix, if a terminal has room for it.
Lines confusion_lines(const LabelScores& scores) {
  constexpr std::size_t kLargestMatrix = 20;
  const std::vector<std::size_t> used = scores.confused_labels();
  if (used.size() > kLargestMatrix) {
    Lines lines{{"commonest confusions: true", "predicted", "times"}};
    for (const auto& [truth, predicted] : scores.commonest_confusions(10))
      lines.push_back(
          {scores.name_of(truth), scores.name_of(predicted), concat(scores.confused(truth, predicted))});
    return lines;
  }
  Lines lines{{"confusion: true \\ predicted"}};
  for (const std::size_t truth : used) {
    lines.front().push_back(scores.name_of(truth));
    lines.push_back({scores.name_of(truth)});
    for (const std::size_t predicted : used)
      lines.back().push_back(concat(scores.confused(truth, predicted)));
  }
  return lines;
}

Json to_json(const Period& period) {
  Json json{{"from", period.from}, {"to", period.to}, {"examples", period.examples}, {"loss", period.loss}};
  if (period.baseline) json["baseline_loss"] = period.baseline->loss;
  return json;
}

Lines period_lines(std::span<const Period> periods) {
  const bool has_baseline =
      std::ranges::any_of(periods, [](const Period& period) { return period.baseline.has_value(); });
  Lines lines{{"period", "from", "to", "examples", "loss"}};
  if (has_baseline) lines.front().emplace_back("baseline_loss");
  for (const Period& period : periods) {
    lines.push_back(
        {concat(lines.size()), period.from, period.to, concat(period.examples), spell(period.loss, 4)});
    if (has_baseline) lines.back().push_back(period.baseline ? spell(period.baseline->loss, 4) : "-");
  }
  return lines;
}

// A learner's fact is text, which stands for a number, a truth value or nothing.
Json to_json(const std::string& fact) {
  const Json parsed = Json::parse(fact, nullptr, false);
  if (fact.empty() || fact == "inf" || fact == "nan") return nullptr;
  return parsed.is_number() || parsed.is_boolean() ? parsed : Json(fact);
}

Json to_json(const ModelRecord& record) {
  const Settings& options = record.settings;
  Json settings = Json::object();
  for (const auto& [name, setting] : record.space.settings) {
    if (!setting.value.empty()) settings[name] = setting.value;
  }
  Json json{{"space", record.space.name},
            {"space_version", record.space.version},
            {"options", settings},
            {"examples", record.examples},
            {"parts", record.parts},
            {"features", record.features},
            {"targets", record.target_names},
            {"kernel", options.has_kernel ? Json(name_of(options.kernel.family)) : Json()},
            {"gamma", options.reads_gamma() ? Json(options.kernel.gamma) : Json()},
            {"lambda", options.lambda && options.has_kernel ? Json(*options.lambda) : Json()},
            {"scale", name_of(options.scale)},
            {"metric", name_of(options.metric)},
            {"intercept", options.intercept},
            {"folded", record.link == Link::folded},
            {"rows_held", record.held_rows().size()},
            {"learner", record.learner},
            {"learner_options", options.options}};
  if (options.kernel.family == Family::polynomial)
    json.update({{"degree", options.kernel.degree}, {"coef0", options.kernel.coef0}});
  if (options.kernel.family == Family::matern) json["nu"] = options.kernel.nu;
  if (const auto encoders = encoders_of(record); !encoders.empty()) json["encoders"] = encoders;
  if (!options.block_weights.empty()) json["block_weights"] = options.block_weights;
  for (const auto& [name, fact] : record.diagnostics.facts) json[name] = to_json(fact);
  if (const auto& estimate = record.estimate) {
    json["expected_loss"] = estimate->loss;
    json["constant_loss"] = estimate->constant_loss;
    if (estimate->baseline) json["baseline_loss"] = estimate->baseline->loss;
    json["held_out"] = estimate->method;
    for (const auto& [name, share, loss, note] : estimate->members)
      json["members"].push_back({{"name", name}, {"share", share}, {"loss", loss}, {"note", note}});
    for (const auto& [column, rise, error] : estimate->importances)
      json["importances"].push_back({{"column", column}, {"rise", rise}, {"error", error}});
  }
  if (record.half_life) json["half_life"] = *record.half_life;
  if (record.calibration) json["calibration_examples"] = record.calibration->misfits.size();
  return json;
}

}  // namespace

std::string aligned(const Lines& rows, std::string_view indent) {
  Lines shown = rows;
  std::vector<std::size_t> widths;
  for (auto& row : shown) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t j = 0; j < row.size(); ++j) {
      row[j] = printable_cell(row[j]);
      widths[j] = std::max(widths[j], characters_in(row[j]));
    }
  }
  std::string text;
  for (const auto& row : shown) {
    text += indent;
    for (std::size_t j = 0; j < row.size(); ++j) {
      text += row[j] + (j + 1 < row.size() ? std::string(widths[j] + 2 - characters_in(row[j]), ' ') : "\n");
    }
  }
  return text;
}

std::string report(const Scores& scores, bool json) {
  if (json) {
    Json all = to_json(scores.evaluation);
    for (const SpanScore& one : scores.spans) {
      all["types"].push_back({{"type", one.type},
                              {"support", one.support},
                              {"predicted", one.predicted},
                              {"precision", one.precision()},
                              {"recall", one.recall()},
                              {"f1", one.f1()}});
    }
    if (scores.labels) add_labels(*scores.labels, all);
    return dump(all);
  }
  std::string text = aligned(to_lines(scores.evaluation));
  if (!scores.spans.empty()) text += "\n" + aligned(type_lines(scores.spans));
  if (scores.labels) text += "\n" + aligned(label_lines(*scores.labels));
  if (scores.labels && !scores.labels->confusion.empty())
    text += "\n" + aligned(confusion_lines(*scores.labels));
  return text;
}

std::string report(const CrossValidation& result, bool json) {
  if (json) {
    Json all = to_json(result.pooled);
    all.update(
        {{"folds", result.fold_losses.size()}, {"split", result.kind}, {"fold_losses", result.fold_losses}});
    for (const Period& period : result.periods) all["periods"].push_back(to_json(period));
    return dump(all);
  }
  const auto [least, most] = std::minmax_element(result.fold_losses.begin(), result.fold_losses.end());
  Lines lines = to_lines(result.pooled);
  lines.push_back({"folds", concat(result.fold_losses.size(), " ", result.kind, ", with losses from ",
                                   spell(*least, 4), " to ", spell(*most, 4))});
  return aligned(lines) + (result.periods.empty() ? "" : "\n" + aligned(period_lines(result.periods)));
}

std::string report(const ModelRecord& record, bool json) {
  return json ? dump(to_json(record)) : aligned(summary_of(record));
}

std::string report_importances(const ModelRecord& record) {
  constexpr std::size_t kListed = 30;
  if (!record.estimate || record.estimate->importances.empty()) return "";
  const std::span importances(record.estimate->importances);
  Lines lines{{"column", "rise in the held-out loss when it is shuffled"}};
  for (const auto& [column, rise, error] : importances.first(std::min(kListed, importances.size())))
    lines.push_back({column, concat(spell(rise, 3), " ± ", spell(error, 2))});
  if (importances.size() > kListed)
    lines.push_back({"", concat("and ", importances.size() - kListed, " more, which --json lists")});
  return "\n" + aligned(lines);
}

std::string json_lines_of(const Rows& rows, const FeatureBlocks& blocks) {
  std::string text;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    Json line = Json::object();
    for (const FeatureBlock& block : blocks) {
      Json& own = line[block.name] = block.sparse ? Json::object() : Json::array();
      rows.for_each(i, [&](std::size_t j, double x) {
        if (j < block.first || j >= block.end() || (block.sparse && x == 0)) return;
        (block.sparse ? own[concat(j - block.first)] : own[j - block.first]) = x;
      });
    }
    text += dump(line);
  }
  return text;
}

std::string json_of(const Locality& locality) {
  return dump({{"gamma", locality.gamma},
               {"profile", locality.profile},
               {"parts", locality.parts},
               {"independent", locality.independent}});
}

}  // namespace bary::cli

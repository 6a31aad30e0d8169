#include "report.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <bary/io/attachment.hpp>
#include <bary/model/file.hpp>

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

// A learner's fact is text, which stands for a number, a truth value or nothing.
Json to_json(const std::string& fact) {
  const Json parsed = Json::parse(fact, nullptr, false);
  if (fact.empty() || fact == "inf" || fact == "nan") return nullptr;
  return parsed.is_number() || parsed.is_boolean() ? parsed : Json(fact);
}

// As "body: text, network minilm".
std::vector<std::string> encoders_of(const ModelRecord& record) {
  std::vector<std::string> columns;
  const io::Schema schema = io::attached_schema(record).value_or(io::Schema());
  for (const io::Column& column : schema.features) {
    std::vector<std::string> names;
    for (const auto& saved : column.encoders)
      names.emplace_back(trim(concat(saved->record().name, " ", saved->record().folder)));
    if (!names.empty()) columns.push_back(concat(schema.name_of(column), ": ", join(names, ", ")));
  }
  return columns;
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
    json["held_out"] = estimate->method;
    for (const auto& [name, share, loss, note] : estimate->members)
      json["members"].push_back({{"name", name}, {"share", share}, {"loss", loss}, {"note", note}});
    for (const auto& [column, rise, error] : estimate->importances)
      json["importances"].push_back({{"column", column}, {"rise", rise}, {"error", error}});
  }
  if (record.calibration) json["calibration_examples"] = record.calibration->misfits.size();
  return json;
}

std::string describe_held_rows(const ModelRecord& record) {
  const std::size_t held = record.held_rows().size();
  if (held == 0) return "no training rows";
  return concat(held, " of the ", std::max(record.parts, record.examples), " training rows",
                record.link == Link::weights ? ", and their outputs" : "");
}

std::string describe_estimate(const Estimate& estimate) {
  const double constant = estimate.constant_loss;
  return concat(spell(estimate.loss, 4),
                std::isnan(constant) ? "" : concat(" (best constant prediction ", spell(constant, 4), ")"),
                ", by ", estimate.method);
}

// As "trees: kept, with a share of 0.4; its held-out loss alone is 0.13".
std::string describe_member(const MemberResult& member) {
  std::string fate = member.note.empty() ? "not kept" : member.note;
  if (member.share > 0) fate = member.share < 1 ? concat("kept, with a share of ", member.share) : "kept";
  const std::string loss =
      std::isnan(member.loss) ? "" : "; its held-out loss alone is " + spell(member.loss, 4);
  return concat(member.name, ": ", fate, loss);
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

std::string report(const Evaluation& evaluation, bool json) {
  return json ? dump(to_json(evaluation)) : aligned(to_lines(evaluation));
}

std::string report(const CrossValidation& result, bool json) {
  if (json) {
    Json all = to_json(result.pooled);
    all.update(
        {{"folds", result.fold_losses.size()}, {"split", result.kind}, {"fold_losses", result.fold_losses}});
    return dump(all);
  }
  const auto [least, most] = std::minmax_element(result.fold_losses.begin(), result.fold_losses.end());
  Lines lines = to_lines(result.pooled);
  lines.push_back({"folds", concat(result.fold_losses.size(), " ", result.kind, ", with losses from ",
                                   spell(*least, 4), " to ", spell(*most, 4))});
  return aligned(lines);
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

Lines summary_of(const ModelRecord& record) {
  std::string space = concat(record.space.name, " ", record.space.version);
  for (const auto& [name, setting] : record.space.settings) {
    if (!setting.value.empty()) space += concat(", ", name, "=", setting.value);
  }
  std::string learner = record.learner;
  for (const auto& [name, value] : record.settings.options) {
    learner += concat(", ", name, "=", std::isnan(parse_number(value)) ? value : concat(parse_number(value)));
  }
  const auto& names = record.target_names;
  Lines lines{{"space", space},
              {"trained on", concat(record.examples, " examples, ",
                                    record.parts == record.examples ? "" : concat(record.parts, " parts, "),
                                    record.features, " features")},
              {"learner", learner},
              {"settings", record.settings.text()},
              {"predictor", record.predictor->describe()},
              {"decodes from", record.link == Link::weights     ? "the weights of the training outputs"
                               : record.link == Link::folded    ? "a folded vector"
                               : record.link == Link::marginals ? "marginals"
                               : record.link == Link::softmax   ? "probabilities"
                                                                : "scores"},
              {"file holds", describe_held_rows(record)}};
  if (!record.diagnostics.summary.empty())
    lines.insert(lines.begin() + 4, {"solved by", record.diagnostics.summary});
  std::vector<std::string> weights;
  for (const auto& [name, weight] : record.settings.block_weights)
    weights.push_back(concat(name, "=", spell(weight, 3)));
  if (weights.size() > 1) lines.insert(lines.begin() + 4, {"block weights", join(weights, ", ")});
  if (const auto encoders = encoders_of(record); !encoders.empty())
    lines.insert(lines.begin() + 2, {"encoders", join(encoders, "; ")});
  if (!names.empty()) {
    lines.insert(lines.begin() + 1,
                 {"targets", names.size() > 8 ? names.front() + ".." + names.back() : join(names, ", ")});
  }
  for (std::size_t m = 0; record.estimate && m < record.estimate->members.size(); ++m)
    lines.push_back({m == 0 ? "members" : "", describe_member(record.estimate->members[m])});
  if (record.estimate) lines.push_back({"expected loss", describe_estimate(*record.estimate)});
  if (record.calibration)
    lines.push_back({"calibrated on", concat(record.calibration->misfits.size(), " further examples")});
  return lines;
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

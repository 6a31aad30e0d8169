#include <bary/io/attachment.hpp>
#include <bary/report/summary.hpp>

namespace bary {
namespace {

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

std::string describe_baseline(const BaselineResult& baseline) {
  return concat("loses ", spell(baseline.loss, 4), " where the model loses ", spell(baseline.model_loss, 4),
                ", on ", baseline.examples, " held-out examples");
}

std::string describe_calibration(const Calibration& calibration) {
  const std::size_t count = calibration.misfits.size();
  if (!calibration.learned_from) return concat(count, " further examples");
  return concat("the newest ", count, " examples, as a model of the earlier ones predicted them");
}

}  // namespace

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

std::vector<std::vector<std::string>> summary_of(const ModelRecord& record) {
  std::string space = concat(record.space.name, " ", record.space.version);
  for (const auto& [name, setting] : record.space.settings) {
    if (!setting.value.empty()) space += concat(", ", name, "=", setting.value);
  }
  std::string learner = record.learner;
  for (const auto& [name, value] : record.settings.options) {
    learner += concat(", ", name, "=", std::isnan(parse_number(value)) ? value : concat(parse_number(value)));
  }
  const auto& names = record.target_names;
  std::vector<std::vector<std::string>> lines{
      {"space", space},
      {"trained on",
       concat(record.examples, " examples, ",
              record.parts == record.examples ? "" : concat(record.parts, " parts, "), record.features,
              " features", record.half_life ? concat(", with a half-life of ", *record.half_life) : "")},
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
  if (record.estimate && record.estimate->baseline)
    lines.push_back({"baseline", describe_baseline(*record.estimate->baseline)});
  if (record.calibration) lines.push_back({"calibrated on", describe_calibration(*record.calibration)});
  return lines;
}

}  // namespace bary

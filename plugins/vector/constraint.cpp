#include "constraint.hpp"

#include <bary/sdk/records.hpp>
#include <bary/sdk/simplex.hpp>

namespace bary::vector {
namespace {

sdk::Point parse_bounds(const sdk::Settings& settings, const char* option) {
  sdk::Point bounds;
  for (const auto word : split(settings.text(option), ", ")) {
    bounds.push_back(word == "inf" ? kInfinity : word == "-inf" ? -kInfinity : parse_number(word));
    if (std::isnan(bounds.back()))
      throw InputError(concat("the option ", option, " takes numbers, inf or -inf, not '", word, "'"));
  }
  return bounds;
}

// Under version 1, only a semicolon in its line made a comma a decimal mark.
sdk::SmallTable table_of(const sdk::Settings& settings, const char* option, std::string_view title) {
  if (settings.version(option) >= 2) return {settings.text(option), title, sdk::SmallTable::Holds::numbers};
  std::vector<sdk::Record> rows;
  for (const std::string_view line : split(settings.text(option), "\r\n")) {
    std::string numbers(line.substr(0, line.find('#')));
    if (numbers.find(';') != std::string::npos) std::ranges::replace(numbers, ',', '.');
    const auto cells = split(numbers, ",; \t\"");
    if (!cells.empty()) rows.emplace_back(cells.begin(), cells.end());
  }
  return sdk::SmallTable(std::move(rows));
}

double bound_at(const sdk::Point& bounds, std::size_t j) { return bounds[bounds.size() == 1 ? 0 : j]; }

// The nearest non-decreasing vector: neighbours that are out of order are pooled into their mean.
void project_on_rising(std::span<double> z) {
  struct Pool {
    double mean;
    std::size_t count;
  };
  std::vector<Pool> pools;
  for (const double value : z) {
    Pool last{value, 1};
    for (; !pools.empty() && pools.back().mean > last.mean; pools.pop_back()) {
      last.count += pools.back().count;
      last.mean += (pools.back().mean - last.mean) * pools.back().count / last.count;
    }
    pools.push_back(last);
  }
  auto out = z.begin();
  for (const Pool& pool : pools) out = std::fill_n(out, pool.count, pool.mean);
}

// From the centre every point is as near, and the first axis is taken.
void project_on_sphere(std::span<double> z, double radius) {
  if (sdk::norm(z) == 0) z[0] = 1;
  sdk::scale_by(z, radius / sdk::norm(z));
}

const sdk::Point& nearest(const std::vector<sdk::Point>& points, std::span<const double> z) {
  const sdk::Point* best = &points.front();
  double least = kInfinity;
  for (const sdk::Point& point : points) {
    const double distance = sdk::squared_distance(point, z);
    if (distance >= least) continue;
    least = distance;
    best = &point;
  }
  return *best;
}

}  // namespace

Constraint::Constraint(const sdk::Settings& settings) : kind_(settings.choice<Kind>("constraint")) {
  read_file(settings, "equalities", Kind::equalities);
  read_file(settings, "points", Kind::points);
  if (kind_ == Kind::equalities) orthonormalise();
  if (settings.has("lower") || settings.has("upper")) read_box(settings);
  if (settings.has("norm")) {
    if (kind_ != Kind::simplex && kind_ != Kind::sphere)
      throw InputError("norm is the size of a simplex or a sphere; set constraint to one of them");
    norm_ = settings.positive("norm");
  }
  if (!settings.has("within") && !settings.has("penalty")) return;
  if (!active())
    throw InputError("within and penalty relax a constraint; set constraint, equalities or points");
  if (settings.has("within") && settings.has("penalty"))
    throw InputError("within and penalty each relax the constraint; drop one");
  const char* option = settings.has("within") ? "within" : "penalty";
  if (settings.number(option) < 0) throw InputError(concat("the option ", option, " must be 0 or more"));
  (settings.has("within") ? within_ : penalty_) = settings.number(option);
}

void Constraint::read_file(const sdk::Settings& settings, const char* option, Kind kind) {
  if (!settings.has(option)) return;
  if (active()) throw InputError("constraint, equalities and points each define the feasible set; keep one");
  kind_ = kind;
  const std::string title = concat("the ", option, " file");
  const sdk::SmallTable table = table_of(settings, option, title);
  for (std::size_t i = 0; i < table.rows.size(); ++i) {
    const sdk::Record& cells = table.rows[i];
    sdk::Point row;
    for (const std::string& cell : cells) row.push_back(table.number(cell));
    const auto is_word = [](double value) { return std::isnan(value); };
    if (rows_.empty() && std::all_of(row.begin(), row.end(), is_word)) {
      header_.assign(cells.begin(), cells.end());
      continue;
    }
    const std::string where = concat("line ", table.lines[i], " of ", title);
    if (const auto word = std::find_if(row.begin(), row.end(), is_word); word != row.end())
      throw InputError(concat(where, ": '", cells[word - row.begin()], "' is not a number"));
    if (!rows_.empty() && row.size() != rows_[0].size())
      throw InputError(concat(where, " has ", row.size(), " numbers, and the first row ", rows_[0].size()));
    rows_.push_back(std::move(row));
  }
  if (rows_.empty()) throw InputError(concat("the ", option, " file has no row of numbers"));
  file_width_ = rows_[0].size() - (kind == Kind::equalities ? 1 : 0);
  if (file_width_ == 0) throw InputError("an equality is a coefficient for each target, and then their sum");
}

void Constraint::read_box(const sdk::Settings& settings) {
  if (kind_ != Kind::box) throw InputError("lower and upper are the bounds of a box; set constraint=box");
  lower_ = parse_bounds(settings, "lower");
  upper_ = parse_bounds(settings, "upper");
  if (lower_.empty()) lower_ = {-kInfinity};
  if (upper_.empty()) upper_ = {kInfinity};
  if (lower_.size() > 1 && upper_.size() > 1 && lower_.size() != upper_.size())
    throw InputError(concat("there are ", lower_.size(), " lower bounds and ", upper_.size(), " upper ones"));
  for (std::size_t j = 0; j < std::max(lower_.size(), upper_.size()); ++j) {
    if (!(bound_at(upper_, j) - bound_at(lower_, j) >= 0))
      throw InputError(concat("no number lies between the bounds of column ", j + 1));
  }
}

// Gram–Schmidt on the coefficients, twice over for accuracy. An equality that the others imply is dropped.
void Constraint::orthonormalise() {
  constexpr double kDependent = 1e-9;
  const auto coefficients = [this](const sdk::Point& row) { return std::span(row).first(file_width_); };
  std::vector<sdk::Point> basis;
  for (std::size_t i = 0; i < rows_.size(); ++i) {
    sdk::Point row = rows_[i];
    double magnitude = std::abs(row.back());
    for (std::size_t k = 0; k < 2 * basis.size(); ++k) {
      const sdk::Point& earlier = basis[k % basis.size()];
      const double overlap = sdk::dot(coefficients(earlier), row);
      sdk::add_scaled(row, -overlap, earlier);
      magnitude += std::abs(overlap * earlier.back());
    }
    const double length = sdk::norm(coefficients(row));
    if (length > kDependent * sdk::norm(coefficients(rows_[i]))) {
      sdk::scale_by(row, 1 / length);
      basis.push_back(std::move(row));
    } else if (std::abs(row.back()) > kDependent * magnitude) {
      throw InputError(concat("equality ", i + 1, " cannot hold together with those before it"));
    }
  }
  rows_ = std::move(basis);
}

std::size_t Constraint::width() const {
  const std::size_t bounds = std::max(lower_.size(), upper_.size());
  return bounds > 1 ? bounds : file_width_;
}

void Constraint::check_names(CellsView names) const {
  if (header_.size() < names.size()) return;
  std::vector<std::string> targets;
  for (std::size_t j = 0; j < names.size(); ++j) targets.push_back(names.text(j));
  if (std::equal(targets.begin(), targets.end(), header_.begin()) ||
      !std::is_permutation(targets.begin(), targets.end(), header_.begin()))
    return;
  throw InputError(concat("the constraint's file has the targets in another order; give them as --target ",
                          join(std::span(header_).first(targets.size()), ",")));
}

void Constraint::freeze(std::span<const Range> ranges) {
  if (width() != 0 && width() != ranges.size()) {
    throw InputError(
        concat("the constraint is on ", width(), " columns, but the target has ", ranges.size(),
               kind_ == Kind::equalities ? "; each equality ends with its right-hand side" : ""));
  }
  if (kind_ != Kind::box || !lower_.empty()) return;
  for (const Range& range : ranges) {
    lower_.push_back(range.low());
    upper_.push_back(range.high());
  }
}

void Constraint::project(std::span<double> z) const {
  switch (kind_) {
    case Kind::none:
      return;
    case Kind::box:
      for (std::size_t j = 0; j < z.size() && !lower_.empty(); ++j)
        z[j] = std::clamp(z[j], bound_at(lower_, j), bound_at(upper_, j));
      return;
    case Kind::simplex:
      return sdk::project_on_simplex(z, norm_);
    case Kind::sphere:
      return project_on_sphere(z, norm_);
    case Kind::monotone:
      return project_on_rising(z);
    case Kind::decreasing:
      std::reverse(z.begin(), z.end());
      project_on_rising(z);
      return std::reverse(z.begin(), z.end());
    case Kind::equalities:
      for (const sdk::Point& row : rows_) sdk::add_scaled(z, row.back() - sdk::dot(z, row), row);
      return;
    case Kind::points:
      std::copy_n(nearest(rows_, z).begin(), z.size(), z.begin());
  }
}

// ‖z − m‖² + penalty · dist(z, C)² is least at 1 / (1 + penalty) of the way back.
void Constraint::apply(std::span<double> mean) const {
  if (within_ == 0 && std::isinf(penalty_)) return project(mean);
  sdk::Point feasible(mean.begin(), mean.end());
  project(feasible);
  const double distance = std::sqrt(sdk::squared_distance(feasible, mean));
  if (distance <= within_) return;
  const double back = within_ > 0 ? within_ / distance : 1 / (1 + penalty_);
  for (std::size_t j = 0; j < mean.size(); ++j) mean[j] = feasible[j] + back * (mean[j] - feasible[j]);
}

}  // namespace bary::vector

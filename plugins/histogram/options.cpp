#include "options.hpp"

namespace bary::histogram {
namespace {

// Nothing if the option is unset. `losses` are those that use it.
template <class T>
std::optional<T> given(const sdk::Settings& settings, const char* name, std::string_view losses, double least,
                       double most) {
  if (!settings.has(name)) return std::nullopt;
  const auto users = split(losses, "|");
  if (std::find(users.begin(), users.end(), settings.text("loss")) == users.end()) {
    throw InputError(concat("loss=", settings.text("loss"), " does not use ", name,
                            "; set loss=", join(users, " or loss=")));
  }
  const double value = settings.number(name);
  if (value >= least && value <= most) return static_cast<T>(value);
  throw InputError(concat("the option ", name, " must be from ", least, " to ", most, ", not '",
                          settings.text(name), "'"));
}

// Under version 1, a comma was never a decimal mark.
sdk::SmallTable cost_table(const sdk::Settings& settings) {
  const std::string_view text = settings.text("cost");
  if (settings.version("cost") >= 2) return {text, "the cost matrix", sdk::SmallTable::Holds::numbers};
  std::vector<sdk::Record> rows;
  for (const std::string_view line : split(text, "\r\n")) {
    const auto cells = split(line.substr(0, line.find('#')), " \t,;");
    if (!cells.empty()) rows.emplace_back(cells.begin(), cells.end());
  }
  return sdk::SmallTable(std::move(rows));
}

}  // namespace

Options::Options(const sdk::Settings& settings)
    : loss(settings.choice<Loss>("loss")),
      epsilon(given<double>(settings, "epsilon", "sinkhorn|entropic", 1e-300, 1e100)),
      terms(given<std::size_t>(settings, "terms", "sinkhorn|entropic", 0, 1e9).value_or(96)),
      verify(settings.text("verify") == "yes"),
      iterations(given<std::size_t>(settings, "iterations", "sinkhorn|entropic|fisher|kde", 0, 1e9)),
      starts(given<std::size_t>(settings, "starts", "fisher|kde", 0, 1e9).value_or(1)),
      quantiles(given<std::size_t>(settings, "quantiles", "wasserstein", 1, 1e5)),
      bandwidth(given<double>(settings, "bandwidth", "kde", 1e-50, 1e50)) {
  if (settings.has("grid") && settings.has("cost")) throw InputError("set grid or cost, but not both");
  if (settings.has("grid")) ground = Ground::grid(settings.text("grid"));
  if (settings.has("cost")) ground = Ground::matrix(cost_table(settings));
  if (quantiles && ground && !ground->is_line()) {
    throw InputError("only bins on a line have quantiles; leave the option out, as this loss folds anyway");
  }
  if (verify && !uses_sinkhorn())
    settings.host().warn("verify does nothing without loss=sinkhorn or loss=entropic");
  if (terms == 1) throw InputError("the option terms must be 2 or more, or 0 for all");
}

}  // namespace bary::histogram

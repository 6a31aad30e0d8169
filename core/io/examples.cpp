#include <bary/io/forms/forms.hpp>
#include <bary/loader/space.hpp>
#include <bary/sdk/records.hpp>
#include <bary/sdk/structure.hpp>

namespace bary::io {
namespace {

// The space is asked by showing it such a target. With no other, it may then be unable to freeze.
bool reads_empty_target(const Space& settings, std::size_t count) {
  Cells empty;
  for (std::size_t k = 0; k < count; ++k) empty.add("");
  Space space = settings.muted().fresh();
  bool verdict = false;
  try {
    space.observe({}, {}, {&empty, 1});
    verdict = true;
    space.freeze();
    verdict = false;
    return std::ranges::none_of(space.read({}, {&empty, 1})[0], [](double x) { return std::isnan(x); });
  } catch (const Error&) {
    return verdict;
  }
}

Examples read_whole(const Origin& origin, const Request& request) {
  Examples whole;
  read_later(origin, request, [&](Examples& examples) { whole = std::move(examples); });
  return whole;
}

}  // namespace

ReadOptions options_for(const Space& space, ReadOptions options) {
  options.form = space.traits().form;
  options.exact_targets = space.traits().exact_targets;
  options.token_columns = TokenColumns::of(space.traits());
  options.encodes = !sdk::has_parts(space) || sdk::row_slots(space) > 0;
  options.reads_empty_target = [space](std::size_t count) { return reads_empty_target(space, count); };
  return options;
}

Examples read_training(const std::filesystem::path& path, ReadOptions options, const Monitor& monitor) {
  return read_training(Origin{path}, std::move(options), monitor);
}

Examples read_examples(const std::filesystem::path& path, const Schema& schema, bool with_targets,
                       const ReadOptions& options, const Monitor& monitor) {
  return read_whole({path}, {schema, with_targets, options, kWholeFile, monitor});
}

Examples read_training(Table table, ReadOptions options, const Monitor& monitor) {
  return read_training(Origin{"", std::move(table)}, std::move(options), monitor);
}

Examples read_examples(Table table, const Schema& schema, bool with_targets, const ReadOptions& options,
                       const Monitor& monitor) {
  return read_whole({"", std::move(table)}, {schema, with_targets, options, kWholeFile, monitor});
}

std::string format_predictions(const Examples& examples, const std::vector<Cells>& predictions,
                               Formulas formulas) {
  if (examples.format) return examples.format(predictions, formulas);
  std::vector<std::string> header = examples.schema.target_names;
  std::size_t width = predictions.empty() ? header.size() : 0;
  for (const Cells& prediction : predictions) width = std::max(width, prediction.size());
  if (examples.predicted_columns && !examples.continues) *examples.predicted_columns = width;
  if (examples.predicted_columns) width = *examples.predicted_columns;
  if (header.size() != width) {
    header.clear();
    for (std::size_t j = 1; j <= width; ++j)
      header.push_back(width == 1 ? "prediction" : concat("prediction", j));
  }
  header.insert(header.end(), examples.kept_names.begin(), examples.kept_names.end());
  std::string text = examples.continues ? "" : csv_line(header, formulas);
  for (std::size_t i = 0; i < predictions.size(); ++i) {
    // The kept cells stay under their names. What is wider than the header goes on after them.
    std::vector<std::string> cells = texts_of(predictions[i]);
    cells.resize(std::max(cells.size(), width));
    if (!examples.kept_names.empty()) {
      const std::vector<std::string> kept = texts_of(examples.kept[i]);
      cells.insert(cells.begin() + static_cast<std::ptrdiff_t>(width), kept.begin(), kept.end());
    }
    text += csv_line(cells, formulas);
  }
  return text;
}

std::string csv_line(const std::vector<std::string>& cells, Formulas formulas) {
  std::string line;
  for (const std::string& cell : cells) {
    const bool quoted =
        cell.find_first_of(",;\t\"\r\n") != std::string::npos || (cells.size() == 1 && cell.empty());
    if (&cell != cells.data()) line += ',';
    if (quoted) line += '"';
    if (formulas == Formulas::escaped && sdk::needs_apostrophe(cell)) line += '\'';
    for (const char c : cell) line.append(c == '"' ? 2 : 1, c);
    if (quoted) line += '"';
  }
  return line + "\n";
}

std::vector<std::string> texts_of(CellsView cells) {
  std::vector<std::string> texts;
  for (std::size_t j = 0; j < cells.size(); ++j) texts.push_back(cells.text(j));
  return texts;
}

}  // namespace bary::io

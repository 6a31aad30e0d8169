#include "examples.hpp"

#include <bary/io/columns/encoder_choices.hpp>
#include <bary/io/forms/words.hpp>
#include <bary/loader/space.hpp>
#include <bary/sdk/random.hpp>

namespace bary::python {
namespace {

template <class T>
Rows dense_rows(const py::buffer_info& buffer) {
  if (buffer.ndim != 2 || buffer.itemsize != sizeof(T) || PyBuffer_IsContiguous(buffer.view(), 'C') == 0)
    throw py::type_error("the rows have a wrong type or layout");
  return Rows(View<const T>{static_cast<const T*>(buffer.ptr), static_cast<std::size_t>(buffer.shape[0]),
                            static_cast<std::size_t>(buffer.shape[1])});
}

Rows rows_of(const py::object& rows) {
  if (rows.is_none()) return {};
  if (py::isinstance<py::tuple>(rows)) {
    const auto parts = rows.cast<py::tuple>();
    return Rows(SparseView{span_of<std::size_t>(parts[0]), span_of<std::uint32_t>(parts[1]),
                           span_of<double>(parts[2]), parts[3].cast<std::size_t>()});
  }
  const py::buffer_info buffer = rows.cast<py::buffer>().request();
  return buffer.itemsize == sizeof(float) ? dense_rows<float>(buffer) : dense_rows<double>(buffer);
}

io::Table table_of(const py::handle& columns) {
  io::Table table{.source = "X",
                  .names = columns.attr("names").cast<std::vector<std::string>>(),
                  .numbers = rows_of(columns.attr("rows")),
                  .is_matrix = true,
                  .has_lines = false};
  for (const int type : columns.attr("declared").cast<std::vector<int>>())
    table.declared.push_back(static_cast<io::Declared>(type));
  auto words = columns.attr("words").cast<io::Table::Words>();
  if (!words.empty())
    table.take_cells(Matrix<double>(std::get<View<const double>>(table.numbers.storage())), std::move(words));
  return table;
}

// Strings are labels as they are written.
io::Table table_of(const std::vector<Cells>& targets, std::vector<std::string> names) {
  const std::size_t width = targets.at(0).size();
  io::Table table{.source = "y", .declared = std::vector(width, io::Declared::number), .has_lines = false};
  if (CellsView(targets[0]).has_text()) {
    std::vector<std::string> cells;
    for (const Cells& target : targets) std::ranges::move(io::texts_of(target), std::back_inserter(cells));
    table = io::Table::of("y", std::vector(width, io::Declared::text), std::move(cells));
  } else {
    Matrix<double> numbers(targets.size(), width);
    for (std::size_t i = 0; i < targets.size(); ++i)
      std::ranges::copy(targets[i].numbers(), numbers.row(i).begin());
    table.numbers = std::move(numbers);
  }
  if (names.size() == width) table.names = std::move(names);
  return table;
}

sdk::Decimal decimal_of(const std::string& mark) {
  if (mark.empty()) return sdk::Decimal::unknown;
  if (mark != "point" && mark != "comma")
    throw UsageError(concat("decimal takes point or comma, not '", mark, "'"));
  return mark == "comma" ? sdk::Decimal::comma : sdk::Decimal::point;
}

// A baseline that lacks a cell is none.
void drop_partial(std::vector<Cells>& baselines) {
  for (Cells& baseline : baselines) {
    if (std::ranges::count(io::texts_of(baseline), "") > 0) baseline = Cells();
  }
}

// So that the command line reads a file of the inputs and then the targets.
void place_targets(io::Schema& schema) {
  schema.targets = indices(schema.target_columns.size(), schema.width);
  schema.width += schema.targets.size();
  for (std::size_t j = 0; j < schema.targets.size() && !schema.names.empty(); ++j)
    schema.names.push_back(j < schema.target_names.size() ? schema.target_names[j] : concat("target", j + 1));
}

}  // namespace

Given::Given(const py::handle& data, const Registry& registry)
    : data_{.targets = cells_of(data.attr("targets")),
            .inputs = cells_of(data.attr("inputs")),
            .groups = data.attr("groups").cast<std::vector<std::size_t>>(),
            .target_names = data.attr("target_names").cast<std::vector<std::string>>(),
            .weights = data.attr("weights").cast<std::vector<double>>(),
            .baselines = cells_of(data.attr("baselines"))},
      options_{.target = data.attr("target").cast<std::string>(),
               .ignore = data.attr("ignore").cast<std::string>(),
               .categorical = data.attr("categorical").cast<std::string>(),
               .recommend = data.attr("recommend").cast<std::size_t>(),
               .numeric = data.attr("numeric").cast<std::string>(),
               .missing = data.attr("missing").cast<std::optional<std::vector<std::string>>>(),
               .decimal = decimal_of(data.attr("decimal").cast<std::string>()),
               .text = data.attr("text").cast<std::string>(),
               .date = data.attr("date").cast<std::string>(),
               .pictures = data.attr("pictures").cast<std::string>(),
               .encoders = data.attr("encoders").cast<std::vector<std::string>>(),
               .encoder_options = data.attr("encoder_options").cast<Options>(),
               .registry = &registry} {
  drop_partial(data_.baselines);
  if (data.attr("rows").is_none()) return;
  table_ = table_of(data);
  table_->weights = data_.weights;
  if (!data_.targets.empty())
    table_->outputs =
        std::make_shared<const io::Table>(table_of(std::exchange(data_.targets, {}), data_.target_names));
}

// The rows become borrowed ones, so that a model copies those that it keeps.
void Given::lend(Dataset& data) {
  encoded_ = data.features;
  data.features = Rows(encoded_.storage());
  data.features.set_origins(encoded_.origins());
  if (!data.inputs.empty()) return;
  data.groups = data.origins.empty() ? data_.groups : pick(data_.groups, data.origins);
  data.baselines = data.origins.empty() ? data_.baselines : pick(data_.baselines, data.origins);
  data.locate = [origins = data.origins](std::size_t i) {
    return concat("example ", 1 + (origins.empty() ? i : origins[i]));
  };
}

io::Examples Given::for_training(const Space& space, const Monitor& monitor) {
  const Form form = space.traits().form;
  if (!table_) {
    io::Schema schema = io::bare_schema(form, data_.inputs.at(0).shape().columns, data_.target_names);
    io::Examples examples{std::move(data_), std::move(schema)};
    io::learn_words(examples, options_, monitor);
    return examples;
  }
  table_->indexed = table_->numbers.sparse();
  io::Examples examples = io::read_training({"", table_}, io::options_for(space, options_), monitor);
  if (!examples.left_out.empty()) {
    monitor.warn(concat("X: left out ", join(examples.left_out, ", "),
                        "; drop such a column, or name it in numeric=, categorical=, text= or pictures="));
  }
  if (table_->outputs && !table_->indexed) place_targets(examples.schema);
  lend(examples.data);
  return examples;
}

io::Examples Given::read(const io::Schema& schema, bool with_targets, const Monitor& monitor) {
  if (!table_) {
    io::open_encoders(schema, options_);
    io::encode_words(data_, schema, monitor);
    return {std::move(data_), schema};
  }
  io::Schema own = schema;
  own.kept.clear();
  own.target_names.clear();  // y is matched by position
  io::Examples examples;
  io::read_later({"", table_}, {own, with_targets, options_, io::kWholeFile, monitor},
                 [&](io::Examples& whole) { examples = std::move(whole); });
  lend(examples.data);
  return examples;
}

io::Examples Given::for_evaluation(const io::Schema& schema, const Space& space, const Monitor& monitor) {
  options_ = io::options_for(space, options_);
  return read(schema, true, monitor);
}

io::Examples Given::for_prediction(const io::Schema& schema, const Monitor& monitor) {
  return read(schema, false, monitor);
}

}  // namespace bary::python

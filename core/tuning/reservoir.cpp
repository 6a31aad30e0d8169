#include <bary/data/row_source.hpp>
#include <bary/sdk/bytes.hpp>
#include <bary/sdk/random.hpp>
#include <bary/tuning/reservoir.hpp>

namespace bary {
namespace {

constexpr double kOverhead = 200;  // bytes that a kept row takes beside its own

struct PackedCells {
  static PackedCells of(CellsView cells) {
    PackedCells packed{{}, {cells.numbers().begin(), cells.numbers().end()}};
    for (std::size_t j = 0; j < cells.size() && cells.has_text(); ++j) packed.texts.push_back(cells.text(j));
    return packed;
  }
  Cells unpacked() const {
    if (texts.empty()) return Cells(Array(numbers));
    Cells cells;
    for (std::size_t j = 0; j < texts.size(); ++j) cells.add(texts[j], numbers[j]);
    return cells;
  }

  std::vector<std::string> texts;
  std::vector<double> numbers;
};

struct Row {
  std::size_t file = 0;
  std::size_t number = 0;
  std::string place;
  std::vector<std::size_t> group;  // one or none
  std::vector<double> weight;      // likewise
  PackedCells target;
  PackedCells baseline;
  bool sparse = false;
  std::size_t width = 0;
  std::vector<std::uint32_t> columns;  // if they are sparse
  std::vector<float> singles;
  std::vector<double> doubles;

  template <class Archive>
  void transfer(Archive& archive) {
    archive(file, number, place, group, weight, target.texts, target.numbers, baseline.texts,
            baseline.numbers, sparse, width, columns, singles, doubles);
  }
};

std::string pack(const Batch& batch, std::size_t i) {
  const Dataset& data = batch.data;
  const Rows& features = data.features;
  Row row;
  row.file = batch.file;
  row.number = batch.first + i;
  row.place = data.where(i);
  row.group = pick(data.groups, {&i, 1});
  row.weight = pick(data.weights, {&i, 1});
  row.sparse = features.sparse();
  row.width = features.width();
  row.target = PackedCells::of(data.targets[i]);
  if (!data.baselines.empty()) row.baseline = PackedCells::of(data.baselines[i]);
  const bool single = std::holds_alternative<View<const float>>(features.storage());
  features.for_each(i, [&](std::size_t j, double x) {
    if (features.sparse()) row.columns.push_back(j);
    single ? row.singles.push_back(static_cast<float>(x)) : row.doubles.push_back(x);
  });
  ByteWriter writer;
  row.transfer(writer);
  return writer.take();
}

template <class T>
Rows dense_features(std::span<const Row> rows, std::span<const std::size_t> order) {
  Matrix<T> features(rows.size(), rows[0].width);
  for (std::size_t i = 0; i < order.size(); ++i) {
    const Row& row = rows[order[i]];
    std::copy(row.singles.begin(), row.singles.end(), features.row(i).begin());
    std::copy(row.doubles.begin(), row.doubles.end(), features.row(i).begin());
  }
  return features;
}

Rows features_of(std::span<const Row> rows, std::span<const std::size_t> order) {
  const auto single = [](const Row& row) { return !row.singles.empty(); };
  if (std::all_of(rows.begin(), rows.end(), single)) return dense_features<float>(rows, order);
  if (std::none_of(rows.begin(), rows.end(), [](const Row& row) { return row.sparse; }))
    return dense_features<double>(rows, order);
  SparseMatrix features(rows[0].width);
  for (const std::size_t i : order) {
    for (std::size_t k = 0; k < rows[i].doubles.size(); ++k)
      features.add(rows[i].sparse ? rows[i].columns[k] : k, rows[i].doubles[k]);
    features.end_row();
  }
  return features;
}

// `rows` are in the order of their keys.
Reservoir::Sample assemble(std::vector<Row> rows) {
  auto order = indices(rows.size());
  std::sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
    return std::tie(rows[a].file, rows[a].number) < std::tie(rows[b].file, rows[b].number);
  });
  Reservoir::Sample sample{{.features = features_of(rows, order)}, order};
  const bool weighted = std::ranges::any_of(rows, [](const Row& row) { return !row.weight.empty(); });
  const bool has_baselines =
      std::ranges::any_of(rows, [](const Row& row) { return !row.baseline.numbers.empty(); });
  const auto places = std::make_shared<std::vector<std::string>>();
  for (std::size_t i = 0; i < order.size(); ++i) {
    Row& row = rows[order[i]];
    sample.drawn[order[i]] = i;
    sample.data.targets.push_back(row.target.unpacked());
    if (has_baselines) sample.data.baselines.push_back(row.baseline.unpacked());
    if (!row.group.empty()) sample.data.groups.push_back(row.group[0]);
    if (weighted) sample.data.weights.push_back(weight_of(row.weight, 0));
    sample.data.origins.push_back(row.number);
    places->push_back(std::move(row.place));
  }
  sample.data.locate = [places](std::size_t i) { return places->at(i); };
  return sample;
}

}  // namespace

void Reservoir::trim() {
  while (rows_.size() > most_ || (held_ > bytes_ && rows_.size() > 1)) {
    const auto last = std::prev(rows_.end());
    bar_ = last->first;
    held_ -= static_cast<double>(last->second.size()) + kOverhead;
    rows_.erase(last);
  }
}

void Reservoir::add(const Batch& batch) {
  for (std::size_t i = 0; i < batch.data.size(); ++i) {
    const std::uint64_t key = draw_key(seed_, batch.file, batch.first + i);
    if (key >= bar_) continue;
    held_ += static_cast<double>((rows_[key] = pack(batch, i)).size()) + kOverhead;
    trim();
  }
}

// Keys are uniform, so each process sends only those that can be among the least of all.
Reservoir::Sample Reservoir::finish(const Team& team, std::size_t rows) {
  std::array totals{held_, static_cast<double>(rows_.size())};
  team.sum(totals);
  const double expected = std::min(static_cast<double>(most_), bytes_ * totals[1] / totals[0]);
  const double share = (1.2 * expected + 100) / static_cast<double>(rows);
  if (share < 1) rows_.erase(rows_.lower_bound(static_cast<std::uint64_t>(share * 0x1p64)), rows_.end());
  if (team.size > 1) {
    ByteWriter writer;
    writer(bar_, std::exchange(rows_, {}));
    for (const std::string& bytes : team.gather(writer.take())) {
      ByteReader reader(bytes);
      bar_ = std::min(bar_, reader.read<std::uint64_t>());
      rows_.merge(reader.read<decltype(rows_)>());
    }
    rows_.erase(rows_.lower_bound(bar_), rows_.end());
    held_ = 0;
    for (const auto& row : rows_) held_ += static_cast<double>(row.second.size()) + kOverhead;
    trim();
  }
  std::vector<Row> unpacked;
  for (; !rows_.empty(); rows_.erase(rows_.begin())) {
    ByteReader reader(rows_.begin()->second);
    unpacked.emplace_back().transfer(reader);
  }
  return assemble(std::move(unpacked));
}

}  // namespace bary

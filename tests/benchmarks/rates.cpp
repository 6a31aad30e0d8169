// Rates that only the library shows, as JSON: kernel blocks beside SGEMM, a fit, and one query on a loaded
// model.
//
//     bary_rates
//     bary_rates FLOATS FEATURES TARGETS GAMMA RIDGE
//     bary_rates MODEL
#include <chrono>
#include <filesystem>
#include <fstream>
#include <iostream>

#include <sys/resource.h>

#include <bary/algebra/blas.hpp>
#include <bary/algebra/machine.hpp>
#include <bary/model/file.hpp>
#include <bary/sdk/random.hpp>
#include <bary/weights/ridge.hpp>

namespace {

using namespace bary;

Matrix<float> random_rows(std::size_t count, std::size_t width) {
  Random random(count);
  Matrix<float> rows(count, width);
  for (float& x : rows.span()) x = static_cast<float>(random.uniform());
  return rows;
}

// In ascending order.
template <class Work>
std::vector<double> seconds_for(int repeats, Work work) {
  std::vector<double> times;
  for (int k = 0; k < repeats; ++k) {
    const auto began = std::chrono::steady_clock::now();
    work();
    times.push_back(std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count());
  }
  std::sort(times.begin(), times.end());
  return times;
}

// Of 8,192 rows against 5,000 centres.
void time_blocks() {
  constexpr std::size_t kRows = 8192;
  constexpr std::size_t kCentres = 5000;
  Matrix<float> out(kRows, kCentres);
  const Matrix<float> square = random_rows(4096, 4096);
  const auto product = [&] {
    multiply(square, Op::plain, square, Op::transposed, out.view().slice(0, 4096).slice_columns(0, 4096));
  };
  std::cout << R"({"sgemm_rate": )" << 2 * std::pow(4096, 3) / seconds_for(5, product).front();
  for (const std::size_t width : {784, 10}) {
    const Rows rows = random_rows(kRows, width);
    const Blocks<float> blocks({{Family::gaussian, 1.0 / width}, random_rows(kCentres, width)});
    std::cout << R"(, "seconds_)" << width << R"(": )"
              << seconds_for(9, [&] { blocks.fill(rows, 0, out.view()); }).front();
  }
  std::cout << "}\n";
}

// Of the whole system, by iteration. The file holds rows of floats, each with its features and its targets.
void time_fit(const std::vector<std::string>& words) {
  const std::size_t width = std::stoul(words.at(1));
  const std::size_t targets = std::stoul(words.at(2));
  const std::size_t bytes = std::filesystem::file_size(words[0]);
  Matrix<float> table(bytes / sizeof(float) / (width + targets), width + targets);
  std::ifstream(words[0], std::ios::binary)
      .read(reinterpret_cast<char*>(table.span().data()), static_cast<std::streamsize>(bytes));
  const Rows rows = Matrix<float>(table.view().slice_columns(0, width));
  const Matrix<double> outputs(table.view().slice_columns(width, targets));
  table = {};
  const RidgeOptions options{.kernel = {Family::gaussian, std::stod(words.at(3))},
                             .lambda = std::stod(words.at(4)) / static_cast<double>(rows.size()),
                             .centers = kAllCenters,
                             .method = Method::iterative};
  Plan plan;
  const double seconds = seconds_for(1, [&] { plan = Ridge(rows, outputs, options).plan(); }).front();
  std::cout << R"({"seconds": )" << seconds << R"(, "steps": )" << plan.iterations << R"(, "rank": )"
            << plan.sample << "}\n";
}

long page_faults() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_minflt;
}

void time_queries(const char* path) {
  constexpr int kQueries = 1000;
  const Registry registry;
  const Model model = load_model(path, registry);
  const Dataset query{.features = random_rows(1, model.record().features)};
  model.predict(query);
  const long before = page_faults();
  const auto times = seconds_for(kQueries, [&] { model.predict(query); });
  std::cout << R"({"median": )" << times[kQueries / 2] << R"(, "p99": )" << times[kQueries * 99 / 100]
            << R"(, "new_pages": )" << page_faults() - before << "}\n";
}

}  // namespace

int main(int count, char** words) {
  try {
    use_threads(available_threads());
    if (count == 1) time_blocks();
    if (count == 2) time_queries(words[1]);
    if (count > 2) time_fit({words + 1, words + count});
  } catch (const std::exception& fault) {
    std::cerr << fault.what() << "\n";
    return 1;
  }
}

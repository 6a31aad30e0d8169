// Completes the lower halves of Fashion-MNIST pictures as histograms, and writes a sheet of them: each row of
// predictions lies above the truth. Usage: bary_example_complete TRAIN_IMAGES TEST_IMAGES SHEET.png
#include <iostream>

#include <bary/data/files.hpp>
#include <bary/io/examples.hpp>
#include <bary/io/pictures/canvas.hpp>
#include <bary/loader/registry.hpp>
#include <bary/sdk/random.hpp>
#include <bary/select/train.hpp>

namespace {

using namespace bary;

constexpr std::size_t kSide = 28;
constexpr std::size_t kHalf = kSide * kSide / 2;
constexpr std::size_t kTrained = 5000;
constexpr std::size_t kAcross = 12;
constexpr std::size_t kDown = 3;
constexpr double kCell = 3 * kSide;

// A histogram has no brightness of its own, so it takes that of the upper half.
Mark whole_picture(const Rows& tops, std::size_t i, ArrayView bottom, double left, double top) {
  Array picture = Array::filled({kSide, kSide});
  tops.for_each(i, [&](std::size_t j, double value) { picture[j] = value; });
  const double brightest = std::max(*std::max_element(picture.begin(), picture.end()), 128.0);
  const double heaviest = *std::max_element(bottom.begin(), bottom.end());
  for (std::size_t j = 0; j < kHalf; ++j) picture[kHalf + j] = brightest * bottom[j] / heaviest;
  return {Mark::Kind::raster, left, top, left + kCell - 2, top + kCell - 2, 0, 0, std::move(picture)};
}

}  // namespace

int main(int count, char** words) try {
  if (count != 4) throw Error("usage: bary_example_complete TRAIN_IMAGES TEST_IMAGES SHEET.png");
  const io::Examples training = io::read_training(words[1], {.target = concat("last:", kHalf)});
  const Model model = train(Registry().open("histogram", {{"grid", "14x28"}}),
                            training.data.select(indices(std::min(kTrained, training.data.size()))));

  const Dataset all = io::read_examples(words[2], training.schema, true).data;
  const Dataset test = all.select(indices(std::min(kAcross * kDown, all.size())));
  const auto completed = model.decode(test);
  Drawing sheet{kAcross * kCell, 2 * kDown * kCell};
  for (std::size_t i = 0; i < test.size(); ++i) {
    const std::size_t row = 2 * (i / kAcross);
    const double left = kCell * (i % kAcross);
    sheet.marks.push_back(whole_picture(test.features, i, completed[i].output, left, kCell * row));
    sheet.marks.push_back(
        whole_picture(test.features, i, test.targets[i].numbers(), left, kCell * (row + 1)));
  }
  replace_file(words[3], io::encode_picture(io::render(sheet), {}));
  std::cout << "wrote " << words[3] << ": each row of completed pictures lies above the true ones\n";
} catch (const std::exception& fault) {
  std::cerr << fault.what() << "\n";
  return 1;
}

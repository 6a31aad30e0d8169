// Which output pixels the missing numbers turn into gaps.
#include <doctest/doctest.h>
#include <unistd.h>

#include <bary/data/files.hpp>
#include <bary/io/pictures/folders.hpp>

using namespace bary;

namespace {

// A picture of one row is its own output. Each gap shows as x.
std::string gaps_in_row(const std::vector<double>& stored, std::size_t channels,
                        const io::PictureFormat& format, Form form, const std::vector<double>& missing) {
  const auto path =
      std::filesystem::temp_directory_path() / concat("bary-picture-", getpid(), format.extension);
  const ArrayView row(stored.data(), {1, stored.size() / channels, channels});
  replace_file(path, io::encode_picture(row, format, io::Meaning::numbers));
  std::vector<std::string> codes;
  codes.reserve(missing.size());
  for (const double number : missing) codes.push_back(spell(number));
  const Dataset data = io::read_picture_folder(path, {.form = form, .outputs = path, .missing = codes}).data;
  std::filesystem::remove(path);
  for (const double value : data.inputs[0].numbers()) CHECK(!std::isnan(value));
  const ArrayView target = data.targets[0].numbers();
  std::string gaps;
  for (std::size_t k = 0; k < target.size(); k += target.shape().channels)
    gaps += std::isnan(target[k]) ? 'x' : '.';
  return gaps;
}

}  // namespace

TEST_CASE("missing numbers are compared with those that a picture stores") {
  for (const Form form : {Form::maps, Form::pictures}) {
    CHECK(gaps_in_row({0, 255, 7}, 1, {}, form, {}) == "...");
    CHECK(gaps_in_row({0, 255, 7}, 1, {}, form, {255, 7}) == ".xx");
    CHECK(gaps_in_row({65535, 255}, 1, {".png", 2}, form, {255}) == ".x");
    CHECK(gaps_in_row({0, 1, 2}, 1, {".png", 1, "aaabbbabc"}, form, {2, 'a'}) == "..x");
    CHECK(gaps_in_row({-999.9, 0.5}, 1, {".tif", 4}, form, {-999.9}) == "x.");
    CHECK(gaps_in_row({-999.9, 0.5}, 1, {".npy", 4}, form, {-999.9}) == "x.");
  }
}

TEST_CASE("a colour is missing only if all its channels hold the number") {
  CHECK(gaps_in_row({255, 255, 255, 255, 0, 0, 0, 0, 0}, 3, {}, Form::maps, {255, 0}) == "x.x");
}

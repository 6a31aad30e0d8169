// An input file, or a piece of one, and how its faults are reported.
#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include <bary/sdk/error.hpp>
#include <bary/sdk/text.hpp>

namespace bary::io {

class Input;

// The path of a file, or "-" for standard input. A pipe can be opened only once, so one whose start has been
// looked at stays open here.
struct InputPath {
  template <class Path>
  requires std::convertible_to<const Path&, std::filesystem::path> InputPath(
      const Path& path, std::shared_ptr<Input> opened = nullptr)
      : path(path), opened(std::move(opened)) {}

  std::shared_ptr<Input> open() const;

  std::filesystem::path path;
  std::shared_ptr<Input> opened;
};

struct Source {
  std::string name;              // for messages
  std::string extension;         // in lower case, before any ".gz" or the like
  std::string bytes;             // unpacked
  std::size_t lines_before = 0;  // if these are a piece of the file

  // "-" is standard input.
  static Source read(const std::filesystem::path& path);

  InputError error(std::string_view cause) const { return InputError(concat(name, ": ", cause)); }
  InputError error(std::size_t line, std::string_view cause) const {
    return InputError(concat(name, ":", lines_before + line, ": ", cause));
  }
};

// visit(line, number) for each line of the text, numbered from 1.
template <class Visit>
void for_each_line(std::string_view text, Visit&& visit) {
  for (std::size_t number = 1; !text.empty(); ++number) {
    const std::size_t end = std::min(text.find('\n'), text.size());
    visit(text.substr(0, end), number);
    text.remove_prefix(std::min(end + 1, text.size()));
  }
}

// NaN unless the whole text is a finite number.
double to_number(std::string_view text);

// In quotes for a message, without control characters, and cut short if it is long.
std::string quote(std::string_view text);

}  // namespace bary::io

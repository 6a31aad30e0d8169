// Where predictions and drawings go. Every path is checked before the first is written.
#pragma once

#include <bary/answer/answerer.hpp>
#include <bary/data/files.hpp>

#include "options.hpp"

namespace bary::cli {

// For a model, a page or a picture. Throws unless `path` can be written, and is neither a terminal nor one of
// the command's inputs.
void require_output(const Context& context, const std::string& option, const std::filesystem::path& path);

// Which pictures a table names is known only once it is read. Throws if -o or --report names one of them, or
// --draw a folder that holds one.
void require_pictures_apart(const Context& context, const io::Examples& examples);

// Throws if the shell has sent standard output to one of the inputs, as `>> new.csv` does.
void require_inputs_apart_from_stdout(const Context& context);

// The file of -o, or standard output. A terminal is shown control codes as text; all else gets them
// unchanged.
class TextOutput {
 public:
  explicit TextOutput(const Context& context);

  void append(std::string_view text);
  void finish();

 private:
  std::optional<Replacement> file_;
};

// The file that each input picture's prediction goes to: `-o` itself if it names a picture, and otherwise the
// input's stem in that folder.
std::vector<std::filesystem::path> picture_destinations(const Context& context,
                                                        std::span<const std::filesystem::path> inputs,
                                                        const std::string& extension);

// Does nothing without --draw.
class Drawings {
 public:
  Drawings(const Context& context, const Space& space);

  // As STEM.png, or for a table as the row's number.
  void add(const io::Examples& examples, std::span<const Array> outputs);
  // An error has no drawing.
  void add(const io::Examples& examples, std::span<const Answer> answers);

 private:
  std::filesystem::path folder_;
  const Space& space_;
  std::size_t drawn_ = 0;
};

}  // namespace bary::cli

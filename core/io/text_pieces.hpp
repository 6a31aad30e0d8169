// The text of an input in UTF-8, a run of whole lines at a time.
#pragma once

#include <bary/io/charset.hpp>
#include <bary/io/input.hpp>
#include <bary/io/source.hpp>

namespace bary::io {

class TextPieces {
 public:
  TextPieces(Input& input, std::size_t piece_bytes);

  // Adds lines to the text. False if there are no more.
  bool extend();
  bool is_last() const { return input_.ended() && raw_.empty(); }

  std::string_view text() const { return text_; }
  // For messages about that text.
  Source source() const { return {input_.name(), input_.extension(), "", lines_before_}; }
  // Removes the start of the text, and returns it.
  std::string take(std::size_t length);

 private:
  // Refuses what is not text as soon as it arrives, so that an endless file is not read first.
  void inspect(std::string_view arrived);
  // `rest` ends `raw_`, and the fault lies where it begins.
  InputError fault_at(std::string_view rest, std::string_view cause) const;

  Input& input_;
  Charset charset_;
  std::size_t piece_bytes_;
  std::string raw_;
  std::size_t open_line_ = 0;  // bytes since the last line end
  bool begun_ = false;
  std::string text_;
  std::size_t lines_before_ = 0;
};

}  // namespace bary::io

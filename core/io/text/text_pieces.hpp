// The text of an input in UTF-8 with "\n" line ends, a run of whole lines at a time.
#pragma once

#include <bary/io/options.hpp>
#include <bary/io/source.hpp>
#include <bary/io/text/input.hpp>

namespace bary::io {

class TextPieces {
 public:
  // Of the options it takes the encoding, and the lines to skip, which it leaves blank.
  TextPieces(Input& input, const ReadOptions& options, std::size_t piece_bytes);

  // For a reader that refuses bytes which are no UTF-8 by itself.
  void leave_unchecked() { is_checked_ = false; }

  // Adds lines to the text. False if there are no more.
  bool extend();
  bool is_last() const { return input_.ended() && arrived_.empty(); }

  std::string_view text() const { return text_; }
  // For messages about that text.
  Source source() const { return {input_.name(), input_.extension(), "", lines_before_}; }
  // Removes the start of the text, and returns it.
  std::string take(std::size_t length = kWholeFile);

 private:
  // Refuses what is not text as soon as it arrives, so that an endless file is not read first.
  void decode(std::string_view bytes);
  // The fault lies at that offset of `arrived_`.
  InputError fault_at(std::size_t offset, std::string_view cause) const;
  InputError undecodable() const;
  void skip_lines();

  Input& input_;
  std::string encoding_;
  std::shared_ptr<void> converter_;
  std::vector<std::size_t> skipped_;
  std::size_t piece_bytes_;
  std::string undecoded_;      // the start of a character
  std::string arrived_;        // and not yet part of the text
  std::size_t open_line_ = 0;  // bytes since the last line end
  bool begun_ = false;
  bool is_checked_ = true;
  std::string text_;
  std::size_t lines_before_ = 0;
};

}  // namespace bary::io

#include <algorithm>
#include <utility>

#include <iconv.h>

#include <bary/algebra/machine.hpp>
#include <bary/io/limits.hpp>
#include <bary/io/text/text_pieces.hpp>
#include <bary/io/text/unicode.hpp>

namespace bary::io {
namespace {

constexpr std::array<std::pair<std::string_view, std::string_view>, 5> kForeign{
    {{"PK\x03\x04", "this is a zip archive, a spreadsheet or an .npz file; unpack it, or save it as CSV"},
     {"\xd0\xcf\x11\xe0", "this is an Excel workbook; save it as CSV"},
     {"PAR1\x15", "this is Parquet, which holds a table and is not text"},
     {"\x89HDF", "this is HDF5; save it as CSV or .npy"},
     {"\211BARY", "this is a model, which goes after -m"}}};

// Without byte-order marks, of which files that were joined have one each, and with "\n" line ends.
std::string tidied(std::string text) {
  constexpr std::string_view kMark = "\ufeff";
  if (text.ends_with('\x1a')) text.pop_back();  // the end-of-file mark of DOS
  std::size_t kept = std::min({text.find('\r'), text.find(kMark), text.size()});
  for (std::size_t at = kept; at < text.size(); ++at) {
    const std::string_view rest = std::string_view(text).substr(at);
    if (rest.starts_with(kMark)) {
      at += kMark.size() - 1;
    } else if (!rest.starts_with("\r\n") && !rest.starts_with("\r\r\n")) {
      text[kept++] = rest[0] == '\r' ? '\n' : rest[0];
    }
  }
  text.resize(kept);
  return text;
}

// A last "\r" may yet be followed by "\n".
std::size_t whole_lines(std::string_view text) {
  return text.substr(0, text.find_last_not_of('\r') + 1).find_last_of("\r\n") + 1;
}

}  // namespace

TextPieces::TextPieces(Input& input, const ReadOptions& options, std::size_t piece_bytes)
    : input_(input),
      encoding_(options.encoding.empty() ? "UTF-8" : options.encoding),
      skipped_(options.skip_lines.value_or(std::vector<std::size_t>())),
      piece_bytes_(piece_bytes) {
  for (const auto& [magic, advice] : kForeign) {
    if (input.magic().starts_with(magic)) throw source().error(advice);
  }
  if (std::ranges::count(split(".soc .soi .toc .toi", " "), input.extension()) > 0)
    throw source().error(
        "PrefLib's votes have no inputs to learn from; write a table with orders such as a>b>c");
  // Python's spellings of two that iconv knows otherwise.
  const std::string name = lower_case(encoding_);
  iconv_t converter = iconv_open("UTF-8", name == "latin-1"     ? "latin1"
                                          : name == "utf-8-sig" ? "UTF-8"
                                                                : name.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1)
    throw UsageError(concat("--encoding ", quote(encoding_), " is unknown; `iconv -l` lists the names"));
  converter_.reset(converter, iconv_close);
}

InputError TextPieces::fault_at(std::size_t offset, std::string_view cause) const {
  const std::string before = tidied(arrived_.substr(0, offset));
  return source().error(std::ranges::count(text_, '\n') + std::ranges::count(before, '\n') + 1, cause);
}

InputError TextPieces::undecodable() const {
  return fault_at(arrived_.size(),
                  concat("this line is not ", encoding_, " text; name the file's encoding, as ",
                         "in --encoding windows-1252 or --encoding utf-16"));
}

void TextPieces::decode(std::string_view bytes) {
  const std::size_t before = arrived_.size();
  if (!is_checked_ || (encoding_ == "UTF-8" && undecoded_.empty() && is_ascii(bytes))) {
    arrived_ += bytes;
  } else {
    undecoded_ += bytes;
    std::string text(4 * undecoded_.size() + 4, '\0');
    char* in = undecoded_.data();
    char* out = text.data();
    std::size_t in_left = undecoded_.size();
    std::size_t out_left = text.size();
    const bool failed =
        iconv(converter_.get(), &in, &in_left, &out, &out_left) == SIZE_MAX && errno != EINVAL;
    arrived_.append(text.data(), out);
    if (failed) throw undecodable();
    undecoded_.erase(0, undecoded_.size() - in_left);
  }
  const std::string_view fresh = std::string_view(arrived_).substr(before);
  if (const std::size_t zero = fresh.find('\0'); is_checked_ && zero != std::string_view::npos) {
    throw fault_at(before + zero, concat("this has zero bytes, so it is neither ", encoding_, " text nor a ",
                                         "format that bary reads; UTF-16 needs --encoding utf-16le"));
  }
  const std::size_t end = fresh.find_last_of("\r\n");
  open_line_ = end == std::string_view::npos ? open_line_ + fresh.size() : fresh.size() - end - 1;
  if (open_line_ > kLongestLine)
    throw fault_at(before, concat("this line is longer than the limit, ", spell_bytes(kLongestLine)));
}

void TextPieces::skip_lines() {
  std::string kept;
  for_each_line(text_, [&](std::string_view line, std::size_t number) {
    if (std::ranges::count(skipped_, lines_before_ + number) == 0) kept += line;
    kept += '\n';
  });
  text_ = std::move(kept);
}

bool TextPieces::extend() {
  if (std::exchange(begun_, true) && is_last()) return false;
  if (text_.size() > kLongestLine) {
    throw source().error(1, concat("nothing ends within the limit of ", spell_bytes(kLongestLine),
                                   " from here; is a quote or a bracket left open?"));
  }
  // What was not taken is parsed again, so once it is long it must double.
  constexpr std::size_t kLong = 1 << 20;
  const std::size_t least = text_.size() > kLong ? std::min(text_.size(), kLongestLine - text_.size()) : 0;
  arrived_.reserve(arrived_.size() + input_.expected_bytes(piece_bytes_));
  do {
    input_.read(piece_bytes_, [this](std::string_view bytes) { decode(bytes); });
  } while (!input_.ended() && (arrived_.size() <= open_line_ + least || whole_lines(arrived_) == 0));
  if (input_.ended() && !undecoded_.empty()) throw undecodable();

  const std::size_t length = input_.ended() ? arrived_.size() : whole_lines(arrived_);
  std::string lines = std::exchange(arrived_, arrived_.substr(length));
  lines.resize(length);
  lines = tidied(std::move(lines));
  text_ = text_.empty() ? std::move(lines) : std::move(text_) + lines;
  if (!skipped_.empty()) skip_lines();
  return true;
}

std::string TextPieces::take(std::size_t length) {
  length = std::min(length, text_.size());
  std::string taken = std::exchange(text_, text_.substr(length));
  taken.resize(length);
  for (auto at = taken.find('\n'); at != std::string::npos; at = taken.find('\n', at + 1)) ++lines_before_;
  return taken;
}

}  // namespace bary::io

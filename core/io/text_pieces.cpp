#include <algorithm>
#include <utility>

#include <bary/algebra/machine.hpp>
#include <bary/io/limits.hpp>
#include <bary/io/text_pieces.hpp>

namespace bary::io {

TextPieces::TextPieces(Input& input, std::size_t piece_bytes)
    : input_(input), charset_(input.magic()), piece_bytes_(piece_bytes) {
  if (is_foreign(input.magic())) throw source().error(why_not_text(input.magic()));
}

InputError TextPieces::fault_at(std::string_view rest, std::string_view cause) const {
  const auto lines = std::ranges::count(text_, '\n') + std::count(raw_.data(), rest.data(), '\n');
  return source().error(lines + 1, cause);
}

void TextPieces::inspect(std::string_view arrived) {
  if (const std::size_t zero = arrived.find('\0'); zero != std::string_view::npos && charset_.unit() == 1)
    throw fault_at(arrived.substr(zero), why_not_text(input_.magic()));
  const std::size_t end = arrived.find_last_of("\r\n");
  open_line_ = end == std::string_view::npos ? open_line_ + arrived.size() : arrived.size() - end - 1;
  if (open_line_ > kLongestLine)
    throw fault_at(arrived, concat("this line is longer than the limit, ", spell_bytes(kLongestLine)));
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
  std::size_t length = 0;
  do {
    const std::size_t checked = raw_.size() / charset_.unit() * charset_.unit();
    input_.read(raw_, piece_bytes_, [this](std::string_view arrived) { inspect(arrived); });
    const std::size_t lines = charset_.whole_lines(std::string_view(raw_).substr(checked));
    if (lines > 0) length = checked + lines;
  } while (!input_.ended() && length <= least);
  if (input_.ended()) length = raw_.size();

  std::string bytes = std::exchange(raw_, raw_.substr(length));
  bytes.resize(length);
  auto lines = charset_.decode(std::move(bytes));
  if (!lines) throw source().error(why_not_text(input_.magic()));
  text_ = text_.empty() ? std::move(*lines) : std::move(text_) + *lines;
  return true;
}

std::string TextPieces::take(std::size_t length) {
  std::string taken = std::exchange(text_, text_.substr(length));
  taken.resize(length);
  for (auto at = taken.find('\n'); at != std::string::npos; at = taken.find('\n', at + 1)) ++lines_before_;
  return taken;
}

}  // namespace bary::io

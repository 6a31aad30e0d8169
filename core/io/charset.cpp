#include "charset.hpp"

#include <algorithm>
#include <clocale>
#include <cwctype>
#include <functional>
#include <numeric>

#include <boost/algorithm/string/replace.hpp>
#include <boost/locale/encoding_utf.hpp>
#include <iconv.h>

#include <bary/sdk/text.hpp>

namespace bary::io {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kMark = "\ufeff";

constexpr std::array<std::pair<std::string_view, std::string_view>, 8> kForeign{
    {{"PK\x03\x04", "this is a zip archive, a spreadsheet or an .npz file; unpack it, or save it as CSV"},
     {"\xd0\xcf\x11\xe0", "this is an Excel workbook; save it as CSV"},
     {"PAR1\x15", "this is Parquet; save it as CSV or .npy"},
     {"\x89HDF", "this is HDF5; save it as CSV or .npy"},
     {"BZh91AY", "this is packed with bzip2; unpack it, or pipe it in from bzcat"},
     {"\xfd"
      "7zXZ",
      "this is packed with xz; unpack it, or pipe it in from xzcat"},
     {"\x28\xb5\x2f\xfd", "this is packed with Zstandard; unpack it, or pipe it in from zstdcat"},
     {"\x89"
      "BARY",
      "this is a model, which goes after -m"}}};

bool is_ascii(std::string_view bytes) {
  return (std::reduce(bytes.begin(), bytes.end(), char{0}, std::bit_or<char>()) & 0x80) == 0;
}

// False, with the bytes unchanged, if they are not in that encoding.
bool convert(std::string& bytes, const std::string& encoding) {
  iconv_t converter = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1) return false;
  std::string text((encoding == "UTF-8" ? 1 : 3) * bytes.size(), '\0');
  char* in = bytes.data();
  char* out = text.data();
  std::size_t in_left = bytes.size();
  std::size_t out_left = text.size();
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  text.resize(text.size() - out_left);
  if (in_left == 0) bytes = std::move(text);
  return in_left == 0;
}

void unify_line_ends(std::string& text) {
  std::size_t kept = std::min(text.find('\r'), text.size());
  for (std::size_t i = kept; i < text.size(); ++i) {
    const bool paired = text[i] == '\r' && (text[i + 1] == '\n' || text.compare(i + 1, 2, "\r\n") == 0);
    if (!paired) text[kept++] = text[i] == '\r' ? '\n' : text[i];
  }
  text.resize(kept);
}

}  // namespace

Charset::Charset(std::string_view magic) {
  const auto zero = [&](std::size_t at) { return magic.size() >= 4 && magic[at] == 0; };
  if (magic.starts_with("\xff\xfe\0\0"sv) || magic.starts_with("\0\0\xfe\xff"sv)) {
    unit_ = 4;
    big_endian_ = magic[0] == 0;
  } else if (magic.starts_with("\xff\xfe") || (zero(1) && zero(3) && !zero(0))) {
    unit_ = 2;
  } else if (magic.starts_with("\xfe\xff") || (zero(0) && zero(2) && !zero(1))) {
    unit_ = 2;
    big_endian_ = true;
  }
}

std::size_t Charset::whole_lines(std::string_view bytes) const {
  const auto is = [&](std::size_t k, char c) {
    const std::string_view unit = bytes.substr(k * unit_, unit_);
    return (big_endian_ ? unit.back() : unit.front()) == c &&
           std::size_t(std::ranges::count(unit, 0)) + 1 == unit_;
  };
  std::size_t units = bytes.size() / unit_;
  while (units > 0 && is(units - 1, '\r')) --units;
  while (units > 0 && !is(units - 1, '\n') && !is(units - 1, '\r')) --units;
  return units * unit_;
}

std::optional<std::string> Charset::decode(std::string bytes) const {
  if (unit_ > 1 || !is_ascii(bytes)) {
    const bool converted =
        unit_ > 1 ? convert(bytes, concat("UTF-", 8 * unit_, big_endian_ ? "BE" : "LE"))
                  : convert(bytes, "UTF-8") || convert(bytes, "WINDOWS-1252") || convert(bytes, "ISO-8859-1");
    if (!converted) return std::nullopt;
    // Files that were joined have a mark each.
    if (bytes.find(kMark) != std::string::npos) bytes = boost::replace_all_copy(bytes, kMark, "");
  }
  if (bytes.find('\0') != std::string::npos) return std::nullopt;
  if (bytes.ends_with('\x1a')) bytes.pop_back();  // the end-of-file mark of DOS
  unify_line_ends(bytes);
  return bytes;
}

bool is_foreign(std::string_view magic) {
  return std::ranges::any_of(kForeign, [&](const auto& kind) { return magic.starts_with(kind.first); });
}

std::string_view why_not_text(std::string_view magic) {
  for (const auto& [start, advice] : kForeign) {
    if (magic.starts_with(start)) return advice;
  }
  return Charset(magic).unit() > 1
             ? "this begins as UTF-16 or UTF-32, but is truncated or damaged"
             : "this has zero bytes, so it is neither text nor a format that bary reads";
}

std::string fold_case(std::string_view text) {
  static const locale_t unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  if (unicode == nullptr || is_ascii(text)) return lower_case(text);
  std::wstring wide = boost::locale::conv::utf_to_utf<wchar_t>(std::string(text));
  for (wchar_t& c : wide) c = static_cast<wchar_t>(towlower_l(c, unicode));
  return boost::locale::conv::utf_to_utf<char>(wide);
}

}  // namespace bary::io

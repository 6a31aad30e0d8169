// Parquet, and Arrow's own files and streams. The optional module in core/arrow parses them.
#include <bary/algebra/modules.hpp>
#include <bary/io/formats/formats.hpp>

namespace bary::io {
namespace {

template <Format kFormat>
TableParser open_columnar(OpenFile& file) {
  using Entry = void(OpenFile&, Format, TableParser&);
  Entry* open = nullptr;
  try {
    open = module_entry<Entry>(
        "arrow", "Apache Arrow (by apps/arrow.sh, or in a wheel by pip install 'bary[parquet]')");
  } catch (const Error& cause) {
    throw Error(concat(file.input.name(), " is ", name_of(kFormat), ", and ", cause.what()));
  }
  TableParser parser;
  open(file, kFormat, parser);
  return parser;
}

bool looks_like_arrow(const Clues& clues) {
  using namespace std::string_view_literals;
  return clues.start.starts_with("ARROW1\0"sv) || clues.start.starts_with("\xff\xff\xff\xff");
}

}  // namespace

const FormatEntry kParquet{
    .format = Format::parquet,
    .name = "parquet",
    .extensions = ".parquet",
    .recognises = [](const Clues& clues) { return clues.start.starts_with("PAR1\x15"); },
    .binary = true,
    .open = open_columnar<Format::parquet>};
const FormatEntry kArrow{.format = Format::arrow,
                         .name = "arrow",
                         .extensions = ".arrow .arrows .feather",
                         .recognises = looks_like_arrow,
                         .binary = true,
                         .open = open_columnar<Format::arrow>};

}  // namespace bary::io

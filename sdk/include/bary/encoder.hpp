// Write an encoder as a C++ class, and export it with BARY_EXPORT_ENCODER(Class).
//
// An encoder turns an item, such as the text of a cell, into blocks of features. This is a whole one:
//
//     struct Length {
//       static constexpr sdk::EncoderAbout about{.name = "length", .summary = "the bytes in a cell"};
//       static std::vector<sdk::Block> blocks() { return {{.width = 1}}; }
//       static std::vector<Features> encode(CellsView cell) {
//         return {{.values = {static_cast<float>(cell.text(0).size())}}};
//       }
//     };
//
// `encode` returns an entry for each block, with `values` if it is dense and by `add_row` if it is sparse. It
// throws InputError, which gets its file and line. Each group below is optional.
//
//   Options   static constexpr std::array options{sdk::choice(…), sdk::number(…), …};
//             explicit Class(const sdk::EncoderSettings&);
//   State     void observe(CellsView item);    // optional, if the state comes from elsewhere
//             void save(ByteWriter&) const;    void merge(ByteReader&);
//             void freeze();                   // after the last observe or merge, and before `blocks`
//   Batches   std::vector<std::vector<Features>> encode_all(std::span<const CellsView> items) const;
//                                              // in the place of `encode`
//   Laws      Cells sample(Random&) const;     // works before anything is observed
//
// A method with the wrong signature, or half of a group, is a compile error that shows what is needed.
// Const methods are called from several threads at once. encoder.h has the laws, and says what an item is.
#pragma once

#include <bary/sdk/encoder_adapter.hpp>
#include <bary/space.hpp>

namespace bary::sdk {

// See bary_encoder_plugin.
struct EncoderAbout {
  const char* name;
  const char* version = "1.0";
  const char* summary = "";
  std::uint32_t state_version = 1;
  std::uint32_t contents = BARY_CELL;
  bool needs_folder = false;
  bool costly = false;
};

// The descriptor of a class. A host may pass it to Registry::add, with no shared library.
template <class E>
inline constexpr bary_encoder_plugin kEncoder = detail::verify_and_describe_encoder<E>();

}  // namespace bary::sdk

#define BARY_EXPORT_ENCODER(Class) \
  extern "C" const bary_encoder_plugin* bary_encoder_entry() { return &::bary::sdk::kEncoder<Class>; }

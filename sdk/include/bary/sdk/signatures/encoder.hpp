// Every method that the class of an encoder may have, and their groups. <bary/encoder.hpp> explains them.
#pragma once

#include <bary/sdk/blocks.hpp>
#include <bary/sdk/bytes.hpp>
#include <bary/sdk/random.hpp>
#include <bary/sdk/signatures/group.hpp>
#include <bary/sdk/signatures/options.hpp>

namespace bary::sdk {
class EncoderSettings;
}

namespace bary::sdk::detail {
namespace encoder_methods {

// clang-format off
BARY_SIGNATURE(blocks,     generic, none, std::vector<sdk::Block> blocks() const);
BARY_SIGNATURE(encode,     generic, none, std::vector<Features> encode(CellsView item) const);
BARY_SIGNATURE(encode_all, generic, none, std::vector<std::vector<Features>> encode_all(std::span<const CellsView> items) const);
BARY_SIGNATURE(observe,    generic, none, void observe(CellsView item));
BARY_SIGNATURE(save,       generic, none, void save(ByteWriter&) const);
BARY_SIGNATURE(merge,      generic, none, void merge(ByteReader&));
BARY_SIGNATURE(freeze,     generic, none, void freeze());
BARY_SIGNATURE(sample,     generic, none, Cells sample(Random&) const);

using BatchesGroup = Group<All<encode_all>>;
using StateGroup   = Group<All<save, merge>, All<observe>>;
using FreezeGroup  = Group<All<freeze>>;
using LawsGroup    = Group<All<sample>>;
// clang-format on

using Groups = Signatures<BatchesGroup, StateGroup, FreezeGroup, LawsGroup>;

}  // namespace encoder_methods

template <class E, class Group>
concept EncoderHas = Group::template kBegun<E, /*kRecent=*/true>;

template <class E>
constexpr bool verify_encoder() {
  constexpr bool kHasAbout = requires {
    typename std::bool_constant<std::string_view(E::about.name).empty()>;
    E::about.contents;
  };
  static_assert(kHasAbout,
                "bary: this class needs a public `static constexpr sdk::EncoderAbout about{.name = ...}`");
  constexpr bool kConstructs = has_constructor<E, EncoderSettings>();
  static_assert(kConstructs, "bary: this class needs a public `explicit Class(const sdk::EncoderSettings&)`");
  constexpr bool kNeedsEncode = !EncoderHas<E, encoder_methods::BatchesGroup>;
  return kHasAbout && kConstructs && verify_options<E>() &&
         std::conjunction_v<Demand<E, encoder_methods::blocks>,
                            Demand<E, encoder_methods::encode, kNeedsEncode>,
                            encoder_methods::Groups::Demands<E>>;
}

}  // namespace bary::sdk::detail

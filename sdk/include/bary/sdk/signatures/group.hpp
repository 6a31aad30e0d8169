// Methods come in groups, and a class has a group as a whole or not at all. Once it shows that it means one
// method, each that the group needs must fit. Otherwise the compiler stops, and shows the declaration.
#pragma once

#include <bary/sdk/signatures/method.hpp>

namespace bary::sdk::detail {

template <class C, class M>
constexpr bool shows_recency() {
  return M::kSign == Sign::signature && glance<C, M>().matches;
}

template <class C, bool kRecent, class M>
constexpr bool is_meant() {
  constexpr Finding found = glance<C, M>();
  if (M::kSign == Sign::arguments) return found.takes;
  const bool is_by_name = M::kSign == Sign::generic || M::kSign == Sign::name || kRecent;
  return is_by_name && (found.named || found.takes);
}

template <class C, class M, bool kBegun>
concept Uses = kBegun && Fits<C, M>;

template <class... Methods>
struct All {};

// `Needed` and `Optional` are lists of its own methods. `Borrowed` are those of other groups that it needs.
template <class Needed, class Optional = All<>, class Borrowed = All<>>
struct Group;

template <class... Needed, class... Optional, class... Borrowed>
struct Group<All<Needed...>, All<Optional...>, All<Borrowed...>> {
  template <class C>
  static constexpr bool kShowsRecency = (shows_recency<C, Needed>() || ...);

  template <class C, bool kRecent>
  static constexpr bool kBegun = (is_meant<C, kRecent, Needed>() || ...) ||
                                 (is_meant<C, kRecent, Optional>() || ...);

  // It stops at the first error.
  template <class C, bool kRecent>
  using Demands = std::conjunction<Demand<C, Needed, kBegun<C, kRecent>>...,
                                   Demand<C, Optional, is_meant<C, kRecent, Optional>()>...,
                                   Demand<C, Borrowed, kBegun<C, kRecent>>...>;

  // Its declaration, if the class has the name for something else. Either `decode` explains that name.
  template <class C, bool kRecent, class M>
  static constexpr const char* if_unused() {
    if constexpr (Uses<C, M, kBegun<C, kRecent>> || M::kVariant == Variant::query) {
      return nullptr;
    } else {
      return is_declared<M, C>() ? M::kDeclaration : nullptr;
    }
  }

  template <class C, bool kRecent>
  static constexpr std::array kUnused{if_unused<C, kRecent, Needed>()...,
                                      if_unused<C, kRecent, Optional>()...};
};

// All the groups of a table.
template <class... Groups>
struct Signatures {
  template <class C>
  static constexpr bool kIsRecent = (Groups::template kShowsRecency<C> || ...);

  template <class C>
  using Demands = std::conjunction<typename Groups::template Demands<C, kIsRecent<C>>...>;

  // See UnusedTable.
  template <class C>
  static const char* unused(std::size_t k) {
    for (const auto group : {std::span<const char* const>(Groups::template kUnused<C, kIsRecent<C>>)...}) {
      for (const char* declaration : group) {
        if (declaration != nullptr && k-- == 0) return declaration;
      }
    }
    return nullptr;
  }
};

}  // namespace bary::sdk::detail

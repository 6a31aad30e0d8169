// The options of a class, and the constructor that gets their values.
#pragma once

#include <concepts>
#include <span>
#include <type_traits>

#include <bary/plugin.h>

namespace bary::sdk::detail {

// clang-format off
// As a constant, whose address the descriptor can hold.
template <class C>
concept HasOptions = std::is_pointer_v<decltype(&C::options)> && requires {
  { C::options.data() } -> std::convertible_to<const bary_option*>;
  typename std::bool_constant<(static_cast<void>(C::options.data()), C::options.size() > 0)>;
};

// In any form: one, a list, or a method that gives a list.
template <class C>
concept MeansOptions =
    requires(C& object) { { object.options } -> std::convertible_to<bary_option>; } ||
    requires(C& object) { { *std::begin(object.options) } -> std::convertible_to<bary_option>; } ||
    requires(C& object) { { *object.options().begin() } -> std::convertible_to<bary_option>; };
// clang-format on

template <class C>
constexpr std::span<const bary_option> options_of() {
  if constexpr (HasOptions<C>) {
    return {C::options.data(), C::options.size()};
  } else {
    return {};
  }
}

template <class C>
constexpr bool verify_options() {
  constexpr bool kSound = HasOptions<C> || !MeansOptions<C>;
  static_assert(kSound, "bary: wrong declaration; it must be `static constexpr std::array options{...}`");
  return kSound;
}

// A default constructor will do only if the class has no options, and does not try to take the settings.
template <class C, class Given>
constexpr bool has_constructor() {
  if (std::constructible_from<C, const Given&>) return true;
  const bool tries = std::constructible_from<C, Given&> || std::constructible_from<C, Given>;
  return std::constructible_from<C> && options_of<C>().empty() && !tries;
}

}  // namespace bary::sdk::detail

// Compares a member of the class C with the declaration of the method M. It fits if the adapter can call it,
// and use what it returns.
#pragma once

#include <concepts>
#include <tuple>
#include <type_traits>

#include <bary/sdk/host.hpp>

namespace bary::sdk::detail {

// What shows that a class means a method, and has no mere helper of that name. Private members and data show
// nothing. The last two are for names that were free when older plugins were written.
enum class Sign {
  generic,    // as `name`, and the method may be a template
  name,       // a public method has its name
  arguments,  // and takes its arguments
  signature,  // and gives its result. The class is then recent, and for it a name is enough
  company,    // a recent class has its name
};

// Another way to declare a method, and how an error mentions it.
enum class Variant { none, input, query };
#define BARY_VARIANT_none ""
#define BARY_VARIANT_input " (`CellsView input` may come first)"
#define BARY_VARIANT_query " (`const sdk::Query&` may replace the last argument)"

// A row of a table: a type that is named as the method is. Only a macro can look up a name or word an error.
#define BARY_SIGNATURE(method, sign, variant, ...)                                                     \
  struct method {                                                                                      \
    struct Model {                                                                                     \
      __VA_ARGS__;                                                                                     \
    };                                                                                                 \
    using Pointer = decltype(&Model::method);                                                          \
    static constexpr Sign kSign = Sign::sign;                                                          \
    static constexpr Variant kVariant = Variant::variant;                                              \
    static constexpr const char* kDeclaration = #__VA_ARGS__;                                          \
                                                                                                       \
    template <class C>                                                                                 \
    static auto address() -> decltype(&C::method);                                                     \
    template <class C, class... Arguments>                                                             \
    static auto call() -> decltype(std::declval<C&>().method(std::declval<Arguments>()...));           \
                                                                                                       \
    struct Braced {                                                                                    \
      static constexpr Variant kVariant = Variant::variant;                                            \
      template <class C, class... Arguments>                                                           \
      static auto call() -> decltype(std::declval<C&>().method({std::declval<Arguments>()}...));       \
    };                                                                                                 \
                                                                                                       \
    template <class C, bool kIsThere>                                                                  \
    struct Refusal {                                                                                   \
      static_assert(!kIsThere,                                                                         \
                    "bary: wrong signature; it must be `" #__VA_ARGS__ "`" BARY_VARIANT_##variant);    \
      static_assert(kIsThere,                                                                          \
                    "bary: this class also needs a public `" #__VA_ARGS__ "`" BARY_VARIANT_##variant); \
    };                                                                                                 \
  }

// Whether a result will do in the place of the declared one. A table may add cases.
template <class Result, class Declared>
inline constexpr bool kServesAs = std::is_void_v<Declared> || std::is_convertible_v<Result, Declared>;
template <class Result>
inline constexpr bool kServesAs<Result, Array> = std::is_convertible_v<Result, ArrayView>;
template <class Result>
inline constexpr bool kServesAs<Result, Cells> = std::is_convertible_v<Result, CellsView>;

// What the class C is passed for a parameter. A table may add cases.
template <class C, class Parameter>
struct Passed {
  using Type = Parameter;
};

// What binds to that parameter, whether or not it is const or a reference.
template <class C, class Parameter>
using Unqualified = std::remove_cvref_t<typename Passed<C, Parameter>::Type>&;

template <class M, class C, class Result, class... Arguments>
concept Calls = kServesAs<decltype(M::template call<C, Arguments...>()), Result>;

// In either of its variants.
template <class M, class C, class Result, class... Arguments>
constexpr bool calls_variant() {
  if constexpr (M::kVariant == Variant::input) {
    return Calls<M, C, Result, CellsView&, Arguments&...> || Calls<M, C, Result, Arguments&...>;
  } else if constexpr (M::kVariant == Variant::query && sizeof...(Arguments) == 1) {
    return Calls<M, C, Result, const Query&> || Calls<M, C, Result, Arguments...>;
  } else if constexpr (M::kVariant == Variant::query) {
    using First = std::tuple_element_t<0, std::tuple<Arguments...>>;
    return Calls<M, C, Result, First, const Query&> || Calls<M, C, Result, Arguments...>;
  } else {
    return Calls<M, C, Result, Arguments...>;
  }
}

// Whether the name is that of one public method, which is no template.
template <class M, class C, class Address = decltype(M::template address<C>())>
constexpr bool is_named(int /*preferred*/) {
  return std::is_member_function_pointer_v<Address> || std::is_function_v<std::remove_pointer_t<Address>>;
}
template <class M, class C>
constexpr bool is_named(...) {
  return false;
}

// Whether it is that of any member, even a private one: then it is ambiguous in a class with both bases.
template <class M, class C>
constexpr bool is_declared() {
  if constexpr (std::is_final_v<C> || std::has_virtual_destructor_v<C>) {
    return requires { M::template address<C>(); };
  } else {
    struct Both : C, M::Model {};
    return !requires { M::template address<Both>(); };
  }
}

struct Finding {
  bool named = false;    // see is_named
  bool takes = false;    // the arguments, whatever is const
  bool matches = false;  // and gives the result
  bool fits = false;     // and is const where it must be, and takes a reference where it must write
};

// `Self` is C, and const if the method is declared so.
template <class M, class C, class Self, class Result, class... Parameters>
constexpr Finding examine() {
  constexpr bool kNamed = is_named<M, C>(0);
  if constexpr (calls_variant<M, Self, Result, typename Passed<C, Parameters>::Type...>()) {
    // One that accepts a temporary for a ByteWriter& would write to a copy.
    constexpr bool kWrites = (std::same_as<Parameters, std::remove_cvref_t<Parameters>&> || ...);
    bool copies = false;
    if constexpr (kWrites && kNamed) copies = Calls<M, C, void, std::remove_reference_t<Parameters>...>;
    return {.named = kNamed, .takes = true, .matches = true, .fits = !copies};
  } else if constexpr (calls_variant<M, C, void, Unqualified<C, Parameters>...>()) {
    return {.named = kNamed,
            .takes = true,
            .matches = calls_variant<M, C, Result, Unqualified<C, Parameters>...>()};
  } else {
    return {.named = kNamed};
  }
}

// A call that is only tried would instantiate a helper that is a template, and its errors would stop the
// compiler. No template can deduce from arguments in braces; but a type that is not known cannot be in them.
template <class M, class C, class... Parameters>
constexpr bool is_safe_to_try() {
  constexpr bool kHasAnyType = (!std::same_as<Parameters, typename Passed<C, Parameters>::Type> || ...);
  if constexpr (M::kSign == Sign::generic || kHasAnyType || is_named<M, C>(0)) {
    return true;
  } else {
    return calls_variant<typename M::Braced, C, void, Unqualified<C, Parameters>...>();
  }
}

// The pieces of a declaration.
template <class Pointer>
struct Declared;
template <class Model, class Result, class... Parameters>
struct Declared<Result (Model::*)(Parameters...)> {
  template <class M, class C>
  static constexpr Finding kFinding = examine<M, C, C, Result, Parameters...>();
  template <class M, class C>
  static constexpr bool kIsSafe = is_safe_to_try<M, C, Parameters...>();
};
template <class Model, class Result, class... Parameters>
struct Declared<Result (Model::*)(Parameters...) const> : Declared<Result (Model::*)(Parameters...)> {
  template <class M, class C>
  static constexpr Finding kFinding = examine<M, C, const C, Result, Parameters...>();
};

template <class C, class M>
inline constexpr Finding kFound = Declared<typename M::Pointer>::template kFinding<M, C>;

// As kFound, for a method that the class may not mean to have.
template <class C, class M>
constexpr Finding glance() {
  if constexpr (Declared<typename M::Pointer>::template kIsSafe<M, C>) {
    return kFound<C, M>;
  } else {
    return {};
  }
}

// clang-format off
template <class C, class M>
concept Fits = kFound<C, M>.fits;

// If the method is wanted and does not fit, this is the compile error.
template <class C, class M, bool kWanted = true>
struct Demand : std::true_type {};
template <class C, class M> requires (!Fits<C, M>)
struct Demand<C, M, true> : std::false_type {
  typename M::template Refusal<C, kFound<C, M>.named || kFound<C, M>.takes> refusal;
};
// clang-format on

}  // namespace bary::sdk::detail

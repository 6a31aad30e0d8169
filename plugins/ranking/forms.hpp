// Each form is a space of its own, with its own capabilities; ranking.cpp joins them under one name.
#pragma once

#include "options.hpp"

namespace bary::ranking {

// The only base of each form's class, which has no virtual method: a handle then points to this too.
struct OneForm {
  static constexpr sdk::About about{
      .name = "ranking",
      .summary = "orders of items, such as b>a>c; documents for a query; items for a user",
      .state_version = 2};

  const bary_plugin* descriptor = nullptr;
};

const bary_plugin& orders();
const bary_plugin& queries();
const bary_plugin& ratings();

}  // namespace bary::ranking

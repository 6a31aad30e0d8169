// The values of encoder.h.
#pragma once

#include <bary/encoder.h>
#include <bary/sdk/parts.hpp>

namespace bary::sdk {

enum class Content : std::uint8_t { cell = BARY_CELL, picture = BARY_PICTURE, sentence = BARY_SENTENCE };
inline constexpr std::array kContents{Content::cell, Content::picture, Content::sentence};

inline std::string_view plural_of(Content content) {
  return content == Content::cell ? "cells" : content == Content::picture ? "pictures" : "sentences";
}

inline bool takes(const bary_encoder_plugin& plugin, Content content) {
  return (plugin.contents & static_cast<std::uint32_t>(content)) != 0;
}

// The rows of features that an item gets.
inline std::size_t rows_for(Content content, CellsView item) {
  return content == Content::sentence ? item.size() : 1;
}

struct Block {
  std::string name{};
  std::size_t width = 0;
  bool sparse = false;

  bool operator==(const Block&) const = default;
};

}  // namespace bary::sdk

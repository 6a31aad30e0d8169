// Model files of format 1, which release 0.1.0 wrote.
#pragma once

#include <bary/model/record.hpp>

namespace bary {

ModelRecord read_format_one(std::string_view payload);

}  // namespace bary

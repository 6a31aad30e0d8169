// A model, and the pieces of the file that it is to read.
#pragma once

#include "options.hpp"

namespace bary::cli {

Model open_model(const Context& context, const std::string& option = "model");

// visit(piece), unless the command's output would overwrite one of its pictures.
void for_each_piece(const Context& context, const io::InputPath& file, const io::Schema& schema,
                    bool with_targets, const io::ReadOptions& options,
                    const std::function<void(const io::Examples&)>& visit);

}  // namespace bary::cli

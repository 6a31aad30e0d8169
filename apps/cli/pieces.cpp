#include "pieces.hpp"

#include <bary/io/stream.hpp>
#include <bary/model/file.hpp>

#include "destination.hpp"

namespace bary::cli {

Model open_model(const Context& context, const std::string& option) {
  Model model = load_model(context.arguments.required(option), context.registry, context.monitor);
  model.use(context.device());
  return model;
}

void for_each_piece(const Context& context, const io::InputPath& file, const io::Schema& schema,
                    bool with_targets, const io::ReadOptions& options,
                    const std::function<void(const io::Examples&)>& visit) {
  const auto guarded = [&](const io::Examples& piece) {
    require_pictures_apart(context, piece);
    visit(piece);
  };
  io::read_in_pieces(file, schema, with_targets, options, guarded, context.monitor);
}

}  // namespace bary::cli

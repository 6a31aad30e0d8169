// The command that shows the features of a file as a model's encoders make them, before any scaling.
#include <bary/io/attachment.hpp>
#include <bary/io/stream.hpp>
#include <bary/model/file.hpp>

#include "commands.hpp"
#include "console.hpp"
#include "report.hpp"

namespace bary::cli {

void run_encode(const Context& context) {
  const Model model = load_model(context.arguments.required("model"), context.registry, context.monitor);
  const auto show = [](const io::Examples& piece) {
    const Dataset& data = piece.data;
    if (data.features.size() == 0 && data.encoded.empty())
      throw UsageError("this model has no encoders; its space makes the features itself");
    const FeatureBlocks plain{
        {kPlainBlock, 0, data.features.width(), FeatureBlock::Kind::columns, data.features.sparse()}};
    if (data.encoded.empty()) print(json_lines_of(data.features, data.blocks.empty() ? plain : data.blocks));
    for (const Rows& rows : data.encoded) print(json_lines_of(rows, data.blocks));
  };
  io::read_in_pieces(context.arguments.operands().front(), io::schema_of(model), false,
                     io::options_for(model.space(), context.read_options()), show, context.monitor);
}

}  // namespace bary::cli

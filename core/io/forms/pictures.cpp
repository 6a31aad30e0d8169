// Examples that are pairs of pictures.
#include <bary/io/forms/forms.hpp>
#include <bary/io/pictures/folders.hpp>

namespace bary::io {
namespace {

Examples read_pairs(const Origin& origin, const ReadOptions& options, const Monitor& /*monitor*/) {
  if (options.outputs.empty())
    throw UsageError("name the picture or the folder of the targets with --outputs");
  return read_picture_folder(origin.path, options);
}

void read_pictures(const Origin& origin, const Request& request, const VisitExamples& visit) {
  Examples examples = request.with_targets ? read_pairs(origin, request.options, request.monitor)
                                           : read_picture_folder(origin.path, {.form = request.schema.form});
  visit(examples);
}

std::string encode_prediction(CellsView prediction, const Schema& schema, const std::filesystem::path& path) {
  PictureFormat format = schema.picture;
  format.extension = lower_case(path.extension().string());
  return encode_picture(prediction.numbers(), format, meaning_of(schema.form));
}

}  // namespace

const FormEntry kPicturesForm{.form = Form::pictures,
                              .options = "outputs missing",
                              .read_training = read_pairs,
                              .read = read_pictures,
                              .open_records = open_picture_records,
                              .list_files = list_pictures,
                              .encode = encode_prediction};
const FormEntry kMapsForm{.form = Form::maps,
                          .options = "outputs missing",
                          .read_training = read_pairs,
                          .read = read_pictures,
                          .open_records = open_picture_records,
                          .bare_schema =
                              [](std::size_t /*features*/, const std::vector<std::string>& /*names*/) {
                                return Schema{.picture = {".npy", 4}};
                              },
                          .list_files = list_pictures,
                          .encode = encode_prediction};

}  // namespace bary::io

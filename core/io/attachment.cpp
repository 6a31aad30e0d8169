#include <bary/io/attachment.hpp>
#include <bary/io/forms/forms.hpp>

namespace bary::io {
namespace {

constexpr const char* kAttachmentName = "columns";

}  // namespace

void attach_schema(Model& model, const Schema& schema) { model.attach(kAttachmentName, schema.save()); }

std::optional<Schema> attached_schema(const ModelRecord& record) {
  const auto saved = record.attachments.find(kAttachmentName);
  return saved != record.attachments.end() ? std::optional(Schema::load(saved->second)) : std::nullopt;
}

Schema schema_of(const Model& model) {
  const ModelRecord& record = model.record();
  const Traits traits = model.space().traits();
  std::optional<Schema> schema = attached_schema(record);
  if (!schema) schema = bare_schema(traits.form, record.features, record.target_names);
  schema->token_columns = TokenColumns::of(traits);
  return std::move(*schema);
}

}  // namespace bary::io

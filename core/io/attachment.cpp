#include <bary/io/attachment.hpp>
#include <bary/io/forms/forms.hpp>

namespace bary::io {
namespace {

constexpr const char* kAttachmentName = "columns";

}  // namespace

void attach_schema(Model& model, const Schema& schema) { model.attach(kAttachmentName, schema.save()); }

Schema schema_of(const Model& model) {
  const ModelRecord& record = model.record();
  if (const auto saved = record.attachments.find(kAttachmentName); saved != record.attachments.end())
    return Schema::load(saved->second);
  return bare_schema(model.space().traits().form, record.features, record.target_names);
}

}  // namespace bary::io

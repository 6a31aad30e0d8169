// A model carries the schema of its training file, so that later files are read in the same way.
#pragma once

#include <bary/io/schema.hpp>
#include <bary/model/model.hpp>

namespace bary::io {

void attach_schema(Model& model, const Schema& schema);
std::optional<Schema> attached_schema(const ModelRecord& record);
// A model that carries none takes plain numbers, or every column of a sentence.
Schema schema_of(const Model& model);

}  // namespace bary::io

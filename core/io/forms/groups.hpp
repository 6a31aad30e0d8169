// Examples that are several rows of a table: those that share a qid, or a value of --group.
#pragma once

#include <bary/io/forms/forms.hpp>

namespace bary::io {

// Each row is a token or a document. Predictions are written a row each, in the table's order.
Examples read_training_groups(const Origin& origin, const ReadOptions& options, const Monitor& monitor);
void read_groups(const Origin& origin, const Request& request, const VisitExamples& visit);

}  // namespace bary::io

// Encoders of the words of sentences, such as a network that gives a vector for each.
#pragma once

#include <bary/io/examples.hpp>

namespace bary::io {

// Opens those that the options name, for the schema's first input, shows them the examples, and encodes
// these.
void learn_words(Examples& examples, const ReadOptions& options, const Monitor& monitor);

// Sets Dataset::encoded, if the schema has such encoders. They are open.
void encode_words(Dataset& data, const Schema& schema, const Monitor& monitor);

}  // namespace bary::io

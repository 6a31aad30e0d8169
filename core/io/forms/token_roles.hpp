// Which columns of a file of sentences are the inputs, and which the targets.
#pragma once

#include <bary/io/formats/sentences.hpp>
#include <bary/io/forms/forms.hpp>

namespace bary::io {

struct TokenRoles {
  std::vector<std::size_t> inputs;     // the word first
  std::vector<std::size_t> targets{};  // none for trees, and perhaps none in a file to predict
};

// Of a training file: as the options say, or else the space, or else the format.
TokenRoles choose_roles(const Sentences& file, const ReadOptions& options);

// Of a file for a model, which need not have the format of its training file.
TokenRoles roles_for(const Sentences& file, const Request& request);

// The positions of a list of names such as "form,upos", in any case; none unless all are there.
std::vector<std::size_t> columns_named(std::string_view list, const std::vector<std::string>& names);

// Throws UsageError unless --target named as many columns as a token has targets.
void require_target_count(std::size_t named, const TokenColumns& wanted);

}  // namespace bary::io

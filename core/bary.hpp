// All that a host needs; docs/embedding.md describes it. These headers are the public interface. What only
// they include is installed with them, and may change.
#pragma once

#include <bary/algebra/machine.hpp>
#include <bary/answer/answerer.hpp>
#include <bary/answer/request.hpp>
#include <bary/confidence/spans.hpp>
#include <bary/io/attachment.hpp>
#include <bary/io/candidates.hpp>
#include <bary/io/examples.hpp>
#include <bary/io/passages.hpp>
#include <bary/io/stream.hpp>
#include <bary/loader/registry.hpp>
#include <bary/model/file.hpp>
#include <bary/report/report.hpp>
#include <bary/select/assess.hpp>
#include <bary/select/retrieval_card.hpp>
#include <bary/select/scorecard.hpp>
#include <bary/select/streaming.hpp>
#include <bary/select/train.hpp>

// How much work and memory each step allows itself, where the user has not said. None of these changes what a
// saved model predicts. Operations are those of a large matrix product, of which two cores do 1e11 a second.
#pragma once

#include <cstddef>

namespace bary::budget {

// ---- Solving ----

inline constexpr std::size_t kFactoredRows = 20'000;    // whose kernel is factorised, unless that is demanded
inline constexpr std::size_t kPrimalFeatures = 12'000;  // for the primal solver, likewise
// Beyond those, conjugate gradients solve the whole system of at most so many rows, for at most this work.
inline constexpr std::size_t kWholeRows = 100'000;
inline constexpr double kWholeWork = 2e13;
inline constexpr std::size_t kNeighbourhoodRows = 512;  // in a block of their preconditioner
inline constexpr std::size_t kDoubleRows = 1000;        // up to which single precision saves nothing
inline constexpr std::size_t kBlockRows = 4096;         // whose features are held at one time
inline constexpr std::size_t kMostCentres = 8000;
inline constexpr std::size_t kMostCoveringCentres = 16'000;  // where categories call for more
// Of nM², which sets the centres M of n rows: for ridge on a table, for ridge on parts, and for a feature
// map.
inline constexpr double kNystromWork = 1.5e12;
inline constexpr double kPartsWork = 4e12;
inline constexpr double kMapWork = 2.5e12;
inline constexpr double kFoundCentresWork = 6e12;  // likewise, where held-out rows show that more centres pay
inline constexpr double kLittleWork = 1e11;  // below which a direct solver's exactness is worth its time

// ---- Memory ----

inline constexpr std::size_t kBatchValues = 1 << 22;  // in a batch of embeddings or of predicted values
inline constexpr std::size_t kBatchCells = 200'000;   // of input in a batch; a large example gets all threads
inline constexpr double kBytesPerCoefficient = 40;    // with its copies in the solver, the model and the file
// Of a row in memory, with its target and its output; and of each entry, as given and as transformed.
inline constexpr double kBytesPerRow = 200;
inline constexpr double kBytesPerEntry = 16;
inline constexpr std::size_t kWidestMoments = 1 << 20;  // of sparse rows whose columns are measured unasked

// ---- The parts that are learned from ----

inline constexpr std::size_t kFoldedParts = 200'000;
inline constexpr std::size_t kWeightedParts = 1500;     // if each query decodes from all their weights
inline constexpr std::size_t kNeighbourParts = 30'000;  // if each query is compared with them all
inline constexpr double kPartNumbers = 3e7;             // in their features and embeddings
// Rows of a stream, for tuning, the centres and the preconditioner.
inline constexpr std::size_t kStreamSample = kWholeRows;

// Of a learned metric: the most that its batches are drawn from, and the most entries in their rows.
inline constexpr std::size_t kMetricParts = 20'000;
inline constexpr double kMetricEntries = 1e7;
inline constexpr double kLeafValues = 3e7;  // in the leaves of all the trees

// ---- Tuning ----

inline constexpr double kTuningShare = 0.5;   // of a time limit
inline constexpr double kFittingShare = 0.9;  // of what that leaves; the rest is for judging the model
// Even past the limit, since a fit that is cut shorter is of no use.
inline constexpr double kLeastFittingSeconds = 1;
// Rows of a trial in closed form: to screen the kernels, and then the fewest and the most for finer steps.
inline constexpr std::size_t kScreeningRows = 700;
inline constexpr std::size_t kFewestTuningRows = 1500;
inline constexpr std::size_t kMostTuningRows = 4000;
inline constexpr std::size_t kTwoSampleRows = 2500;  // from which a trial may score a second sample instead
inline constexpr double kBytesPerTrialEntry = 32;    // of its square matrices
inline constexpr std::size_t kSketchColumns = 256;   // that stand for a wider embedding
// Parts of a trial that is fitted and takes about a second. A second stage has four times as many.
inline constexpr std::size_t kFoldedTrialParts = 6000;
inline constexpr std::size_t kWeightedTrialParts = 300;
inline constexpr std::size_t kMappedTrialParts = 2500;
inline constexpr std::size_t kLinearTrialParts = 25'000;
inline constexpr std::size_t kNeighbourTrialParts = 4000;
inline constexpr std::size_t kTrialCentres = 400;
inline constexpr std::size_t kSecondTrialCentres = 1000;
inline constexpr double kTrialNumbers = 2e5;  // in the training outputs of all its folds

// Fewer rows than these cannot show that a metric or a second learner pays.
inline constexpr std::size_t kFewestToCompare = 100;
inline constexpr std::size_t kHastyParts = 2000;  // of a trial of a metric, or of a learner's first
// Of all the folds on which learners are compared in full, unless one fold has more.
inline constexpr std::size_t kComparedParts = 16'000;

// ---- The examples that are held out ----

inline constexpr std::size_t kFolds = 5;
inline constexpr std::size_t kForwardFolds = 3;     // the newest periods; older ones have too little past
inline constexpr std::size_t kEnoughHeldOut = 800;  // beyond which no further fold is fitted
// Likewise where learners are compared in full; and the most, if they fold and if each needs all its weights.
inline constexpr std::size_t kEnoughCompared = 2000;
inline constexpr std::size_t kMostCompared = 20'000;
inline constexpr std::size_t kMostComparedByWeights = 1500;
inline constexpr std::size_t kHeldOutParts = 20'000;  // whose errors are measured before they are decoded
inline constexpr std::size_t kFewestDecodes = 300;    // fewer give a loss too noisy to steer by
inline constexpr double kDecodingWork = 2e8;          // of one trial, in the operations that spaces hint
inline constexpr double kLeastDecodingWork = 3e7;     // of a trial in closed form, however small
inline constexpr double kDecodingSlowness = 50;       // of those operations
inline constexpr double kAuditTrials = 20;            // whose decoding is spent on judging the model
// Numbers in their outputs, if these are decoded from folded vectors, from few weights, by a search among
// scores, or from dense weights.
inline constexpr double kFoldedHeldNumbers = 6e5;
inline constexpr double kNeighbourHeldNumbers = 6e4;
inline constexpr double kSearchedHeldNumbers = 3e4;
inline constexpr double kWeightedHeldNumbers = 1e4;
inline constexpr double kNeighbourHeldParts = 2000;
// Rows on which the fitted model is judged: after tuning, and if every setting was given or each row needs
// all its weights.
inline constexpr std::size_t kAuditRows = 4000;
inline constexpr std::size_t kFewAuditRows = 1500;
// The standard error of the loss, as a share of it, above which a large fit is judged on more rows.
inline constexpr double kAuditError = 0.06;
// Of measuring which columns matter, after tuning and if every setting was given; and the most that are
// named.
inline constexpr double kImportanceWork = 5e10;
inline constexpr double kLittleImportanceWork = 2e10;
inline constexpr std::size_t kMostNamedColumns = 4096;

}  // namespace bary::budget

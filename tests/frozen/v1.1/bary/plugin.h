/* The interface between bary and an output space, in C99.
 *
 * A space is a set of outputs with a loss l(z, y), prediction first. The host learns one signed weight
 * a_i per training output y_i, and the space finds their barycentre
 *
 *     argmin_z  sum_i a_i l(z, y_i).
 *
 * A plugin exports one function, bary_plugin_entry. Its descriptor holds what every space has (read, write,
 * loss); everything else is a table found by name through `capability`.
 *
 * Life.     create -> (observe | merge)* -> freeze -> everything else -> destroy. A model file holds the
 *           bytes of `save`, and is opened by create -> merge -> freeze.
 * Threads.  Calls that take a const space may run at the same time, unless the descriptor is `serial`.
 * Memory.   Arguments are borrowed until the call returns. Sinks copy what they are given.
 * Errors.   A call that does not return BARY_OK fills `error`. A status from a sink or from `pull` is
 *           returned as it is. No exception or longjmp may cross this boundary.
 * Versions. A host accepts plugins of its own major version, and of its own or an older minor version.
 *           A minor version adds capabilities, appends fields to bary_plugin and bary_host, and names
 *           reserved fields. Every other struct keeps its size, since a space calls those that it opens.
 */
#ifndef BARY_PLUGIN_H
#define BARY_PLUGIN_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define BARY_INTERFACE_MAJOR 1
#define BARY_INTERFACE_MINOR 1

/* ---- Errors ---- */

typedef enum bary_status {
  BARY_OK = 0,
  BARY_BAD_INPUT = 1, /* the user's data or options are at fault */
  BARY_FAILED = 2,
  BARY_CANCELLED = 3
} bary_status;

#define BARY_NO_ITEM SIZE_MAX

typedef struct bary_error {
  size_t item;       /* the item of the batch at fault; starts as BARY_NO_ITEM */
  char message[512]; /* the cause and the way out, NUL-terminated UTF-8 */
} bary_error;

/* ---- Values ---- */

typedef struct bary_shape {
  size_t rows, columns, channels;
} bary_shape;

/* An output, in whatever encoding its space likes. Channels vary fastest, rows slowest. */
typedef struct bary_array {
  bary_shape shape;
  const double* numbers;
} bary_array;

/* What a file holds for one example: a row of a table, the columns of a sentence, a picture.
 * Cell i has the value array.numbers[i], which is NaN unless the cell is a number. Its spelling is the
 * NUL-terminated string at text + starts[i]; both pointers are NULL if there are only numbers. */
typedef struct bary_cells {
  bary_array array;
  const char* text;
  const size_t* starts;
} bary_cells;

typedef enum bary_verdict {
  BARY_EXACT = 0,     /* a global minimum */
  BARY_CONVERGED = 1, /* a local one */
  BARY_ITERATION_LIMIT = 2,
  BARY_HEURISTIC = 3,
  BARY_FALLBACK = 4,   /* no search was made, so the objective means nothing */
  BARY_APPROXIMATE = 5 /* since 1.1: a minimum on a grid that does not hold every training output */
} bary_verdict;

typedef struct bary_decoded {
  bary_array output;
  double objective; /* sum_i a_i l(output, y_i); from a surrogate embedding, its estimate */
  bary_verdict verdict;
} bary_decoded;

/* ---- Sinks: `put` is called for each item of a batch, from any thread ---- */

typedef struct bary_array_sink {
  void* context;
  bary_status (*put)(void* context, size_t item, const bary_array* value);
} bary_array_sink;

typedef struct bary_cells_sink {
  void* context;
  bary_status (*put)(void* context, size_t item, const bary_cells* value);
} bary_cells_sink;

/* Takes the outputs of one item in order, if several are wanted. */
typedef struct bary_decoded_sink {
  void* context;
  bary_status (*put)(void* context, size_t item, const bary_decoded* value);
} bary_decoded_sink;

/* Appends to one string of bytes. */
typedef struct bary_bytes_sink {
  void* context;
  bary_status (*put)(void* context, const char* bytes, size_t size);
} bary_bytes_sink;

/* Takes any number of named figures. */
typedef struct bary_figure_sink {
  void* context;
  bary_status (*put)(void* context, const char* name, double value);
} bary_figure_sink;

/* ---- Options ---- */

typedef enum bary_option_type {
  BARY_OPTION_CHOICE = 0,
  BARY_OPTION_NUMBER = 1,
  BARY_OPTION_INTEGER = 2,
  BARY_OPTION_TEXT = 3,
  BARY_OPTION_FILE = 4 /* the user names a file; the space gets its contents, and the model keeps them */
} bary_option_type;

typedef struct bary_option {
  const char* name;
  bary_option_type type;
  /* The default, which a model stores. "" leaves the option unset; what that means must never change. */
  const char* fallback;
  const char* values; /* the choices, as "a|b|c"; of a file, words that name none; otherwise "" */
  const char* help;
  /* Values for tuning to try if the user gives none, as "a|b|c" with numbers ascending; or "". They change
   * nothing that is observed, read or written, nor the loss. One that the space refuses is passed over. */
  const char* candidates;
} bary_option;

/* The checked value of an option. */
typedef struct bary_setting {
  const char* text; /* NUL-terminated; "" if unset */
  double number;    /* NaN unless the text is a number */
} bary_setting;

/* ---- The host ---- */

typedef struct bary_plugin bary_plugin;
typedef struct bary_host bary_host;

/* What `create` needs for a space that another space opens. It lives as long as the opener's host. */
typedef struct bary_child {
  const bary_plugin* plugin;
  const bary_host* host;
  const bary_setting* settings;
} bary_child;

typedef enum bary_level { BARY_NOTE = 0, BARY_WARNING = 1 } bary_level;

/* Outlives the space that it was given to. Every function may be called from any thread. */
struct bary_host {
  void* context;
  uint64_t seed;
  /* Runs body(argument, i) for each i < count and waits. Serial when the threads are already busy. */
  void (*parallel_for)(void* context, size_t count, void (*body)(void* argument, size_t i), void* argument);
  int (*cancelled)(void* context);
  /* A repeated message is shown once. */
  void (*log)(void* context, bary_level level, const char* message);
  /* Only during `create`. Finds the space `name`, whose options the user gives as `role.option`. With
   * `folding`, a choice that the user left open takes a value under which the child folds without a grid, if
   * one does. The opener saves the child's state within its own. */
  bary_status (*open)(void* context, const char* name, const char* role, int folding, bary_child* child,
                      bary_error* error);
  /* Since 1.1, and only during `create`. A model keeps its options as the user wrote them, so this gives the
   * state_version that the plugin had when that option was set; 0 if its host had the interface 1.0. */
  uint32_t (*option_version)(void* context, const char* option);
};

/* ---- The space ---- */

typedef struct bary_space bary_space;

/* What the inputs and the targets of a space are, and so which files it takes. A space that takes several
 * has a choice `form`, with these names in lower case; unless the user sets it, the training file does. */
typedef enum bary_form {
  BARY_TABLE = 0,     /* a row of features, which the host keeps; a row of target cells */
  BARY_PICTURES = 1,  /* two pictures, rows x columns x channels, with 255 for white */
  BARY_MAPS = 2,      /* a picture; a picture of stored numbers, such as labels or angles */
  BARY_SEQUENCES = 3, /* a row of cells for each token; a row of target cells for each */
  BARY_TREES = 4,     /* a word and a tag for each token; one cell with the bracketed tree */
  BARY_QUERIES = 5,   /* a row of features for each document; a row with its grade */
  BARY_RATINGS = 6    /* what one user has rated, and the items to rank; a row with each one's rating */
} bary_form;

/* What a space tells the host about itself. Every field starts as zero, which means no opinion. `linear`,
 * `form`, `exact_targets` and the last four are known once the space is created, and the rest once it is
 * frozen. */
typedef struct bary_traits {
  const char* scale; /* "standard" or "none", to spare tuning the choice */
  /* Arithmetic operations in one decode; for a weighted one, per training output; for a search among the
   * scores of several parts, per part. Tuning's trials are smaller where it is large. */
  double decode_cost;
  int ragged; /* predictions may have a shape that the training outputs do not */
  int linear; /* an output is its target's numbers, and the loss is their squared distance */
  bary_form form;
  const char* learner; /* to use unless the user names one */
  int one_part;        /* with the parts table: every example has part 0 alone, so the host may batch them */
  /* Since 1.1. Of maps: a pixel that is a little off means something else, so lossy pictures will not do. */
  uint64_t exact_targets;
  /* Since 1.1. An input may hold some entries of phi, as a user's ratings do. Then this is the setting, as
   * "option=value", under which the features of its one part are sparse and begin with a column for each
   * entry of phi, stored where the input holds it. It is "" if they do so already, and NULL if they never do.
   */
  const char* completion;
  /* Since 1.1. How good predictions are, in the task's own units, as the predicate of a sentence. Braces
   * hold the loss or a metric, and any unit: "is right on {accuracy%} of the examples". A baseline of the
   * space's own may follow a semicolon: "scores {psnr dB}; interpolation {bicubic_psnr}". It lasts as long as
   * the space. */
  const char* headline;
  /* Since 1.1. Of sequences: the columns to take unless the user chooses, as "form,upos" and "head,deprel".
   * They count where the file has columns of these names, in any case, and last as long as the space. */
  const char* input_columns;
  const char* target_columns;
  /* Since 1.1. Of sequences: how many target cells a token has; 0 stands for 1. */
  uint64_t token_targets;
  /* Since 1.1. With the scores table: `search` is never given BARY_SLACK, and learners that need it refuse.
   */
  uint64_t declines_slack;
  uint64_t reserved[1];
} bary_traits;

struct bary_plugin {
  uint32_t major, minor; /* these three never move */
  size_t size;           /* sizeof(bary_plugin) */

  const char* name;
  const char* version;
  const char* summary;
  const bary_option* options;
  size_t option_count;
  uint32_t state_version; /* of the bytes that `save` writes */
  int serial;             /* the host makes one call at a time */
  void* context;          /* the plugin's own */

  /* settings[i] belongs to options[i]. */
  bary_status (*create)(const bary_plugin* plugin, const bary_host* host, const bary_setting* settings,
                        bary_space** space, bary_error* error);
  void (*destroy)(bary_space* space);

  /* A space with nothing to learn from its training data leaves these four NULL.
   * `names` is one row with the names of the target columns, and may be empty. */
  bary_status (*observe)(bary_space* space, const bary_cells* names, const bary_cells* inputs,
                         const bary_cells* targets, size_t count, bary_error* error);
  bary_status (*save)(const bary_space* space, const bary_bytes_sink* state, bary_error* error);
  /* Adds what another space with the same settings observed. The bytes come from a file: check them. */
  bary_status (*merge)(bary_space* space, const char* state, size_t size, uint32_t state_version,
                       bary_error* error);
  bary_status (*freeze)(bary_space* space, bary_error* error);

  /* Law: reading what was written changes no loss. `write` may get any array from a model file: check it. */
  bary_status (*read)(const bary_space* space, const bary_cells* inputs, const bary_cells* targets,
                      size_t count, const bary_array_sink* outputs, bary_error* error);
  bary_status (*write)(const bary_space* space, const bary_cells* inputs, const bary_array* outputs,
                       size_t count, const bary_cells_sink* targets, bary_error* error);
  /* losses[i] = l(predictions[i], truths[i]), which is finite. */
  bary_status (*loss)(const bary_space* space, const bary_array* predictions, const bary_array* truths,
                      size_t count, double* losses, bary_error* error);

  /* These two may be NULL. */
  void (*traits)(const bary_space* space, bary_traits* traits);
  /* The table of that name, or NULL if this space, with its settings, lacks it. With a NULL space: the
   * table if some settings have it. The answer depends on the settings alone, and not on what was observed.
   */
  const void* (*capability)(const bary_plugin* plugin, const bary_space* space, const char* name);
};

#define BARY_ENTRY_NAME "bary_plugin_entry"
__attribute__((visibility("default"))) const bary_plugin* bary_plugin_entry(void);

/* Since 1.1. For a space that writes other columns than it reads, such as several quantiles of each target.
 */
#define BARY_COLUMNS "columns/1"
typedef struct bary_columns {
  /* Puts, as item 0, a row with the name of each cell that `write` gives. `targets` has the names of the
   * target columns, and may be empty. */
  bary_status (*names)(const bary_space* space, const bary_cells* targets, const bary_cells_sink* names,
                       bary_error* error);
} bary_columns;

/* ---- Decoding ---- */

/* One example to decode. The decoder pulls what the model says about the parts it wants; a row of a table
 * has the single part 0. */
typedef struct bary_query {
  bary_cells input;
  size_t width;
  size_t wanted; /* outputs; 1 unless the space has the runners-up table */
  void* context;
  /* Fills values[count][width]. May be called many times, and from several threads. */
  bary_status (*pull)(void* context, const size_t* parts, size_t count, double* values);
} bary_query;

/* Decoding from the weights themselves: a query's values are a_1 .. a_n, signed and dense. Without this
 * table the host searches the training outputs. Ties break the same way in every run. */
#define BARY_WEIGHTED "weighted/1"
typedef struct bary_bound bary_bound;
typedef struct bary_weighted {
  /* Builds an unsaved cache. The outputs stay valid until `unbind`, which comes before `destroy`. */
  bary_status (*bind)(const bary_space* space, const bary_array* outputs, size_t count, bary_bound** bound,
                      bary_error* error);
  void (*unbind)(bary_bound* bound);
  bary_status (*decode)(const bary_space* space, const bary_bound* bound, const bary_query* queries,
                        size_t count, const bary_decoded_sink* results, bary_error* error);
} bary_weighted;

/* The fast path, for a loss that factors as l(z, y) = <psi(z), phi(y)> + c(z) + c'(y).
 * An output embeds as the row [phi(y), 1, c'(y)], and a query's values are sum_i a_i [phi(y_i), 1, c'(y_i)].
 * Law: an exact embedding decodes to the objective that the weights themselves give. */
#define BARY_EMBEDDING "embedding/1"
typedef struct bary_layout {
  size_t width; /* of phi */
  int exact;    /* otherwise a surrogate for the loss */
  size_t group; /* 0 if phi is real, 1 if it is bits, k if each run of k columns is one-hot */
  /* Entries of phi may be NaN, for unobserved. Each column then has weights of its own, on the rows that
   * observe it, so the embedding is a surrogate. */
  int gaps;
  /* With gaps, if above 0: a column's intercept is its mean over those rows and this many zeros. */
  double prior;
  /* Since 1.1. Phi spreads an output over a few nodes that stand for all the observed ones. It is not `exact`
   * for every output, but the host folds it although the space has the weighted table. Law: unless the
   * verdict is BARY_APPROXIMATE, observed outputs fold exactly. Set from `create` on, and cleared by `freeze`
   * if the outputs suit no grid. */
  uint64_t gridded;
  /* Since 1.1. About the loss for each unit of squared distance in phi, by which a space that joins others
   * weighs their columns; 0 stands for 1. */
  double loss_per_square;
  uint64_t reserved[6];
} bary_layout;
typedef struct bary_embedding {
  void (*layout)(const bary_space* space, bary_layout* layout);
  /* Fills rows[count][width + 2], which start as zeros. */
  bary_status (*embed)(const bary_space* space, const bary_array* outputs, size_t count, double* rows,
                       bary_error* error);
  bary_status (*decode)(const bary_space* space, const bary_query* queries, size_t count,
                        const bary_decoded_sink* results, bary_error* error);
} bary_embedding;

/* Since 1.1. Scores outputs that the host brings, such as a query's candidates. Without this table the host
 * needs the weights themselves, at a cost that grows with n. It needs the embedding table, and one part.
 * Law: a decoded output gets the objective that `decode` gave it. */
#define BARY_OBJECTIVE "objective/1"
typedef struct bary_objective {
  /* objectives[k] = sum_i a_i l(outputs[k], y_i), or a surrogate's estimate of it, from the folded vector. */
  bary_status (*evaluate)(const bary_space* space, const double* folded, const bary_array* outputs,
                          size_t count, double* objectives, bary_error* error);
} bary_objective;

/* ---- Parts ---- */

/* An example as a list of parts, such as patches or tokens, each with a row of features and an output of its
 * own. One regression serves every part: `embed` and `bind` are given the outputs of parts, and `decode`
 * pulls the values of those that it needs and assembles a whole output. A part is a number that only its
 * space can read. Law: parts that each get their own output reassemble the truth. */
#define BARY_PARTS "parts/1"
typedef struct bary_part_sink {
  void* context;
  /* Appends. If the host must sample, it prefers parts in proportion to `priorities`, which are positive or
   * NULL. */
  bary_status (*put)(void* context, const size_t* parts, const double* priorities, size_t count);
} bary_part_sink;
/* Dense if `starts` is NULL. Otherwise row i is the entries starts[i] .. starts[i + 1], by ascending index.
 */
typedef struct bary_features {
  size_t width; /* the same in every call */
  const float* values;
  const size_t* starts;
  const uint32_t* indices;
} bary_features;
typedef struct bary_features_sink {
  void* context;
  bary_status (*put)(void* context, const bary_features* rows);
} bary_features_sink;
typedef struct bary_parts {
  /* The parts of a training example that are to be learned from. */
  bary_status (*list)(const bary_space* space, const bary_cells* input, const bary_array* output,
                      const bary_part_sink* parts, bary_error* error);
  bary_status (*features)(const bary_space* space, const bary_cells* input, const size_t* parts, size_t count,
                          const bary_features_sink* rows, bary_error* error);
  /* NULL if the space works with scores alone. */
  bary_status (*outputs)(const bary_space* space, const bary_cells* input, const bary_array* output,
                         const size_t* parts, size_t count, const bary_array_sink* outputs,
                         bary_error* error);
} bary_parts;

/* ---- Scores ---- */

/* For max-margin learners, which fit F(x, z) = sum_p <W x_p, L_p(z)> + <v, G(z)>. A query's values are the
 * block of scores W x_p; the shared scores v tie the parts together. With the parts table, `list` gives
 * 0 .. count - 1, whatever the output. */
#define BARY_SCORES "scores/1"
#define BARY_SHARED SIZE_MAX
/* One entry of L_part(z), or of G(z) if the part is BARY_SHARED. Entries in one place add up. */
typedef struct bary_term {
  size_t part, column;
  double value;
} bary_term;
typedef struct bary_term_sink {
  void* context;
  bary_status (*put)(void* context, const bary_term* terms, size_t count); /* appends */
} bary_term_sink;
/* What a search maximises over z, and reports as its objective. */
typedef enum bary_mode {
  BARY_PLAIN = 0,  /* F(z) */
  BARY_MARGIN = 1, /* F(z) + l(z, truth) */
  BARY_SLACK = 2   /* l(z, truth) (1 + F(z) - F(truth)) */
} bary_mode;
typedef struct bary_goal {
  bary_mode mode;
  const double* shared;
  const bary_array* truths; /* one for each query, unless the mode is plain */
} bary_goal;
typedef struct bary_scores {
  void (*widths)(const bary_space* space, size_t* block, size_t* shared);
  bary_status (*joint)(const bary_space* space, const bary_cells* input, const bary_array* output,
                       const bary_term_sink* terms, bary_error* error);
  bary_status (*search)(const bary_space* space, const bary_goal* goal, const bary_query* queries,
                        size_t count, const bary_decoded_sink* results, bary_error* error);
} bary_scores;

/* For conditional random fields, where p(z) = exp F(z) / Z. It needs the scores table. */
#define BARY_MARGINALS "marginals/1"
typedef struct bary_moments {
  size_t parts;
  double log_partition; /* log Z */
  double* blocks;       /* [parts][block], the mean of L_p(z) under p; they start as zeros */
  double* shared;       /* the mean of G(z), likewise */
} bary_moments;
typedef struct bary_marginals {
  bary_status (*expect)(const bary_space* space, const double* shared, const bary_query* query,
                        bary_moments* moments, bary_error* error);
  /* The output of least mean loss under p, with that mean as its objective. */
  bary_status (*decode)(const bary_space* space, const double* shared, const bary_query* queries,
                        size_t count, const bary_decoded_sink* results, bary_error* error);
} bary_marginals;

/* A max-margin learner takes one step for each search, so a few long examples teach it slowly. With this
 * table it learns from their pieces. It needs the scores table, and a part and a row of the output for each
 * row of the input. The rows between two cuts must be an example of their own; they keep the features that
 * they have in the whole. */
#define BARY_CUTS "cuts/1"
typedef struct bary_cuts {
  /* Puts the first row of each piece but the first, in rising order and without priorities. */
  bary_status (*cut)(const bary_space* space, const bary_cells* input, const bary_array* output,
                     const bary_part_sink* rows, bary_error* error);
} bary_cuts;

/* ---- Confidence ---- */

/* A promise that every decoder, and the plain search, puts a query's `wanted` best outputs, in order, or all
 * if there are fewer. Without this table the host looks for runners-up by heuristics. */
#define BARY_RUNNERS_UP "runners-up/1"
typedef struct bary_runners_up {
  /* How many outputs there are, if every input has the same few; otherwise 0. */
  size_t (*outputs)(const bary_space* space);
} bary_runners_up;

/* Describes the outputs y with l(centre, y) <= radius by a few numbers, such as the ends of an arc. */
#define BARY_BALLS "balls/1"
/* Since 1.1. The name of a figure that is no bound, but the ball's extent in the targets' unit. */
#define BARY_BALL_WIDTH "(width)"
typedef struct bary_balls {
  /* Puts the same names for every centre and radius. */
  bary_status (*bound)(const bary_space* space, const bary_array* centre, double radius,
                       const bary_figure_sink* bounds, bary_error* error);
} bary_balls;

/* Since 1.1. For outputs that are made of labels, to which the host then gives probabilities. It needs the
 * embedding table. An output has one place for labels, or several, as a sentence has one for each token. */
#define BARY_LABELS "labels/1"
/* What the values of a query are. */
typedef enum bary_source {
  BARY_FROM_FOLD = 0,
  BARY_FROM_SCORES = 1,
  BARY_FROM_FIELD = 2 /* scores, as the marginals table reads them */
} bary_source;
typedef struct bary_labels {
  /* Whether each place has exactly one label. If not, there is one place, which has any number of them. Known
   * once the space is created. */
  int (*exclusive)(const bary_space* space);
  /* Puts, as item 0, a row with their names. `targets` is as for bary_columns. */
  bary_status (*names)(const bary_space* space, const bary_cells* targets, const bary_cells_sink* names,
                       bary_error* error);
  /* Puts the positions among those names of each output's labels, place by place; -1 for one that is not
   * among them. Law: if they are exclusive and a table's, a name reads as the output with that label. */
  bary_status (*list)(const bary_space* space, const bary_array* outputs, size_t count,
                      const bary_array_sink* positions, bary_error* error);
  /* Puts for each query a row for each place, with the evidence for each label: from a fold, the weight of
   * the outputs that have it; from a field, its probability; from scores, one that rises with that, or
   * -infinity if the label cannot stand there. `shared` is NULL for a fold. */
  bary_status (*weigh)(const bary_space* space, bary_source source, const double* shared,
                       const bary_query* queries, size_t count, const bary_array_sink* evidence,
                       bary_error* error);
} bary_labels;

/* Since 1.1. For targets that are numbers on a line, each of which the host then gives an interval. */
#define BARY_QUANTITIES "quantities/1"
typedef struct bary_quantity {
  double low, middle, high; /* all the same, unless the output is a range; NaN if it lacks this target */
  double reach;             /* the error in this target alone that would cost the given loss */
} bary_quantity;
typedef struct bary_quantities {
  size_t (*count)(const bary_space* space); /* one for each target column */
  bary_status (*measure)(const bary_space* space, const bary_array* output, double loss,
                         bary_quantity* quantities, bary_error* error);
} bary_quantities;

/* Since 1.1. For outputs that mark runs of the input's rows, such as named entities. It needs the labels
 * table, with a place for each row. */
#define BARY_SPANS "spans/1"
typedef struct bary_span {
  size_t first, end; /* its first row, and the one after its last */
  const char* type;  /* UTF-8 */
  double probability;
} bary_span;
typedef struct bary_span_sink {
  void* context;
  bary_status (*put)(void* context, const bary_span* spans, size_t count); /* appends */
} bary_span_sink;
typedef struct bary_spans {
  /* Whether the observed outputs mark any. */
  int (*marked)(const bary_space* space);
  /* Puts them in order. `probabilities` has a row for each place and a column for each label, from which a
   * span gets the probability that it is right, in its ends and its type. It may be empty: then that is NaN.
   */
  bary_status (*list)(const bary_space* space, const bary_array* output, const bary_array* probabilities,
                      const bary_span_sink* spans, bary_error* error);
} bary_spans;

/* Since 1.1. For a decoder that learns from its own errors on held-out examples, as where a quantile at 0.1
 * proves to have 0.13 of the truths below it, or a tagger to miss most entities. It needs the embedding
 * table. A corrected decoder, or plain search, may prefer an output to one with a better objective. */
#define BARY_CORRECTION "correction/1"
typedef struct bary_correction {
  /* 0 if, after what it has observed, there is nothing to correct. */
  size_t (*counters)(const bary_space* space);
  /* Adds one example to totals[counters]. The totals of spaces that have observed different folds add up.
   * `shared` is NULL for a fold. */
  bary_status (*count)(const bary_space* space, bary_source source, const double* shared,
                       const bary_query* query, const bary_array* truth, double weight, double* totals,
                       bary_error* error);
  /* Puts the state of this space with its decoder corrected, as `save` would. It embeds as before. */
  bary_status (*correct)(const bary_space* space, const double* totals, const bary_bytes_sink* state,
                         bary_error* error);
} bary_correction;

/* ---- Judging ---- */

/* Figures beside the mean loss: counts that add over examples, and a step that finishes them. A figure named
 * "loss" takes the place of that mean, for a space that leaves some examples out of it. */
#define BARY_METRICS "metrics/1"
typedef struct bary_metrics {
  size_t (*counters)(const bary_space* space);
  /* Adds to totals[counters]. */
  bary_status (*count)(const bary_space* space, const bary_cells* inputs, const bary_array* predictions,
                       const bary_array* truths, size_t count, double* totals, bary_error* error);
  bary_status (*finish)(const bary_space* space, const double* totals, const bary_figure_sink* metrics,
                        bary_error* error);
} bary_metrics;

/* A picture of an output that a person can judge. Lengths are pixels from the top left corner. */
#define BARY_DRAWING "drawing/1"
typedef enum bary_mark_kind { BARY_LINE = 0, BARY_BOX = 1, BARY_RASTER = 2, BARY_TEXT = 3 } bary_mark_kind;
typedef struct bary_mark {
  bary_mark_kind kind;
  double x0, y0, x1, y1; /* the ends of a line, or opposite corners */
  uint32_t colour;       /* 0xRRGGBB */
  double thickness;      /* of a line */
  bary_array raster;     /* grey or RGB, from 0 to 255 */
  const char* text; /* UTF-8, centred between the corners; a letter is half as wide as they are apart in y */
} bary_mark;
typedef struct bary_mark_sink {
  void* context;
  /* Later marks cover earlier ones, on a white canvas. */
  bary_status (*put)(void* context, double width, double height, const bary_mark* marks, size_t count);
} bary_mark_sink;
typedef struct bary_drawing {
  bary_status (*draw)(const bary_space* space, const bary_cells* input, const bary_array* output,
                      const bary_mark_sink* marks, bary_error* error);
} bary_drawing;

/* Random examples from a small instance of the space, on which the laws are checked. Needs no `freeze`. */
#define BARY_SAMPLES "samples/1"
typedef struct bary_samples {
  bary_status (*sample)(const bary_space* space, uint64_t seed, size_t count, const bary_cells_sink* inputs,
                        const bary_cells_sink* targets, bary_error* error);
} bary_samples;

/* Every table of this version, for the initialiser of an array. */
#define BARY_CAPABILITIES                                                                              \
  BARY_WEIGHTED, BARY_EMBEDDING, BARY_PARTS, BARY_SCORES, BARY_MARGINALS, BARY_RUNNERS_UP, BARY_BALLS, \
      BARY_METRICS, BARY_DRAWING, BARY_SAMPLES, BARY_CUTS, BARY_COLUMNS, BARY_LABELS, BARY_QUANTITIES, \
      BARY_CORRECTION, BARY_OBJECTIVE, BARY_SPANS

#ifdef __cplusplus
}
#endif

#endif /* BARY_PLUGIN_H */

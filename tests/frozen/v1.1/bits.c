/* A row of bits under the Hamming loss, with the tables and traits that version 1.1 gained. As a table it has
 * an objective. As sequences each token has such a row, and the runs of its first bit are spans. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <bary/plugin.h>

enum { kMostBits = 2, kMostTokens = 64, kLetters = 256 };
struct bary_space {
  int sequences;
  size_t bits;
};

static size_t size_of(const bary_array* array) { return array->shape.rows * array->shape.columns; }
static bary_status refuse(bary_error* error, const char* message) {
  strncpy(error->message, message, sizeof error->message - 1);
  return BARY_BAD_INPUT;
}

static bary_status create(const bary_plugin* plugin, const bary_host* host, const bary_setting* settings,
                          bary_space** space, bary_error* error) {
  (void)plugin, (void)host, (void)error;
  *space = calloc(1, sizeof **space);
  if (*space == NULL) return BARY_FAILED;
  (*space)->sequences = strcmp(settings[0].text, "sequences") == 0;
  (*space)->bits = (size_t)settings[1].number;
  return BARY_OK;
}
static void destroy(bary_space* space) { free(space); }
static void traits(const bary_space* space, bary_traits* known) {
  known->declines_slack = 1;
  if (!space->sequences) return;
  known->form = BARY_SEQUENCES;
  known->ragged = 1;
  known->input_columns = "lemma";
  known->target_columns = space->bits == 1 ? "upos" : "upos,xpos";
  known->token_targets = space->bits;
}

static int are_bits(const bary_space* space, const bary_array* array) {
  for (size_t k = 0; k < size_of(array); ++k) {
    if (array->numbers[k] != 0 && array->numbers[k] != 1) return 0;
  }
  return array->shape.columns == space->bits && array->shape.rows <= kMostTokens;
}
static bary_status read_all(const bary_space* space, const bary_cells* inputs, const bary_cells* targets,
                            size_t count, const bary_array_sink* outputs, bary_error* error) {
  (void)inputs;
  for (error->item = 0; error->item < count; ++error->item) {
    const bary_array* target = &targets[error->item].array;
    if (!are_bits(space, target)) return refuse(error, "these are not its bits");
    if (outputs->put(outputs->context, error->item, target) != BARY_OK) return BARY_FAILED;
  }
  return BARY_OK;
}
static bary_status write_all(const bary_space* space, const bary_cells* inputs, const bary_array* outputs,
                             size_t count, const bary_cells_sink* targets, bary_error* error) {
  (void)space, (void)inputs, (void)error;
  for (size_t i = 0; i < count; ++i) {
    if (targets->put(targets->context, i, &(bary_cells){outputs[i], NULL, NULL}) != BARY_OK)
      return BARY_FAILED;
  }
  return BARY_OK;
}
static bary_status loss(const bary_space* space, const bary_array* predictions, const bary_array* truths,
                        size_t count, double* losses, bary_error* error) {
  (void)space, (void)error;
  for (size_t i = 0; i < count; ++i) {
    losses[i] = 0;
    for (size_t k = 0; k < size_of(&truths[i]); ++k)
      losses[i] += predictions[i].numbers[k] != truths[i].numbers[k];
  }
  return BARY_OK;
}

/* Fills a row of values for each token, and counts them. A row of a table is one token. */
static bary_status pull_tokens(const bary_space* space, const bary_query* query, double* values,
                               size_t* tokens) {
  size_t parts[kMostTokens];
  *tokens = space->sequences ? query->input.array.shape.rows : 1;
  if (*tokens > kMostTokens) return BARY_FAILED;
  for (size_t t = 0; t < *tokens; ++t) parts[t] = t;
  return query->pull(query->context, parts, *tokens, values);
}

/* ---- Embedding and objective: l(z, y) = sum_j z_j (1 - 2 y_j) + sum_j y_j ---- */

static void layout(const bary_space* space, bary_layout* shape) {
  shape->width = space->bits;
  shape->exact = 1;
  shape->group = 1;
}
static bary_status embed(const bary_space* space, const bary_array* outputs, size_t count, double* rows,
                         bary_error* error) {
  (void)error;
  for (size_t i = 0; i < count; ++i, rows += space->bits + 2) {
    rows[space->bits] = 1;
    for (size_t j = 0; j < space->bits; ++j) {
      rows[j] = outputs[i].numbers[j];
      rows[space->bits + 1] += rows[j];
    }
  }
  return BARY_OK;
}
static double objective_of(const bary_space* space, const double* folded, const double* z) {
  double sum = folded[space->bits + 1];
  for (size_t j = 0; j < space->bits; ++j) sum += z[j] * (folded[space->bits] - 2 * folded[j]);
  return sum;
}
static bary_status decode(const bary_space* space, const bary_query* queries, size_t count,
                          const bary_decoded_sink* results, bary_error* error) {
  (void)error;
  for (size_t i = 0; i < count; ++i) {
    double rows[kMostTokens * (kMostBits + 2)];
    double z[kMostTokens * kMostBits];
    bary_decoded best = {{{0, space->bits, 1}, z}, 0, BARY_EXACT};
    if (pull_tokens(space, &queries[i], rows, &best.output.shape.rows) != BARY_OK) return BARY_FAILED;
    for (size_t t = 0; t < best.output.shape.rows; ++t) {
      const double* folded = rows + t * (space->bits + 2);
      for (size_t j = 0; j < space->bits; ++j) z[t * space->bits + j] = 2 * folded[j] > folded[space->bits];
      best.objective += objective_of(space, folded, z + t * space->bits);
    }
    if (results->put(results->context, i, &best) != BARY_OK) return BARY_FAILED;
  }
  return BARY_OK;
}
static bary_status evaluate(const bary_space* space, const double* folded, const bary_array* outputs,
                            size_t count, double* objectives, bary_error* error) {
  (void)error;
  for (size_t k = 0; k < count; ++k) objectives[k] = objective_of(space, folded, outputs[k].numbers);
  return BARY_OK;
}

/* ---- Parts: a token's one feature is the first letter of its first input ---- */

static bary_status list_tokens(const bary_space* space, const bary_cells* input, const bary_array* output,
                               const bary_part_sink* parts, bary_error* error) {
  (void)space, (void)output, (void)error;
  for (size_t t = 0; t < input->array.shape.rows; ++t) {
    if (parts->put(parts->context, &t, NULL, 1) != BARY_OK) return BARY_FAILED;
  }
  return BARY_OK;
}
static bary_status features(const bary_space* space, const bary_cells* input, const size_t* parts,
                            size_t count, const bary_features_sink* rows, bary_error* error) {
  float ones[kMostTokens];
  uint32_t letters[kMostTokens];
  size_t starts[kMostTokens + 1] = {0};
  (void)space;
  if (count > kMostTokens || input->text == NULL) return refuse(error, "this is no short sentence");
  for (size_t k = 0; k < count; ++k) {
    ones[k] = 1;
    letters[k] = (unsigned char)input->text[input->starts[parts[k] * input->array.shape.columns]];
    starts[k + 1] = k + 1;
  }
  return rows->put(rows->context, &(bary_features){kLetters, ones, starts, letters});
}
static bary_status token_outputs(const bary_space* space, const bary_cells* input, const bary_array* output,
                                 const size_t* parts, size_t count, const bary_array_sink* outputs,
                                 bary_error* error) {
  (void)input, (void)error;
  for (size_t k = 0; k < count; ++k) {
    const bary_array row = {{1, space->bits, 1}, output->numbers + parts[k] * space->bits};
    if (outputs->put(outputs->context, k, &row) != BARY_OK) return BARY_FAILED;
  }
  return BARY_OK;
}

/* ---- Scores: each bit that is set adds its own ---- */

static void widths(const bary_space* space, size_t* block, size_t* shared) {
  *block = space->bits;
  *shared = 0;
}
static bary_status joint(const bary_space* space, const bary_cells* input, const bary_array* output,
                         const bary_term_sink* terms, bary_error* error) {
  (void)input, (void)error;
  for (size_t k = 0; k < size_of(output); ++k) {
    const bary_term term = {k / space->bits, k % space->bits, output->numbers[k]};
    if (terms->put(terms->context, &term, 1) != BARY_OK) return BARY_FAILED;
  }
  return BARY_OK;
}
static bary_status search(const bary_space* space, const bary_goal* goal, const bary_query* queries,
                          size_t count, const bary_decoded_sink* results, bary_error* error) {
  if (goal->mode == BARY_SLACK) return refuse(error, "the host asked for the slack that was declined");
  for (size_t i = 0; i < count; ++i) {
    double scores[kMostTokens * kMostBits];
    double z[kMostTokens * kMostBits];
    bary_decoded best = {{{0, space->bits, 1}, z}, 0, BARY_EXACT};
    if (pull_tokens(space, &queries[i], scores, &best.output.shape.rows) != BARY_OK) return BARY_FAILED;
    for (size_t k = 0; k < size_of(&best.output); ++k) {
      const int margin = goal->mode == BARY_MARGIN;
      const double clear = margin ? goal->truths[i].numbers[k] : 0;
      const double set = scores[k] + (margin ? 1 - clear : 0);
      z[k] = set > clear;
      best.objective += set > clear ? set : clear;
    }
    if (results->put(results->context, i, &best) != BARY_OK) return BARY_FAILED;
  }
  return BARY_OK;
}

/* ---- Labels and spans, of the first bit ---- */

static int yes(const bary_space* space) {
  (void)space;
  return 1;
}
static bary_status names(const bary_space* space, const bary_cells* targets, const bary_cells_sink* sink,
                         bary_error* error) {
  static const double labels[] = {0, 1};
  (void)space, (void)targets, (void)error;
  return sink->put(sink->context, 0, &(bary_cells){{{1, 2, 1}, labels}, NULL, NULL});
}
static bary_status list_labels(const bary_space* space, const bary_array* outputs, size_t count,
                               const bary_array_sink* positions, bary_error* error) {
  (void)error;
  for (size_t i = 0; i < count; ++i) {
    double first_bits[kMostTokens];
    const size_t tokens = outputs[i].shape.rows;
    for (size_t t = 0; t < tokens; ++t) first_bits[t] = outputs[i].numbers[t * space->bits];
    if (positions->put(positions->context, i, &(bary_array){{tokens, 1, 1}, first_bits}) != BARY_OK)
      return BARY_FAILED;
  }
  return BARY_OK;
}
static bary_status weigh(const bary_space* space, bary_source source, const double* shared,
                         const bary_query* queries, size_t count, const bary_array_sink* evidence,
                         bary_error* error) {
  (void)shared, (void)error;
  for (size_t i = 0; i < count; ++i) {
    double rows[kMostTokens * (kMostBits + 2)];
    double pairs[kMostTokens * 2];
    bary_array table = {{0, 2, 1}, pairs};
    if (pull_tokens(space, &queries[i], rows, &table.shape.rows) != BARY_OK) return BARY_FAILED;
    for (size_t t = 0; t < table.shape.rows; ++t) {
      const double* row = rows + t * queries[i].width;
      pairs[2 * t] = source == BARY_FROM_FOLD ? row[space->bits] - row[0] : 0;
      pairs[2 * t + 1] = row[0];
    }
    if (evidence->put(evidence->context, i, &table) != BARY_OK) return BARY_FAILED;
  }
  return BARY_OK;
}
/* A run is as probable as it is that all its bits are set. */
static bary_status list_spans(const bary_space* space, const bary_array* output,
                              const bary_array* probabilities, const bary_span_sink* spans,
                              bary_error* error) {
  const int is_weighed = size_of(probabilities) > 0;
  (void)error;
  for (size_t t = 0; t < output->shape.rows; ++t) {
    bary_span run = {t, t, "run", is_weighed ? 1 : NAN};
    for (; t < output->shape.rows && output->numbers[t * space->bits] == 1; ++t) {
      run.end = t + 1;
      if (is_weighed) run.probability *= probabilities->numbers[2 * t + 1];
    }
    if (run.end > run.first && spans->put(spans->context, &run, 1) != BARY_OK) return BARY_FAILED;
  }
  return BARY_OK;
}

/* The bits count up. */
static bary_status sample(const bary_space* space, uint64_t seed, size_t count, const bary_cells_sink* inputs,
                          const bary_cells_sink* targets, bary_error* error) {
  static const double no_numbers[] = {NAN, NAN, NAN};
  static const size_t starts[] = {0, 2, 4};
  const bary_cells words = {{{3, 1, 1}, no_numbers}, "a\0b\0c", starts};
  const bary_cells nothing = {.text = NULL};
  (void)error;
  for (size_t i = 0; i < count; ++i) {
    double bits[3 * kMostBits];
    const bary_cells target = {{{space->sequences ? 3 : 1, space->bits, 1}, bits}, NULL, NULL};
    for (size_t k = 0; k < size_of(&target.array); ++k) bits[k] = (double)(((seed + i) >> k) & 1);
    if (inputs->put(inputs->context, i, space->sequences ? &words : &nothing) != BARY_OK) return BARY_FAILED;
    if (targets->put(targets->context, i, &target) != BARY_OK) return BARY_FAILED;
  }
  return BARY_OK;
}

static const void* capability(const bary_plugin* plugin, const bary_space* space, const char* name) {
  static const bary_embedding embedding = {layout, embed, decode};
  static const bary_objective objective = {evaluate};
  static const bary_parts parts = {list_tokens, features, token_outputs};
  static const bary_scores scores = {widths, joint, search};
  static const bary_labels labels = {yes, names, list_labels, weigh};
  static const bary_spans spans = {yes, list_spans};
  static const bary_samples samples = {sample};
  static const struct {
    const char* name;
    const void* table;
    int in_form[2]; /* a table, sequences */
  } tables[] = {{BARY_EMBEDDING, &embedding, {1, 1}}, {BARY_OBJECTIVE, &objective, {1, 0}},
                {BARY_PARTS, &parts, {0, 1}},         {BARY_SCORES, &scores, {1, 1}},
                {BARY_LABELS, &labels, {0, 1}},       {BARY_SPANS, &spans, {0, 1}},
                {BARY_SAMPLES, &samples, {1, 1}}};
  (void)plugin;
  for (size_t k = 0; k < sizeof tables / sizeof tables[0]; ++k) {
    if (strcmp(name, tables[k].name) == 0 && (space == NULL || tables[k].in_form[space->sequences]))
      return tables[k].table;
  }
  return NULL;
}

const bary_plugin* bary_plugin_entry(void) {
  static const bary_option options[] = {
      {"form", BARY_OPTION_CHOICE, "table", "table|sequences", "of the examples", ""},
      {"bits", BARY_OPTION_CHOICE, "2", "1|2", "in a row", ""}};
  static const bary_plugin plugin = {.major = BARY_INTERFACE_MAJOR,
                                     .minor = BARY_INTERFACE_MINOR,
                                     .size = sizeof(bary_plugin),
                                     .name = "bits",
                                     .version = "1.0",
                                     .summary = "rows of bits",
                                     .options = options,
                                     .option_count = 2,
                                     .state_version = 1,
                                     .create = create,
                                     .destroy = destroy,
                                     .read = read_all,
                                     .write = write_all,
                                     .loss = loss,
                                     .traits = traits,
                                     .capability = capability};
  return &plugin;
}

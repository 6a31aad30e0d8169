/* An encoder in plain C: a sparse block with the count of each vowel in a cell, or in each word. */
#include <stdlib.h>

#include <bary/encoder.h>

enum { kVowels = 5 };
static const char kLetters[] = "aeiou";
static const bary_block kBlock = {"", kVowels, 1};

static bary_status create(const bary_encoder_plugin* plugin, const bary_encoder_setup* setup,
                          bary_encoder** encoder, bary_error* error) {
  (void)plugin, (void)setup, (void)error;
  *encoder = NULL;
  return BARY_OK;
}

static void destroy(bary_encoder* encoder) { (void)encoder; }

static size_t blocks(const bary_encoder* encoder, const bary_block** listed) {
  (void)encoder;
  *listed = &kBlock;
  return 1;
}

static bary_status encode_item(const bary_cells* item, size_t position, const bary_block_sink* sink) {
  const size_t rows = item->array.shape.rows;
  size_t* const starts = calloc(rows + 1, sizeof *starts);
  uint32_t* const indices = calloc(rows * kVowels, sizeof *indices);
  float* const values = calloc(rows * kVowels, sizeof *values);
  const bary_features features = {kVowels, values, starts, indices};
  bary_status status = BARY_FAILED;
  if (starts != NULL && indices != NULL && values != NULL) {
    size_t count = 0;
    for (size_t row = 0; row < rows; ++row) {
      for (uint32_t vowel = 0; vowel < kVowels; ++vowel) {
        for (const char* c = item->text + item->starts[row]; *c != '\0'; ++c)
          values[count] += *c == kLetters[vowel];
        if (values[count] > 0) indices[count++] = vowel;
      }
      starts[row + 1] = count;
    }
    status = sink->put(sink->context, position, &features);
  }
  free(starts);
  free(indices);
  free(values);
  return status;
}

static bary_status encode(const bary_encoder* encoder, const bary_cells* items, size_t count,
                          const bary_block_sink* sink, bary_error* error) {
  bary_status status = BARY_OK;
  (void)encoder, (void)error;
  for (size_t i = 0; i < count && status == BARY_OK; ++i) status = encode_item(&items[i], i, sink);
  return status;
}

static const bary_encoder_plugin kPlugin = {.major = BARY_ENCODER_MAJOR,
                                            .minor = BARY_ENCODER_MINOR,
                                            .size = sizeof kPlugin,
                                            .name = "vowels",
                                            .version = "1.0",
                                            .summary = "counts of vowels",
                                            .contents = BARY_CELL | BARY_SENTENCE,
                                            .create = create,
                                            .destroy = destroy,
                                            .blocks = blocks,
                                            .encode = encode};

const bary_encoder_plugin* bary_encoder_entry(void) { return &kPlugin; }

/* Strings under edit distance, in plain C. An output has a number for each letter: its bytes in UTF-8, in
 * base 256. The host searches the training strings for the best one. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include <bary/plugin.h>

enum { kMostLetters = 255 };

static bary_status refuse(bary_error* error, size_t item, const char* message) {
  error->item = item;
  snprintf(error->message, sizeof error->message, "%s", message);
  return BARY_BAD_INPUT;
}

/* This space has no options and no state, so it needs no object. */
static bary_status create(const bary_plugin* plugin, const bary_host* host, const bary_setting* settings,
                          bary_space** space, bary_error* error) {
  (void)plugin, (void)host, (void)settings, (void)error;
  *space = NULL;
  return BARY_OK;
}

static void destroy(bary_space* space) { (void)space; }

static bary_status read_words(const bary_space* space, const bary_cells* inputs, const bary_cells* targets,
                              size_t count, const bary_array_sink* outputs, bary_error* error) {
  (void)space, (void)inputs;
  bary_status status = BARY_OK;
  for (size_t i = 0; i < count && status == BARY_OK; ++i) {
    const bary_shape shape = targets[i].array.shape;
    if (targets[i].text == NULL || shape.rows * shape.columns * shape.channels != 1)
      return refuse(error, i, "the target must be one column of text");
    double letters[kMostLetters];
    size_t length = 0;
    for (const unsigned char* byte = (const unsigned char*)targets[i].text + targets[i].starts[0]; *byte != 0;
         ++byte) {
      const int continues = (*byte & 0xc0) == 0x80 && length > 0 && letters[length - 1] < 0x1000000;
      if (!continues && length == kMostLetters)
        return refuse(error, i, "a string may have 255 letters at most");
      if (!continues) letters[length++] = 0;
      letters[length - 1] = 256 * letters[length - 1] + *byte;
    }
    const bary_array output = {{1, length, 1}, letters};
    status = outputs->put(outputs->context, i, &output);
  }
  return status;
}

static bary_status put_text(const bary_cells_sink* sink, size_t item, const char* text) {
  const double no_number = NAN;
  const size_t start = 0;
  const bary_cells cell = {{{1, 1, 1}, &no_number}, text, &start};
  return sink->put(sink->context, item, &cell);
}

static size_t length_of(const bary_array* output) {
  return output->shape.columns < kMostLetters ? output->shape.columns : kMostLetters;
}

static bary_status write_words(const bary_space* space, const bary_cells* inputs, const bary_array* outputs,
                               size_t count, const bary_cells_sink* targets, bary_error* error) {
  (void)space, (void)inputs, (void)error;
  bary_status status = BARY_OK;
  for (size_t i = 0; i < count && status == BARY_OK; ++i) {
    char text[4 * kMostLetters + 1] = "";
    char* end = text;
    for (size_t k = 0; k < length_of(&outputs[i]) && k < kMostLetters; ++k) {
      const uint32_t bytes = (uint32_t)outputs[i].numbers[k];
      for (int shift = 24; shift >= 0; shift -= 8) {
        if (bytes >> shift != 0) *end++ = (char)(bytes >> shift & 0xff);
      }
    }
    status = put_text(targets, i, text);
  }
  return status;
}

/* Wagner and Fischer's table, one row at a time. */
static double edit_distance(const bary_array* a, const bary_array* b) {
  double row[kMostLetters + 1];
  for (size_t j = 0; j <= length_of(b); ++j) row[j] = (double)j;
  for (size_t i = 0; i < length_of(a); ++i) {
    double diagonal = row[0]++;
    for (size_t j = 1; j <= length_of(b); ++j) {
      const double replaced = diagonal + (a->numbers[i] != b->numbers[j - 1]);
      diagonal = row[j];
      row[j] = 1 + (row[j] < row[j - 1] ? row[j] : row[j - 1]);
      if (replaced < row[j]) row[j] = replaced;
    }
  }
  return row[length_of(b)];
}

static bary_status loss(const bary_space* space, const bary_array* predictions, const bary_array* truths,
                        size_t count, double* losses, bary_error* error) {
  (void)space, (void)error;
  for (size_t i = 0; i < count; ++i) losses[i] = edit_distance(&predictions[i], &truths[i]);
  return BARY_OK;
}

static bary_status sample(const bary_space* space, uint64_t seed, size_t count, const bary_cells_sink* inputs,
                          const bary_cells_sink* targets, bary_error* error) {
  static const char* const kSyllables[] = {"", "ba", "ry", "n\xc3\xa9"};
  const bary_cells nothing = {{{0, 0, 0}, NULL}, NULL, NULL};
  (void)space, (void)error;
  bary_status status = BARY_OK;
  for (size_t i = 0; i < count && status == BARY_OK; ++i) {
    char word[16];
    seed = seed * 6364136223846793005U + 1;
    snprintf(word, sizeof word, "%s%s%s", kSyllables[seed >> 62], kSyllables[seed >> 60 & 3],
             kSyllables[seed >> 58 & 3]);
    status = inputs->put(inputs->context, i, &nothing);
    if (status == BARY_OK) status = put_text(targets, i, word);
  }
  return status;
}

static const void* capability(const bary_plugin* plugin, const bary_space* space, const char* name) {
  static const bary_samples samples = {sample};
  (void)plugin, (void)space;
  return strcmp(name, BARY_SAMPLES) == 0 ? &samples : NULL;
}

static void traits(const bary_space* space, bary_traits* traits) {
  (void)space;
  traits->ragged = 1;
}

const bary_plugin* bary_plugin_entry(void) {
  static const bary_plugin plugin = {.major = BARY_INTERFACE_MAJOR,
                                     .minor = BARY_INTERFACE_MINOR,
                                     .size = sizeof(bary_plugin),
                                     .name = "words",
                                     .version = "1.0",
                                     .summary = "strings under edit distance",
                                     .create = create,
                                     .destroy = destroy,
                                     .read = read_words,
                                     .write = write_words,
                                     .loss = loss,
                                     .traits = traits,
                                     .capability = capability};
  return &plugin;
}

/* The interface between bary and an encoder, in C99.
 *
 * An encoder turns one kind of input, such as a text, a date or a picture, into blocks of features. The host
 * puts the blocks of all columns side by side, scales each as a whole, and tunes its weight. So an encoder
 * decides which inputs are alike, and need not care how large its numbers are, or what is learned from them.
 *
 * A plugin exports one function, bary_encoder_entry, and is the file NAME.encoder.so.
 *
 * Life.     create -> (observe | merge)* -> freeze -> blocks, encode -> destroy. A model file holds the bytes
 *           of `save`, and is opened by create -> merge -> freeze. An encoder never sees a target.
 * Laws.     An item's features do not depend on the other items of the call, nor on the threads. Nor do they
 *           depend on the order in which items were observed, or on how they were shared among encoders that
 *           were then merged. `bary plugin check` tests these.
 * Gaps.     A missing cell is not shown to the encoder. Its features are zeros, so let those mean "nothing
 *           special".
 * Threads, memory, errors and versions are as in plugin.h, whose types are used here.
 */
#ifndef BARY_ENCODER_H
#define BARY_ENCODER_H

#include <bary/plugin.h>

#ifdef __cplusplus
extern "C" {
#endif

#define BARY_ENCODER_MAJOR 1
#define BARY_ENCODER_MINOR 0

/* What an item is. Each is a bit, so that a plugin can name several. */
typedef enum bary_content {
  BARY_CELL = 1,    /* one cell of a table, with its text. It gets one row of features */
  BARY_PICTURE = 2, /* rows x columns x channels, with 255 for white and NaN for clear. It gets one row */
  BARY_SENTENCE = 4 /* a column of words. Each of them gets a row */
} bary_content;

typedef struct bary_block {
  const char* name; /* such as "weekday"; it may be "" if there is one block */
  size_t width;
  int sparse;
} bary_block;

typedef struct bary_block_sink {
  void* context;
  /* The rows of one item, with an entry for each block. Called from any thread. */
  bary_status (*put)(void* context, size_t item, const bary_features* blocks);
} bary_block_sink;

typedef struct bary_encoder_setup {
  const bary_host* host;        /* without `open` and `option_version` */
  const bary_setting* settings; /* settings[i] belongs to options[i] */
  bary_content content;
  /* Of files that are too large for a model, such as a network; "" unless the plugin `needs_folder`. A model
   * keeps the folder's name alone. So save what identifies the files, and refuse other files in `merge`. */
  const char* folder;
} bary_encoder_setup;

typedef struct bary_encoder bary_encoder;
typedef struct bary_encoder_plugin bary_encoder_plugin;

struct bary_encoder_plugin {
  uint32_t major, minor; /* these three never move */
  size_t size;           /* sizeof(bary_encoder_plugin) */

  const char* name;
  const char* version;
  const char* summary;
  const bary_option* options; /* their candidates are not tried */
  size_t option_count;
  uint32_t state_version; /* of the bytes that `save` writes */
  uint32_t contents;      /* the bits of those that it takes */
  int needs_folder;
  int costly;    /* the host keeps the features, on disk if it must, rather than ask twice */
  void* context; /* the plugin's own */

  bary_status (*create)(const bary_encoder_plugin* plugin, const bary_encoder_setup* setup,
                        bary_encoder** encoder, bary_error* error);
  void (*destroy)(bary_encoder* encoder);

  /* Any of these four may be NULL, but `observe` needs `save`, and `save` needs `merge`. */
  bary_status (*observe)(bary_encoder* encoder, const bary_cells* items, size_t count, bary_error* error);
  bary_status (*save)(const bary_encoder* encoder, const bary_bytes_sink* state, bary_error* error);
  /* Adds what another encoder with the same settings observed. The bytes come from a file: check them. */
  bary_status (*merge)(bary_encoder* encoder, const char* state, size_t size, uint32_t state_version,
                       bary_error* error);
  bary_status (*freeze)(bary_encoder* encoder, bary_error* error);

  /* Returns their number, which is 0 if the items tell nothing apart. They last as long as the encoder. */
  size_t (*blocks)(const bary_encoder* encoder, const bary_block** blocks);
  bary_status (*encode)(const bary_encoder* encoder, const bary_cells* items, size_t count,
                        const bary_block_sink* rows, bary_error* error);

  /* Random items, on which the laws are checked. Needs no `freeze`, and may be NULL. */
  bary_status (*sample)(const bary_encoder* encoder, uint64_t seed, size_t count,
                        const bary_cells_sink* items, bary_error* error);
};

#define BARY_ENCODER_ENTRY_NAME "bary_encoder_entry"
__attribute__((visibility("default"))) const bary_encoder_plugin* bary_encoder_entry(void);

/* ---- A capability of spaces ---- */

/* Lets encoders serve a space that has parts. An input has a row for each token or document, and the host
 * encodes those rows. To the features of a part it adds those of the rows that the part is about. A part has
 * `slots` places for them, such as the head and the dependent of an arc, and each slot has columns of its
 * own.
 */
#define BARY_PART_ROWS "part-rows/1"
typedef struct bary_part_rows {
  size_t (*slots)(const bary_space* space);
  /* Fills rows[count][slots], which start as BARY_NO_ITEM, for none. */
  bary_status (*rows)(const bary_space* space, const bary_cells* input, const size_t* parts, size_t count,
                      size_t* rows, bary_error* error);
} bary_part_rows;

#ifdef __cplusplus
}
#endif

#endif /* BARY_ENCODER_H */

/* bary for any language that can call C: open a model, and have it answer JSON. Link with -lbary.
 *
 *     bary_model* model = bary_open("wind.bary", NULL);
 *     char* reply = bary_answer(model, "{\"instances\": [{\"east\": -1, \"north\": 1}]}");
 *     puts(reply ? reply : bary_last_error());
 *     bary_free(reply);
 *     bary_close(model);
 *
 * docs/records.md has the requests and the replies. All text is UTF-8 and ends in a zero byte. A function
 * that fails returns NULL, and none prints or exits. A model may answer on many threads at once. These
 * functions keep their meaning for as long as the library is libbary.so.1. */
#ifndef BARY_BARY_H
#define BARY_BARY_H

#ifdef __cplusplus
extern "C" {
#endif

typedef struct bary_model bary_model;

/* `options` is NULL, or a JSON object with any of:
 *   "threads"      for each call, 1 by default
 *   "plugin_path"  a list of folders in which to look first for spaces and encoders
 *   "encoders"     a list of the folders of the model's networks */
bary_model* bary_open(const char* path, const char* options);
/* Once no call is using it. NULL is ignored. */
void bary_close(bary_model* model);

/* The reply to {"instances": [...]}. A bad record is no failure: it gets {"error": "..."} in its place. */
char* bary_answer(const bary_model* model, const char* request);
/* What the model takes and gives, as JSON. */
char* bary_describe(const bary_model* model);
/* For what those two return. NULL is ignored. */
void bary_free(char* text);

/* Why this thread's last failed call failed. The text lasts until its next failure. */
const char* bary_last_error(void);

#ifdef __cplusplus
}
#endif

#endif

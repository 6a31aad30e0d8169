/* A host in C: `answer MODEL REQUEST` prints the model's reply, and `answer MODEL` what the model takes. */
#include <stdio.h>

#include <bary/bary.h>

int main(int count, char** words) {
  if (count < 2) {
    fputs("usage: answer MODEL ['{\"instances\": [...]}']\n", stderr);
    return 2;
  }
  bary_model* model = bary_open(words[1], NULL);
  char* reply = NULL;
  if (model != NULL) reply = count > 2 ? bary_answer(model, words[2]) : bary_describe(model);

  const int status = reply != NULL ? 0 : 1;
  if (reply != NULL) {
    puts(reply);
  } else {
    fprintf(stderr, "%s\n", bary_last_error());
  }
  bary_free(reply);
  bary_close(model);
  return status;
}

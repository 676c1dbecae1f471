/* The input is a GPU's file, and then the text of one --set. */
#include "config/load.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  struct simt_error error;
  struct config config;
  config_load(&config, input_file("gpu.yaml", data, size), NULL, 0, &error);
  char *override = strndup((const char *)data, size);
  if (size < 80) config_load(&config, "teaching", &(const char *){override}, 1, &error);
  free(override);
  return 0;
}

/* A client of libgeoferry: client convert|run|info|read|peek|cancel|interrupt|twice|write|break ARGUMENTS... */
#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "geoferry.h"

/* Prints the schema, then the rows of the first column, which must be text. */
static int print_stream(struct ArrowArrayStream *stream, int only_schema) {
  struct ArrowSchema schema;
  if (stream->get_schema(stream, &schema) != 0) return GEOFERRY_FAILED;
  for (int64_t column = 0; column < schema.n_children; column++) {
    printf("%s:%s ", schema.children[column]->name, schema.children[column]->format);
  }
  printf("\n");
  schema.release(&schema);

  while (!only_schema) {
    struct ArrowArray batch;
    if (stream->get_next(stream, &batch) != 0) {
      fprintf(stderr, "stream: %s\n", stream->get_last_error(stream));
      return GEOFERRY_FAILED;
    }
    if (batch.release == NULL) break;
    const struct ArrowArray *texts = batch.children[0];
    const int32_t *offsets = (const int32_t *)texts->buffers[1] + texts->offset;
    for (int64_t row = 0; row < batch.length; row++) {
      printf("%.*s\n", (int)(offsets[row + 1] - offsets[row]), (const char *)texts->buffers[2] + offsets[row]);
    }
    batch.release(&batch);
  }
  return GEOFERRY_DONE;
}

/* A stream of two batches that each hold Bern and Zug. One that breaks off fails in place of the second. */
static int batches_given, breaks_off, is_interrupted, unreleased;

static void release_schema(struct ArrowSchema *schema) { schema->release = NULL; }

static void release_column(struct ArrowArray *column) { column->release = NULL; }

static void release_stream(struct ArrowArrayStream *stream) {
  stream->release = NULL;
  unreleased--;
}

static int towns_schema(struct ArrowArrayStream *stream, struct ArrowSchema *out) {
  static struct ArrowSchema name = {.format = "u", .name = "name", .release = release_schema};
  static struct ArrowSchema place = {.format = "z", .name = "place", .release = release_schema};
  static struct ArrowSchema *columns[] = {&name, &place};
  (void)stream;
  *out = (struct ArrowSchema){.format = "+s", .name = "", .n_children = 2, .children = columns, .release = release_schema};
  return 0;
}

static int next_towns(struct ArrowArrayStream *stream, struct ArrowArray *out) {
  static const int32_t name_offsets[] = {0, 4, 7}, place_offsets[] = {0, 21, 42};
  static const char points[] = "\1\1\0\0\0" "\0\0\0\0\0\0\x1c\x40" "\0\0\0\0\0\0\x47\x40"  /* 7 46 */
                               "\1\1\0\0\0" "\0\0\0\0\0\0\x20\x40" "\0\0\0\0\0\x80\x47\x40"; /* 8 47 */
  static const void *names[] = {NULL, name_offsets, "BernZug"}, *places[] = {NULL, place_offsets, points}, *rows[1];
  static struct ArrowArray name = {.length = 2, .n_buffers = 3, .buffers = names, .release = release_column};
  static struct ArrowArray place = {.length = 2, .n_buffers = 3, .buffers = places, .release = release_column};
  static struct ArrowArray *columns[] = {&name, &place};
  (void)stream;
  if (breaks_off && batches_given == 1) return EIO;
  *out = (struct ArrowArray){.length = 2, .n_buffers = 1, .buffers = rows, .n_children = 2, .children = columns};
  /* Only the interrupt ends this stream. */
  if (is_interrupted && batches_given == 1) raise(SIGINT);
  if (batches_given++ < 2 || is_interrupted) out->release = release_column;
  return 0;
}

static const char *towns_error(struct ArrowArrayStream *stream) {
  (void)stream;
  return "the line went dead";
}

static volatile sig_atomic_t has_handled;

static void handle(int number) { has_handled = number; }

int main(int argc, char **argv) {
  if (argc < 2) return puts(geoferry_version()) < 0;
  const char *action = argv[1];
  const char *const *arguments = (const char *const *)argv + 2;
  GeoferryJob *job = geoferry_job_new();
  int status;

  if (strcmp(action, "read") == 0 || strcmp(action, "peek") == 0) {
    struct ArrowArrayStream stream;
    status = geoferry_read(job, arguments, &stream);
    if (status == GEOFERRY_DONE) {
      geoferry_job_free(job);
      status = print_stream(&stream, strcmp(action, "peek") == 0);
      stream.release(&stream);
      return status;
    }
  } else if (strcmp(action, "write") == 0 || strcmp(action, "break") == 0 || strcmp(action, "interrupt") == 0) {
    struct ArrowArrayStream stream = {towns_schema, next_towns, towns_error, release_stream, NULL};
    unreleased = 1;
    breaks_off = strcmp(action, "break") == 0;
    is_interrupted = strcmp(action, "interrupt") == 0;
    signal(SIGINT, handle);
    geoferry_job_cancel_on_interrupt(job);
    status = geoferry_write(job, arguments, &stream);
    if (unreleased != 0 || stream.release != NULL || is_interrupted != (has_handled == SIGINT)) return 99;
  } else if (strcmp(action, "run") == 0) {
    status = geoferry_run(job, arguments);
  } else if (strcmp(action, "info") == 0) {
    status = geoferry_info(job, arguments);
  } else {
    if (strcmp(action, "cancel") == 0) geoferry_job_cancel(job);
    if (strcmp(action, "twice") == 0) geoferry_convert(job, arguments);
    status = geoferry_convert(job, arguments);
  }

  if (geoferry_job_error(job) != NULL) fprintf(stderr, "%s\n", geoferry_job_error(job));
  puts(geoferry_job_report(job));
  geoferry_job_free(job);
  return status;
}

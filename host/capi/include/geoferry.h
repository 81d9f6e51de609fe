/* libgeoferry: run conversions, and read and write datasets as Arrow streams, from C.
 *
 * Arguments  A job takes the arguments of the `geoferry` command, as an array of UTF-8 strings that ends in NULL.
 * Formats    They are looked for as the command does, with the `formats` folder beside this library in last place.
 * Threads    A job is used by one thread at a time, except for geoferry_job_cancel. Different jobs may run at once.
 * Ownership  Arguments are borrowed for the call. A string that a job returns is valid until the next call of the same
 *            function on that job, or until the job is freed.
 * Output     The library prints nothing unless the target is "-", and installs no signal handler unless it is asked to.
 */
#ifndef GEOFERRY_H
#define GEOFERRY_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The Arrow C Data Interface, under the guard that its specification prescribes. */
#ifndef ARROW_C_DATA_INTERFACE
#define ARROW_C_DATA_INTERFACE

#define ARROW_FLAG_DICTIONARY_ORDERED 1
#define ARROW_FLAG_NULLABLE 2
#define ARROW_FLAG_MAP_KEYS_SORTED 4

struct ArrowSchema {
  const char *format;
  const char *name;
  const char *metadata;
  int64_t flags;
  int64_t n_children;
  struct ArrowSchema **children;
  struct ArrowSchema *dictionary;
  void (*release)(struct ArrowSchema *);
  void *private_data;
};

struct ArrowArray {
  int64_t length;
  int64_t null_count;
  int64_t offset;
  int64_t n_buffers;
  int64_t n_children;
  const void **buffers;
  struct ArrowArray **children;
  struct ArrowArray *dictionary;
  void (*release)(struct ArrowArray *);
  void *private_data;
};

#endif /* ARROW_C_DATA_INTERFACE */

#ifndef ARROW_C_STREAM_INTERFACE
#define ARROW_C_STREAM_INTERFACE

struct ArrowArrayStream {
  int (*get_schema)(struct ArrowArrayStream *, struct ArrowSchema *out);
  int (*get_next)(struct ArrowArrayStream *, struct ArrowArray *out);
  const char *(*get_last_error)(struct ArrowArrayStream *);
  void (*release)(struct ArrowArrayStream *);
  void *private_data;
};

#endif /* ARROW_C_STREAM_INTERFACE */

/* What running a job returns. These are the command's exit statuses. */
#define GEOFERRY_DONE 0
#define GEOFERRY_FAILED 1
#define GEOFERRY_WRONG_USAGE 2

/* Runs once, and then holds the error and the report. */
typedef struct GeoferryJob GeoferryJob;

/* Such as "0.1.0". The string is static. */
const char *geoferry_version(void);

/* Never NULL. Free it with geoferry_job_free. */
GeoferryJob *geoferry_job_new(void);

/* As `geoferry convert`: {"in.shp", "out.gpkg", "--to-crs", "EPSG:4326", NULL}. */
int geoferry_convert(GeoferryJob *job, const char *const *arguments);

/* As `geoferry run`, with each macro as an option: {"job.fme", "--macro", "NAME=value", NULL}. */
int geoferry_run(GeoferryJob *job, const char *const *arguments);

/* As `geoferry info --json`. The layers are in the report. */
int geoferry_info(GeoferryJob *job, const char *const *arguments);

/* Reads one layer: {"in.gpkg", "--layer", "roads", "--where", "lanes > 2", NULL}. It takes the options of `info`.
 *
 * The geometry is a geoarrow.wkb column, whose CRS is PROJJSON if it is understood. Missing attributes are null, and times
 * that have UTC offsets are ISO 8601 text. On GEOFERRY_DONE the caller releases the stream, which may outlive the job;
 * otherwise it is untouched. A fault further on in the data is an error of the stream's get_next. */
int geoferry_read(GeoferryJob *job, const char *const *arguments, struct ArrowArrayStream *stream);

/* Divides one layer for other threads, processes or machines to read: {"in.gpkg", "--parts", "8", NULL}.
 *
 * It takes the options of geoferry_read, and --parts for about how many to make; without that each is some 128 MiB of the
 * sources. The report's "parts" is a list of at least one string. Give each to geoferry_read of the same version, as
 * --part, with the same sources and options. All those streams have one schema, and one after another they have the
 * layer's rows. The files of a folder are merged. A part fails if one of its files has changed since. */
int geoferry_divide(GeoferryJob *job, const char *const *arguments);

/* Writes a stream of record batches as one layer, by the rules of `convert`: {"out.gpkg", "--layer", "roads", NULL}.
 *
 * It takes the options of `convert` that concern the target, --from-crs, --to-crs and --allow-loss. --layer names the
 * layer, which otherwise has the name of the target's file. --geometry names a column of WKB, WKT or GeoArrow, or is
 * "none". Without it, that is the column which is marked as GeoArrow, or else a binary one with a name such as "geometry".
 *
 * The stream must be valid Arrow. It is read on the calling thread, and is released whatever the outcome. Its arrays may
 * be released on any thread and, after a failure, shortly after the call has returned. */
int geoferry_write(GeoferryJob *job, const char *const *arguments, struct ArrowArrayStream *stream);

/* Makes the job, or its stream, fail soon; a target stays as it was. Any thread may call it, before or during the run. */
void geoferry_job_cancel(const GeoferryJob *job);

/* From now on SIGINT cancels the job, or its stream. This is for a program whose own handler only sets a flag, as an
 * interpreter's does. That handler is still called, and if there is none this does nothing. */
void geoferry_job_cancel_on_interrupt(GeoferryJob *job);

/* Why the job failed, with the position, or NULL if it has not. */
const char *geoferry_job_error(GeoferryJob *job);

/* A JSON object. "notices" has the warnings and notes so far, each with "level", "text" and "count". A conversion adds
 * "read", "written", "filtered", "rejected" and "outputs"; geoferry_info adds "layers". A failure adds "error", with a
 * "kind" (usage, data, loss, unsupported, io, cancelled or bug), the bare "message", and "file", "layer", "line",
 * "character", "row", "byte" and "column", which are null where they are not known. */
const char *geoferry_job_report(GeoferryJob *job);

/* The job must not be running. NULL is allowed. */
void geoferry_job_free(GeoferryJob *job);

#ifdef __cplusplus
}
#endif

#endif /* GEOFERRY_H */

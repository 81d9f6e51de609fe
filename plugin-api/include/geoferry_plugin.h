/* The contract between geoferry and a format plugin. Generated from the crate geoferry-abi by `make header`.
 *
 * A plugin is a shared library that exports geoferry_abi_version, and FME_createReader or FME_createWriter or both.
 * It links against nothing of geoferry's: whatever it needs arrives as function pointers. These rules hold throughout.
 *
 * Text       Strings are UTF-8 and end in NUL, unless a length is given with them.
 * Ownership  Arguments are borrowed for the length of the call; copy what you keep. Whoever allocates something frees it.
 * Threads    The methods of one reader or writer are called one at a time, though not always on the same thread.
 *            Different readers and writers may run at the same time, so keep state in the object, not in globals.
 * Failure    `return host->fail(host, code, message, position);`. No exception, panic or longjmp may leave a method.
 * Lifetime   A library is never unloaded.
 * Versions   The structs of version 1 never change. New abilities are fetched with get_extension, by name and revision.
 */
#ifndef GEOFERRY_PLUGIN_H
#define GEOFERRY_PLUGIN_H

#include <stdbool.h>
#include <stddef.h>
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

// What `geoferry_abi_version` returns.
#define GF_ABI_VERSION 1

// The revision of the reader's extension `geoferry.partitions` that is a `GfPartitionMethods`.
#define GF_PARTITIONS_REVISION 1

// The outcome of a call.
typedef int32_t GfStatus;

// The kind of a failure.
typedef int32_t GfErrorCode;

// One of the six simple geometry types, by its WKB code.
typedef int32_t GfShapeType;

// How much a log message matters.
typedef int32_t GfLogLevel;

// A way to write a CRS down.
typedef int32_t GfCrsForm;

// What to do about a value that cannot be written as it is. `GF_FAILED` means: return that.
typedef int32_t GfVerdict;

// What a writer does about data that is there already.
typedef int32_t GfWriteMode;

// Which lines `fetch_feature_types` looks at.
typedef int32_t GfFetchMode;

// Something that `has_support_for` is asked about. Answer false to numbers that you do not know.
typedef int32_t GfSupport;

// What a `GfValue` holds.
typedef int32_t GfKind;

// Where a failure lies. Zero or NULL leaves a part out.
typedef struct GfPosition {
  // NULL stands for the dataset that was opened.
  const char *file;
  // The feature type.
  const char *layer;
  // The attribute's name.
  const char *column;
  // The feature within its layer, from 1.
  uint64_t row;
  // The line of a text file, from 1.
  uint64_t line;
  // The character within `line`, from 1.
  uint64_t character;
  // The number of bytes that precede the fault.
  uint64_t byte_offset;
} GfPosition;

// A failure, as the host has recorded it.
typedef struct GfError {
  GfErrorCode code;
  const char *message;
  struct GfPosition position;
} GfError;

// Work for the host's thread pool.
typedef struct GfTask {
  void *data;
  // Called once, on some thread. It must not wait for another task.
  void (*run)(void *data);
} GfTask;

// A value that the target cannot hold.
typedef struct GfLoss {
  // The table's `origin`, or NULL for the feature that is being written.
  const void *origin;
  // The row's index in that table, from 0.
  size_t row;
  // The attribute, or NULL for the geometry or the row as a whole.
  const char *column;
  // What would be lost, in the same words for every row, such as "text longer than 254 bytes would be cut".
  const char *what;
  // What else the user can do, or NULL. The host adds its own ways out.
  const char *remedy;
  // True if no changed value would do, so that the row can only be left out.
  bool whole_row;
} GfLoss;

// A list of strings. NULL `items` is "none", which some calls tell from an empty list.
typedef struct GfStrings {
  const char *const *items;
  size_t count;
} GfStrings;

// Where a writer's output will be once it is published.
typedef struct GfTarget {
  GfWriteMode mode;
  // True if `open` is given the dataset itself, false if a staging path that stands in for `path`.
  bool in_place;
  // The dataset, or a multi-file writer's folder. When staging, read what is there and never change it.
  const char *path;
  // The file extension as the user spelled it, or else the format's first; without the dot.
  const char *extension;
  // The attributes by which rows are matched, in upsert mode or with `fme_db_operation`. Otherwise it is empty.
  //
  // Only a writer with `GF_SUPPORT_UPSERT` is given any. A row's `fme_db_operation` (INSERT, UPDATE, UPSERT or DELETE,
  // in any letter case) then says what to do and is not stored; where it has no value, the mode decides.
  struct GfStrings keys;
} GfTarget;

// The host, as one reader or writer sees it.
//
// It lasts from the create function until `destroy` returns, or until the last `release`. Any thread may call any
// function at any time. Arguments are borrowed for the call; strings that are returned last as long as the object.
typedef struct GfHost {
  // The host's own.
  void *host_data;
  // Keeps the object, and the mapping file that came with it, until a matching `release`.
  void (*retain)(const struct GfHost *host);
  void (*release)(const struct GfHost *host);
  // Makes the current call fail, whatever it returns, and returns `GF_FAILED`. The record belongs to the calling thread, so call it on
  // the thread that the host called. `position` may be NULL.
  GfStatus (*fail)(const struct GfHost *host, GfErrorCode code, const char *message, const struct GfPosition *position);
  // The failure that this thread recorded last, or NULL. It lasts until the thread next calls the host.
  const struct GfError *(*last_error)(const struct GfHost *host);
  // `host` may be NULL, for code that belongs to no one reader or writer.
  void (*log)(const struct GfHost *host, GfLogLevel level, const char *message);
  // The value of a setting, or else its default in the metafile, or else NULL. It works in schema and data mode alike.
  const char *(*setting)(const struct GfHost *host, const char *name);
  // How many tasks run at once.
  size_t (*thread_count)(const struct GfHost *host);
  // Queues a task. Plugins start no threads of their own.
  void (*spawn)(const struct GfHost *host, struct GfTask task);
  // A reader says how far it is through its dataset, in any unit.
  void (*progress)(const struct GfHost *host, uint64_t done, uint64_t total);
  // The host checks between calls; a plugin checks within a long one, and fails with `GF_ERROR_CANCELLED`.
  bool (*is_cancelled)(const struct GfHost *host);
  // A folder for this object's temporary files, which the host removes. NULL, with the failure recorded, if none.
  const char *(*scratch_folder)(const struct GfHost *host);
  // Writes `crs`, which may be in any form, in the given one. Sets `text` to NULL on failure.
  GfStatus (*crs_text)(const struct GfHost *host, const char *crs, GfCrsForm form, const char **text);
  // Whether both are the same CRS, axis order aside.
  bool (*crs_equal)(const struct GfHost *host, const char *first, const char *second);
  // Counts things that were adapted because the format has no such kind of thing. The user is warned once for each
  // `what`, with the sum of the counts; a count of 0 gives a warning with no figure.
  void (*adapted)(const struct GfHost *host, const char *what, uint64_t count);
  // Asks what to do about a value that would change. With `GF_FAILED` the failure is recorded, position and all.
  GfVerdict (*report_loss)(const struct GfHost *host, const struct GfLoss *loss);
  // Keeps a table's `origin` beyond `write_table`, until a matching `release_origin`.
  void (*retain_origin)(const void *origin);
  void (*release_origin)(const void *origin);
  // NULL for a reader.
  const struct GfTarget *(*target)(const struct GfHost *host);
  // Names a file beside the target, such as a stale index, that must go when the new files are published.
  void (*supersede)(const struct GfHost *host, const char *file_name);
  // An ability added after version 1, or NULL if this host lacks it.
  const void *(*get_extension)(const struct GfHost *host, const char *name, uint32_t revision);
} GfHost;

// A rectangle.
typedef struct GfEnvelope {
  double min_x;
  double min_y;
  double max_x;
  double max_y;
} GfEnvelope;

// The job's directives. It is empty for a reader that is opened for its schema.
//
// The object and all that it returns belong to the host, and last as long as the `GfHost` that came with it. Any thread
// may call; there is one line iterator for each object. `keyword` and `type_name` are those given to the create
// function. A directive is looked up as keyword + suffix, then type name + suffix, then the suffix alone; the `_`
// between them may be given with either part, or left out.
typedef struct GfMappingFile {
  // The host's own.
  void *host_data;
  // The values of all lines that begin with `directive`, or none.
  struct GfStrings (*fetch)(const struct GfMappingFile *mapping, const char *directive);
  struct GfStrings (*fetch_with_prefix)(const struct GfMappingFile *mapping,
                                        const char *keyword,
                                        const char *type_name,
                                        const char *suffix);
  // Whether the directive's value is yes or true.
  bool (*fetch_flag)(const struct GfMappingFile *mapping, const char *directive);
  // As `fetch_flag`, and also true if the directive is absent.
  bool (*fetch_flag_default_true)(const struct GfMappingFile *mapping, const char *directive);
  bool (*fetch_flag_with_prefix)(const struct GfMappingFile *mapping,
                                 const char *keyword,
                                 const char *type_name,
                                 const char *suffix);
  bool (*fetch_flag_with_prefix_default_true)(const struct GfMappingFile *mapping,
                                              const char *keyword,
                                              const char *type_name,
                                              const char *suffix);
  // The feature types to read, or none if all are wanted. `parameters` are those given to `open`.
  struct GfStrings (*fetch_feature_types)(const struct GfMappingFile *mapping,
                                          const char *keyword,
                                          const char *type_name,
                                          struct GfStrings parameters,
                                          GfFetchMode mode);
  // Fills `envelope` from `_SEARCH_ENVELOPE`, or else `_MINX`, `_MINY`, `_MAXX` and `_MAXY`. False if there is none.
  bool (*fetch_search_envelope)(const struct GfMappingFile *mapping,
                                const char *keyword,
                                const char *type_name,
                                struct GfEnvelope *envelope);
  struct GfStrings (*get_macro_names)(const struct GfMappingFile *mapping);
  // The macro's value with the macros in it expanded, undefined ones to nothing. NULL if it is not defined.
  const char *(*get_macro_value_expanded)(const struct GfMappingFile *mapping, const char *name);
  // Puts the line iterator before the first line.
  void (*start_iteration)(const struct GfMappingFile *mapping);
  // The words of the next logical line, or none at the end.
  struct GfStrings (*next_line)(const struct GfMappingFile *mapping);
  // The words of the next logical line whose first word is `filter`, or none at the end.
  struct GfStrings (*next_line_with_filter)(const struct GfMappingFile *mapping, const char *filter);
} GfMappingFile;

// A date and a time of day, as a clock at that place showed them.
typedef struct GfDateTime {
  int32_t year;
  uint8_t month;
  uint8_t day;
  uint8_t hour;
  uint8_t minute;
  uint8_t second;
  bool has_offset;
  // Minutes east of UTC.
  int16_t offset_minutes;
  uint32_t nanosecond;
} GfDateTime;

// An attribute's value. `kind` says which members count; zero the others.
//
// The host copies what it is given. In values that it hands out, a NUL follows the `length` bytes at `bytes`.
typedef struct GfValue {
  GfKind kind;
  GfKind null_of;
  int64_t integer;
  double real;
  struct GfDateTime when;
  const char *bytes;
  const struct GfValue *items;
  const char *const *names;
  size_t length;
} GfValue;

// A simple geometry as flat arrays, for plugins that would rather not handle WKB.
typedef struct GfShape {
  GfShapeType shape_type;
  bool has_z;
  bool has_m;
  // x, y, then z and m if present, for each vertex. x is the longitude or easting.
  const double *coordinates;
  size_t vertex_count;
  // For each line or ring, the index of the vertex after its last. When setting, none means one path.
  const size_t *path_ends;
  size_t path_count;
  // For each polygon, the index of the path after its last ring. When setting, none means one polygon.
  const size_t *polygon_ends;
  size_t polygon_count;
} GfShape;

// A feature, lent by the host for the length of one call and to that call's thread.
//
// Setters copy their arguments and return nothing. If one is given something invalid (text that is not UTF-8,
// 31 February, broken WKB), the host fails the call in which that happened, and says what it was. What a getter returns
// belongs to the feature and lasts until the feature is changed or the call returns.
//
// A schema feature has the feature type, an attribute for each column whose text is the format's own name for the type
// (as in the metafile's ATTR_TYPE_MAP, or an `fme_` type), the list `fme_geometry`, and the CRS if known.
typedef struct GfFeature {
  // The host's own.
  void *host_data;
  const char *(*get_feature_type)(const struct GfFeature *feature);
  void (*set_feature_type)(struct GfFeature *feature, const char *name);
  // Attributes keep the order in which they were first set. Missing ones are not counted.
  size_t (*attribute_count)(const struct GfFeature *feature);
  // NULL if `index` is out of range.
  const char *(*attribute_name)(const struct GfFeature *feature, size_t index);
  // Never NULL: an attribute that the feature lacks is of kind `GF_MISSING`.
  const struct GfValue *(*get_attribute)(const struct GfFeature *feature, const char *name);
  // Any value as text (times in ISO 8601, lists as JSON), or NULL if it is null or missing. `length` may be NULL.
  const char *(*get_text)(const struct GfFeature *feature, const char *name, size_t *length);
  // Setting a value of kind `GF_MISSING` removes the attribute.
  void (*set_attribute)(struct GfFeature *feature, const char *name, const struct GfValue *value);
  // Sets NUL-terminated text; NULL `text` sets null.
  void (*set_text)(struct GfFeature *feature, const char *name, const char *text);
  void (*set_integer)(struct GfFeature *feature, const char *name, int64_t value);
  void (*set_real)(struct GfFeature *feature, const char *name, double value);
  // Parses `text` as `kind`, whatever the locale. Text that is no such value is set as text, and false returned.
  bool (*set_parsed)(struct GfFeature *feature, const char *name, GfKind kind, const char *text);
  // The geometry as little-endian ISO WKB, or NULL if there is none.
  const uint8_t *(*get_wkb)(const struct GfFeature *feature, size_t *length);
  // Takes WKB or EWKB of either byte order; NULL removes the geometry.
  void (*set_wkb)(struct GfFeature *feature, const uint8_t *wkb, size_t length);
  // The geometry, or NULL if there is none or it is not of the six simple types.
  const struct GfShape *(*get_shape)(const struct GfFeature *feature);
  void (*set_shape)(struct GfFeature *feature, const struct GfShape *shape);
  // The CRS as `EPSG:4326`, WKT or PROJJSON, or NULL if it is unknown.
  const char *(*get_crs)(const struct GfFeature *feature);
  void (*set_crs)(struct GfFeature *feature, const char *crs);
  // Removes everything.
  void (*clear)(struct GfFeature *feature);
  // An ability added after version 1, or NULL if this host lacks it.
  const void *(*get_extension)(const struct GfFeature *feature, const char *name, uint32_t revision);
} GfFeature;

// Features of one feature type, as an Arrow struct array with a child for each column.
//
// Metadata says what Arrow's types do not. On the struct's schema:
//
// - `geoferry:feature_type`: the layer's name. Required.
// - `geoferry:geometry`: the index of the child that is the features' geometry, in decimal; `none` if there is none.
//   Without it the first `geoarrow.wkb` child is the geometry.
// - Any other key describes the layer (`description`, say) and is handed on.
//
// On a child:
//
// - `ARROW:extension:name` is `geoarrow.wkb` for geometry, with the CRS as `{"crs": ...}` in
//   `ARROW:extension:metadata`; or `arrow.json` for text that holds JSON values, which may differ in type by row.
// - `geoferry:geometry_types`: every type that may occur, such as `Polygon Z,MultiPolygon Z`. Absent if not known.
// - `geoferry:missing_of`: this boolean child is no attribute. It is true where the child with the given index, which
//   is null there, is missing and not merely null.
// - `geoferry:utc_offsets_of`: this int16 child is no attribute. It holds the offset, in minutes east, at which each
//   value of the UTC timestamp child with the given index was written. Where it is null, the value is a time of no
//   known zone, stored as if it were UTC.
// - `geoferry:width` and `geoferry:precision`: the declared size of text or of a number.
// - `geoferry:subtype`: `fixed` for text or bytes that are meant to fill their width, or `xml`.
// - `geoferry:key`: the child identifies the rows in the named format, as GeoPackage's key or GeoJSON's id does.
//   With `geoferry:implicit` as well it merely counts the rows from 1, and other formats are not given it.
//
// A reader may use any Arrow type that converts without loss to one of those that a writer receives: boolean, the
// integers, float32, float64, decimal128, utf8, binary, date32, time64, timestamp (in micro- or nanoseconds, with no
// zone or UTC), and lists and structs of these. Writers receive little-endian ISO WKB that the host has validated.
typedef struct GfTable {
  struct ArrowSchema schema;
  struct ArrowArray array;
  // Set by the host for a writer, to be passed to `report_loss`. Readers leave it NULL.
  const void *origin;
} GfTable;

// A reader's methods. A slot that the format has no use for stays NULL.
//
// For data the host calls `open`, then `read_table` or `read` until `GF_END`, then `close`. For the schema it calls
// `open`, `read_layer` or `read_schema` until `GF_END`, and `close`. One object never does both. If a call fails or the
// job stops early, `abort` comes before `close`, also when `open` failed. `destroy` is always last.
typedef struct GfReaderMethods {
  // Required. `parameters` is empty for data. For the schema it holds the dataset, then the name and value of each
  // setting on the metafile's SOURCE_READER line, then `ID` and a name for each feature type that is wanted.
  GfStatus (*open)(void *state, const char *dataset, struct GfStrings parameters);
  // Fills the empty `feature` with the next one, or returns `GF_END`. This or `read_table` is required.
  GfStatus (*read)(void *state, struct GfFeature *feature);
  // Fills the empty `feature` with the schema of the next feature type, or returns `GF_END`.
  GfStatus (*read_schema)(void *state, struct GfFeature *feature);
  // Moves the next table into `table`, or returns `GF_END`. The host releases it, on any thread and perhaps after
  // `destroy`. A layer without features is one table of no rows.
  GfStatus (*read_table)(void *state, struct GfTable *table);
  // Moves the Arrow schema of the next feature type into `schema`, or returns `GF_END`. The host releases it.
  GfStatus (*read_layer)(void *state, struct ArrowSchema *schema);
  GfStatus (*abort)(void *state);
  // It may be called more than once.
  GfStatus (*close)(void *state);
  // The property and value pairs of a category such as `fme_search_type`, or of all for `*`; none if the category is
  // unknown. The list is the reader's and lasts until the next call. It may be called before `open`.
  struct GfStrings (*get_properties)(void *state, const char *category);
  // It may be called before `open`.
  bool (*has_support_for)(void *state, GfSupport support);
  // Whether `set_constraints` serves spatial searches. It may be called before `open`.
  bool (*spatial_enabled)(void *state);
  // Restarts reading with the search that `fme_search_type` names. It may be called before `open`, and again later,
  // also after `GF_END`. The host sends only the search types and the parts of them that `get_properties` lists.
  //
  // - The geometry is the envelope of `fme_envelope_intersects`: a line from its least corner to its greatest. With
  //   `fme_envelope_order_results` (`yes`), features come in the order of a plain read.
  // - `fme_feature_type`, `fme_select_columns` and `fme_dynamic_attr_list` (the attributes that are needed) are lists
  //   of names. `fme_key_columns` and `fme_key_values` are lists of equal length.
  // - `fme_where` and `fme_sql_statement` are text in the dataset's own SQL.
  // - `fme_test` is a list of records of `attribute`, `operator` (`=`, `<>`, `<`, `<=`, `>` or `>=`) and `value`.
  GfStatus (*set_constraints)(void *state, const struct GfFeature *constraints);
  // An ability added after version 1, or NULL. What it points to lasts until `destroy`.
  const void *(*get_extension)(void *state, const char *name, uint32_t revision);
  // Frees `state`.
  void (*destroy)(void *state);
} GfReaderMethods;

// A reader, as `FME_createReader` fills it in.
typedef struct GfReader {
  // The plugin's own, passed to each method.
  void *state;
  // It must last until `destroy`; usually it is static.
  const struct GfReaderMethods *methods;
} GfReader;

// A writer's methods. A slot that the format has no use for stays NULL.
//
// Writing has two phases, so that a job's outputs appear together or not at all.
//
// A file writer is opened on a staging path. The host calls `open`, `start_transaction`, `write_table` or `write` for the
// data, `commit_transaction` and `close`, and later moves every file that the writer made beside that path into place.
//
// A writer that has `publish` is opened on the dataset itself if that exists or is no file. Its last transaction stays
// open through `close`, which does all that can fail; then `publish` commits it, or `discard` undoes it.
//
// If a call fails or the job stops early, the host calls `abort`, `rollback_transaction` if one is open, and `close`.
// `destroy` is always last.
typedef struct GfWriterMethods {
  // Required. A single writer is given the dataset and no parameters. A multi-file writer is given a folder, and as
  // parameters its feature type and then each attribute's name and type.
  GfStatus (*open)(void *state, const char *dataset, struct GfStrings parameters);
  // This or `write_table` is required.
  GfStatus (*write)(void *state, const struct GfFeature *feature);
  // The host releases the table after the call, unless the writer has moved `schema` or `array` out in Arrow's way. A
  // layer without features is one table of no rows.
  GfStatus (*write_table)(void *state, struct GfTable *table);
  // Comes before the first feature of each feature type, with the words of its DEF line: keyword + `_DEF`, the feature
  // type, then each attribute's name and type.
  //
  // Feature types that are fanned out of one share its DEF line, if they go to a single writer. A feature then names it
  // in `fme_template_feature_type`, which `attribute_name` does not list, and a table in the metadata of that name.
  GfStatus (*add_mapping_file_def_line)(void *state, struct GfStrings line);
  // True asks for one writer for each feature type. It is called before `open`.
  bool (*multi_file_writer)(void *state);
  // It is called before `open`.
  bool (*has_support_for)(void *state, GfSupport support);
  GfStatus (*start_transaction)(void *state);
  GfStatus (*commit_transaction)(void *state);
  GfStatus (*rollback_transaction)(void *state);
  GfStatus (*abort)(void *state);
  // Finishes the output. It may be called more than once.
  GfStatus (*close)(void *state);
  // Makes what was written in place visible and durable.
  GfStatus (*publish)(void *state);
  // Undoes what was written in place. Required with `publish`.
  GfStatus (*discard)(void *state);
  // An ability added after version 1, or NULL. What it points to lasts until `destroy`.
  const void *(*get_extension)(void *state, const char *name, uint32_t revision);
  // Frees `state`.
  void (*destroy)(void *state);
} GfWriterMethods;

// A writer, as `FME_createWriter` fills it in.
typedef struct GfWriter {
  // The plugin's own, passed to each method.
  void *state;
  // It must last until `destroy`; usually it is static.
  const struct GfWriterMethods *methods;
} GfWriter;

// The type of `FME_createReader`.
typedef GfStatus (*GfCreateReader)(const struct GfHost *host,
                                   const char *type_name,
                                   const char *keyword,
                                   const struct GfMappingFile *mapping,
                                   struct GfReader *reader);

// The type of `FME_createWriter`.
typedef GfStatus (*GfCreateWriter)(const struct GfHost *host,
                                   const char *type_name,
                                   const char *keyword,
                                   const struct GfMappingFile *mapping,
                                   struct GfWriter *writer);

// Some of a layer's features, which follow each other.
typedef struct GfPartition {
  // The plugin's own description of them. Another process or machine may be given it, so it holds no pointer.
  const uint8_t *bytes;
  size_t size;
  // How many features of the layer come before them. The host adds it to the rows that its errors name.
  uint64_t rows_before;
} GfPartition;

// What a reader's `get_extension` gives for `geoferry.partitions`. The host asks before `open`. Both are required.
typedef struct GfPartitionMethods {
  // Divides a layer into at most `most` partitions of about one size, and into none if it cannot be divided. One after
  // another they hold exactly the features of a plain read. The reader has been opened for data, and is closed without
  // being read. The list is the reader's and lasts until the next call.
  GfStatus (*divide)(void *state, const char *layer, uint32_t most, const struct GfPartition **partitions, size_t *count);
  // Called before `open`, on a reader with the same settings that is asked for that layer alone, for its schema or its
  // data. It then gives only the partition's features, also in a search, and the schema of the whole layer. The host
  // sees to it that the dataset's own file is as it was; if anything else that the features depend on has changed, fail.
  GfStatus (*set_partition)(void *state, const uint8_t *bytes, size_t size);
} GfPartitionMethods;

// The call succeeded.
#define GF_OK 0

// A reading call has nothing more to give.
#define GF_END 1

// The call failed. A plugin says why with `return host->fail(...)`.
#define GF_FAILED -1

// The data is malformed.
#define GF_ERROR_DATA 1

// The system refused to read or write.
#define GF_ERROR_IO 2

// A setting or an argument is wrong.
#define GF_ERROR_USAGE 3

// The input is well formed, but needs something that is not implemented.
#define GF_ERROR_UNSUPPORTED 4

// A value would change or a row would go.
#define GF_ERROR_LOSS 5

// The user stopped the job.
#define GF_ERROR_CANCELLED 6

// The fault is the program's and not the user's.
#define GF_ERROR_BUG 7

#define GF_POINT 1

#define GF_LINE_STRING 2

#define GF_POLYGON 3

#define GF_MULTI_POINT 4

#define GF_MULTI_LINE_STRING 5

#define GF_MULTI_POLYGON 6

// Shown only on request.
#define GF_LOG_DEBUG 0

#define GF_LOG_INFO 1

#define GF_LOG_WARNING 2

// Logging an error does not fail the job; returning `fail` does.
#define GF_LOG_ERROR 3

// Such as `EPSG:25832`. NULL, with no failure, if no authority lists the CRS.
#define GF_CRS_AUTHORITY_CODE 0

#define GF_CRS_NAME 1

#define GF_CRS_WKT1_GDAL 2

#define GF_CRS_WKT1_ESRI 3

#define GF_CRS_WKT2 4

#define GF_CRS_PROJJSON 5

// The user accepts the change. Write the nearest value, or null.
#define GF_ACCEPT_CHANGE 0

// Leave the whole row out. The host counts it as rejected.
#define GF_LEAVE_ROW_OUT 1

// The target is new.
#define GF_MODE_CREATE 0

// Replace the layers that are written, and keep a container's others.
#define GF_MODE_REPLACE 1

// Add rows, or the layer if it is absent. A column that the target lacks is an error.
#define GF_MODE_APPEND 2

// As append, but a row replaces the one with the same key.
#define GF_MODE_UPSERT 3

// `_IDs` lines, and `ID` pairs among the parameters.
#define GF_FETCH_IDS_ONLY 0

// `_DEF` lines.
#define GF_FETCH_DEFS_ONLY 1

// The names in both; or those in one, if the other has none.
#define GF_FETCH_IDS_AND_DEFS 2

// The host may gather features by feature type, and so reorder those of different types. Otherwise it does that only
// where the order cannot show in the result.
#define GF_SUPPORT_FEATURE_TABLE_SHIM 1

// All tables of a feature type have the same columns. Otherwise the host spools the data and unifies them before a writer
// that needs one schema. It is asked of table readers only.
#define GF_SUPPORT_FINAL_SCHEMA 2

// The dataset stores its schema, so that the host may ask for it without a second pass over the data.
#define GF_SUPPORT_STORED_SCHEMA 3

// The feature has no such attribute.
#define GF_MISSING 0

// The attribute is present and has no value; `null_of` may give its type.
#define GF_NULL 1

// `integer` is 0 or 1.
#define GF_BOOLEAN 2

// `integer`.
#define GF_INTEGER 3

// `integer`, to be read as `uint64_t`.
#define GF_UNSIGNED 4

// `real`.
#define GF_REAL 5

// An exact decimal number, as `length` characters at `bytes`.
#define GF_DECIMAL 6

// `length` bytes of UTF-8 at `bytes`. It may be empty, which is neither null nor missing.
#define GF_TEXT 7

// A JSON value, as `length` bytes of UTF-8 at `bytes`.
#define GF_JSON 8

// `length` bytes at `bytes`.
#define GF_BYTES 9

// The year, month and day of `when`.
#define GF_DATE 10

// The time of day of `when`. With an offset it is kept as ISO 8601 text.
#define GF_TIME 11

// All of `when`.
#define GF_DATETIME 12

// `length` values at `items`.
#define GF_LIST 13

// `length` values at `items`, named by `names`.
#define GF_RECORD 14

// Tables of one feature type may differ in their columns. Otherwise the host gives each feature type one schema.
#define GF_SUPPORT_CHANGING_SCHEMA 101

// The format tells missing from null. Otherwise a table writer is given null for both.
#define GF_SUPPORT_MISSING 102

// A table writer takes timestamps with an offset for each row. Otherwise it is given them as ISO 8601 text.
#define GF_SUPPORT_UTC_OFFSETS 103

// The format holds arcs. Otherwise they are a loss, and straightened if the user accepts that.
#define GF_SUPPORT_CURVES 104

// The format holds more than one geometry column. Otherwise the others are a loss.
#define GF_SUPPORT_SEVERAL_GEOMETRIES 105

// The format is always in WGS 84 longitude and latitude, so the host reprojects to that.
#define GF_SUPPORT_ONLY_LON_LAT 106

// A file holds one layer, so the host makes a writer for each.
#define GF_SUPPORT_ONLY_ONE_LAYER 107

// The writer does `GF_MODE_APPEND`. When staging, it writes the old data and the new to the staging path.
#define GF_SUPPORT_APPEND 108

// The writer does `GF_MODE_UPSERT`.
#define GF_SUPPORT_UPSERT 109

#if defined(_WIN32)
#define GF_EXPORT __declspec(dllexport)
#else
#define GF_EXPORT __attribute__((visibility("default")))
#endif

/* Return GF_ABI_VERSION. The host calls nothing else in a library that lacks this or returns another number. */
GF_EXPORT uint32_t geoferry_abi_version(void);

/* Fills in `reader`, and opens nothing yet. `type_name` is the format's short name, and `keyword` the prefix of this
 * reader's directives. Both strings, `host` and `mapping` last until the reader's destroy returns. On failure the host
 * calls no method. Any thread may call this, and several at once. */
GF_EXPORT GfStatus FME_createReader(const GfHost *host, const char *type_name, const char *keyword,
                                    const GfMappingFile *mapping, GfReader *reader);

/* As FME_createReader. The host may make a writer only to ask what it supports, and destroy it unopened. */
GF_EXPORT GfStatus FME_createWriter(const GfHost *host, const char *type_name, const char *keyword,
                                    const GfMappingFile *mapping, GfWriter *writer);

#ifdef __cplusplus
}
#endif

#endif /* GEOFERRY_PLUGIN_H */

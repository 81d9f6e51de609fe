/* A reader with partitions, a feature at a time. Its file holds a count, and its features are the numbers below that.
 * FAULT names a way in which it breaks the contract. */
#include <geoferry_plugin.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef FAULT
#define FAULT ""
#endif
#define HAS_FAULT(name) (strcmp(FAULT, name) == 0)
#define MOST_PARTITIONS 16

typedef struct {
    uint64_t next, end;
} Range;

typedef struct {
    const GfHost *host;
    unsigned long count;
    bool gave_schema;
    Range range, ranges[MOST_PARTITIONS];
    GfPartition partitions[MOST_PARTITIONS];
} Numbers;

static GfStatus numbers_open(void *state, const char *dataset, GfStrings parameters) {
    Numbers *numbers = state;
    FILE *file = fopen(dataset, "r");
    bool has_count = file && fscanf(file, "%lu", &numbers->count) == 1;
    (void)parameters;
    if (file) fclose(file);
    return has_count ? GF_OK : numbers->host->fail(numbers->host, GF_ERROR_DATA, "expected a count", NULL);
}

static GfStatus numbers_read_schema(void *state, GfFeature *schema) {
    Numbers *numbers = state;
    if (numbers->gave_schema) return GF_END;
    numbers->gave_schema = true;
    schema->set_feature_type(schema, "numbers");
    schema->set_text(schema, "n", "fme_varchar(20)");
    return GF_OK;
}

static GfStatus numbers_read(void *state, GfFeature *feature) {
    Numbers *numbers = state;
    char text[32];
    if (numbers->range.next >= numbers->range.end || numbers->range.next >= numbers->count) return GF_END;
    snprintf(text, sizeof text, "%lu", (unsigned long)numbers->range.next++);
    feature->set_feature_type(feature, "numbers");
    feature->set_text(feature, "n", text);
    return GF_OK;
}

static GfStatus divide(void *state, const char *layer, uint32_t most, const GfPartition **partitions, size_t *count) {
    Numbers *numbers = state;
    (void)layer;
    if (HAS_FAULT("crashes")) abort();
    *count = (most < MOST_PARTITIONS ? most : MOST_PARTITIONS - 1) + HAS_FAULT("too-many");
    for (size_t index = 0; index < *count; index++) {
        Range *range = &numbers->ranges[index];
        *range = (Range){numbers->count * index / *count, numbers->count * (index + 1) / *count + HAS_FAULT("overlaps")};
        numbers->partitions[index] = (GfPartition){(const uint8_t *)range, sizeof *range, range->next};
        if (HAS_FAULT("misnumbers")) numbers->partitions[index].rows_before = 0;
    }
    *partitions = numbers->partitions;
    return GF_OK;
}

static GfStatus set_partition(void *state, const uint8_t *bytes, size_t size) {
    Numbers *numbers = state;
    if (size != sizeof(Range)) return numbers->host->fail(numbers->host, GF_ERROR_DATA, "it is no partition", NULL);
    if (!HAS_FAULT("ignores")) memcpy(&numbers->range, bytes, size);
    return GF_OK;
}

static const void *get_extension(void *state, const char *name, uint32_t revision) {
    static const GfPartitionMethods methods = {divide, set_partition};
    (void)state;
    return strcmp(name, "geoferry.partitions") == 0 && revision == GF_PARTITIONS_REVISION ? &methods : NULL;
}

uint32_t geoferry_abi_version(void) { return GF_ABI_VERSION; }

GfStatus FME_createReader(const GfHost *host, const char *type_name, const char *keyword, const GfMappingFile *mapping,
                          GfReader *reader) {
    static const GfReaderMethods sound = {.open = numbers_open, .read = numbers_read, .read_schema = numbers_read_schema,
                                          .get_extension = get_extension, .destroy = free};
    static const GfReaderMethods schemaless = {
        .open = numbers_open, .read = numbers_read, .get_extension = get_extension, .destroy = free};
    Numbers *numbers = calloc(1, sizeof *numbers);
    (void)type_name, (void)keyword, (void)mapping;
    if (!numbers) return host->fail(host, GF_ERROR_IO, "out of memory", NULL);
    numbers->host = host;
    numbers->range.end = UINT64_MAX;
    *reader = (GfReader){numbers, HAS_FAULT("no-schema") ? &schemaless : &sound};
    return GF_OK;
}

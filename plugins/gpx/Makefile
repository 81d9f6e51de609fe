# make GEOFERRY_INCLUDE=folder-with-geoferry_plugin.h OUT=folder-for-gpx.so

GEOFERRY_INCLUDE ?= ../../plugin-api/include
OUT ?= .
CFLAGS ?= -O2 -Wall -Wextra

SOURCES := $(wildcard src/*.c src/*/*.c)

# A machine that is given the library may lack expat, so it goes inside where there is an archive that allows that.
ARCHIVE := -l:libexpat.a -Wl,--exclude-libs,libexpat.a
EXPAT ?= $(shell $(CC) -shared -u XML_ParserCreate $(LDFLAGS) $(ARCHIVE) -o /dev/null 2>/dev/null && echo $(ARCHIVE) || echo -lexpat)

# Make cannot name a target in a folder with a blank in its path, so the library is always rebuilt.
.PHONY: library
library:
	@mkdir -p "$(OUT)"
	$(CC) -std=c99 -shared -fPIC -fvisibility=hidden -I"$(GEOFERRY_INCLUDE)" $(CPPFLAGS) $(CFLAGS) \
		$(SOURCES) $(LDFLAGS) $(EXPAT) -o "$(OUT)/gpx.so"

GEOFERRY ?= geoferry
CFLAGS ?= -O2 -g -Wall -Wextra
SO := $(if $(filter Darwin,$(shell uname -s)),dylib,so)
CODE := @name@.$(SO)

.PHONY: build check install clean

build: @name@.$(SO)

@name@.$(SO): $(wildcard *.c *.h)
	$(CC) -std=c99 -shared -fPIC -fvisibility=hidden $(CPPFLAGS) $(CFLAGS) $(wildcard *.c) $(LDFLAGS) $(LDLIBS) -o $@

clean:
	rm -f @name@.$(SO)

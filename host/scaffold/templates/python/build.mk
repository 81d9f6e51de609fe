GEOFERRY ?= geoferry
CODE := $(wildcard *.py)

.PHONY: build check install

# Python needs no compiling.
build: $(CODE)

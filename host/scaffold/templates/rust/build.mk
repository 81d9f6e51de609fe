GEOFERRY ?= geoferry
CARGO_TARGET_DIR ?= target
SO := $(if $(filter Darwin,$(shell uname -s)),dylib,so)
CODE := @name@.$(SO)

.PHONY: build check install clean

build:
	cargo build --release --target-dir "$(CARGO_TARGET_DIR)"
	install -m 644 "$(CARGO_TARGET_DIR)/release/libformat_@identifier@.$(SO)" @name@.$(SO)

clean:
	rm -rf target @name@.$(SO)

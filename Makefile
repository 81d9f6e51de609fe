# `make help` lists the targets.

RUST_PLUGINS := csv excel flatgeobuf gdal geojson geopackage parquet plain postgis python shapefile
WINDOWS_CRATES := abi geometry data plugin catalogue publish formats
PREFIX ?= $(if $(filter 0,$(shell id -u)),/usr/local,$(HOME)/.local)

TARGET := $(or $(CARGO_TARGET_DIR),target)
RELEASE := $(TARGET)/release
SO := $(if $(filter Darwin,$(shell uname -s)),dylib,so)

# Where scripts/provide puts what the system's package manager could not install. The system's own programs win.
export PATH := $(PATH):$(CURDIR)/.tools/build/bin:$(CURDIR)/.tools/gdal/bin
EXPAT := $(CURDIR)/.tools/expat
WITH_EXPAT = $$(test ! -d "$(EXPAT)" || echo scripts/with-expat)
PYTHON_TOOLS := .tools/python-tests/bin
# A build for pip adds --check.
PROVIDE := scripts/provide

# Cargo recompiles a dependency, PROJ included, whenever the selected packages ask for other features of it.
EVERYTHING := --release --workspace

.DEFAULT_GOAL := build
.NOTPARALLEL:
.PHONY: build assemble host headers plugin-gpx $(RUST_PLUGINS:%=plugin-%) demo test test-full lint check-windows header docs \
	fuzz bench bench-features bench-python bench-transformers bench-postgis install uninstall package wheel licences clean help build-tools test-tools

place-plugin = scripts/place --as dist/formats/$(1).$(SO) "$(RELEASE)/libgeoferry_$(1).$(SO)" && $(call place-text,$(1))
place-text = scripts/place dist/formats $(wildcard plugins/$(1)/*.db plugins/$(1)/*.fmf)

# --examples makes cargo count the tests' dependencies when it chooses features, so `make test` reuses this build.
build: build-tools ## Build everything into dist/
	cargo build $(EVERYTHING) --lib --bins --examples
	@$(MAKE) --no-print-directory assemble plugin-gpx

assemble: headers
	@scripts/place dist "$(RELEASE)/geoferry" "$(RELEASE)/libgeoferry.$(SO)"
	@$(foreach plugin,$(RUST_PLUGINS),$(call place-plugin,$(plugin)) &&) true
	@scripts/place --tree dist/python plugins/cpython/runtime '*.py'

demo: build ## Build, then convert and describe an example
	@mkdir -p "$(TARGET)/demo" && rm -f "$(TARGET)/demo/cities.gpkg"
	dist/geoferry convert examples/cities.csv "$(TARGET)/demo/cities.gpkg" \
		--where "population > 1000000" --from-crs EPSG:4326 --to-crs EPSG:3857
	dist/geoferry info "$(TARGET)/demo/cities.gpkg"

test: test-tools build licences ## Build, then run the tests
	$(WITH_EXPAT) cargo test $(EVERYTHING) --no-fail-fast
	$(WITH_EXPAT) $(PYTHON_TOOLS)/python -m pytest --ignore-glob='*/slow'

test-full: test-tools build licences ## Build, then run the tests and the slow ones
	@scripts/provide chromium java
	$(WITH_EXPAT) cargo test $(EVERYTHING) --no-fail-fast --features geoferry-end-to-end/slow
	$(WITH_EXPAT) $(PYTHON_TOOLS)/python -m pytest
	@$(MAKE) --no-print-directory fuzz SECONDS_EACH=20

fuzz: test-tools build ## Fuzz each parser for SECONDS_EACH (600)
	@scripts/provide libfuzzer
	$(WITH_EXPAT) tests/fuzz/build
	tests/fuzz/run $(or $(SECONDS_EACH),600)

bench: build ## Race ogr2ogr, DuckDB and SedonaDB; RACE takes parts and options, as in RACE="routes --scale 0.2"
	@scripts/provide race-peers
	PATH="$(CURDIR)/.tools/race-gdal/bin:$$PATH" .tools/race-peers/bin/python tests/bench/race/race.py $(RACE)

bench-features: build ## Time the feature-at-a-time path with a plugin in C
	tests/bench/features/run

bench-python: build ## Time a reader and a writer in Python, and PythonCallers
	tests/bench/python/run
	tests/bench/scripts/run

bench-transformers: build ## Time ten attribute transformers beside the bare conversion
	tests/bench/transformers/run

bench-postgis: test-tools build ## Time a load of a million polygons into PostGIS, against ogr2ogr
	tests/bench/postgis/run

lint: build-tools ## Check the Rust, the C and the Python, with warnings as errors
	@scripts/provide rustfmt clippy ruff python-tests pyspark
	cargo fmt --all --check
	cargo clippy $(EVERYTHING) --all-targets --features geoferry-end-to-end/slow,geoferry-fuzz/driver -- -D warnings
	$(WITH_EXPAT) scripts/lint-c
	.tools/ruff/bin/ruff format --check
	.tools/ruff/bin/ruff check
	$(PYTHON_TOOLS)/python -m mypy

check-windows: ## Type-check the plugin API and the loader for Windows (needs rustup's target, or micromamba)
	scripts/check-windows $(WINDOWS_CRATES:%=-p geoferry-%)

host: build-tools headers ## Rebuild only dist/geoferry
	cargo build --release -p geoferry-cli
	@scripts/place dist "$(RELEASE)/geoferry"

##plugin-NAME: ## Rebuild only that plugin in dist/formats
$(RUST_PLUGINS:%=plugin-%): plugin-%:
	cargo build --release -p geoferry-$*
	@$(call place-plugin,$*)

plugin-gpx: build-tools headers
	@mkdir -p "$(TARGET)/gpx"
	$(WITH_EXPAT) $(MAKE) -C plugins/gpx GEOFERRY_INCLUDE="$(CURDIR)/dist/include" OUT="$$(cd "$(TARGET)/gpx" && pwd)"
	@scripts/place --as dist/formats/gpx.$(SO) "$(TARGET)/gpx/gpx.so" && $(call place-text,gpx)

header: build-tools ## Regenerate the C headers from the Rust sources
	GEOFERRY_UPDATE_HEADERS=1 cargo test --release -p geoferry-end-to-end --test headers
	@$(MAKE) --no-print-directory headers

docs: build ## Regenerate the parts of the docs that come from the metafiles and the code
	GEOFERRY_UPDATE_DOCS=1 cargo test $(EVERYTHING) --test format_pages --test reference_pages

# Under sudo, building would need Rust on root's PATH and leave files of root's in the checkout.
install: $(if $(and $(SUDO_USER),$(wildcard dist/geoferry)),,build) ## Install under PREFIX (/usr/local for root, else ~/.local); honours DESTDIR
	scripts/install add "$(DESTDIR)$(PREFIX)"

uninstall: ## Remove what `make install` installed
	scripts/install remove "$(DESTDIR)$(PREFIX)"

package: build licences ## Make a tarball in target/package that works wherever it is unpacked
	scripts/package "$(TARGET)/package"

wheel: build licences ## Make a Python wheel in target/wheel
	GEOFERRY_PREBUILT=1 python3 -m pip wheel --no-deps --wheel-dir "$(TARGET)/wheel" .

clean: ## Remove what was built, PROJ included
	cargo clean
	rm -rf dist

help: ## List these targets
	@awk -F ':.*## ' '/^[#a-zA-Z-]+:.*## / { sub(/^##/, "", $$1); printf "  make %-14s %s\n", $$1, $$2 }' Makefile

headers:
	@scripts/place dist/include $(wildcard plugin-api/include/*.h host/capi/include/*.h)

licences: dist/THIRD-PARTY-LICENCES.txt

dist/THIRD-PARTY-LICENCES.txt: Cargo.lock scripts/licences
	@mkdir -p "$(TARGET)" && $(WITH_EXPAT) scripts/licences >"$(TARGET)/licences.txt"
	@scripts/place --as $@ "$(TARGET)/licences.txt" && touch $@

build-tools:
	@$(PROVIDE) cmake sqlite3 expat

test-tools:
	@scripts/provide cmake sqlite3 expat gdal postgis openssl parquet-peers geos-peers python-tests pyspark \
		$(if $(filter Linux,$(shell uname -s)),valgrind)

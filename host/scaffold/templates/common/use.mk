
check: build
	"$(GEOFERRY)" plugin check .

# geoferry looks in this folder by itself.
DATA := $(if $(filter Darwin,$(shell uname -s)),$(HOME)/Library/Application Support,$(or $(XDG_DATA_HOME),$(HOME)/.local/share))

install: build
	mkdir -p "$(DATA)/geoferry/formats/@name@"
	install -m 644 $(CODE) @name@.db @name@.fmf "$(DATA)/geoferry/formats/@name@"

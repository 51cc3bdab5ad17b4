export GOEXPERIMENT := simd
# Property tests draw the same cases every time. Give another seed to try more.
export RAPID_SEED ?= 1

# XLA needs cgo, and so a C compiler. The cuda backend needs neither, and comes with either tag.
TAGS ?= $(if $(filter 1,$(shell go env CGO_ENABLED)),xla,cuda)
DATA ?= demo
PREFIX ?= $(HOME)/.local
DISTFLAGS ?= -trimpath -ldflags=-s
PYTHON ?= python3
# The packages whose reference checks run on any backend.
CHECKED = $(sort $(dir $(shell grep -rl --include='*_test.go' fx.OnBackends .)))
RELEASE = gnnprobe-$(shell git describe --tags --always --dirty)-$(shell go env GOOS)-$(shell go env GOARCH)

.PHONY: build install dist kernel demo paper lab test test-python test-xla lint bench gpu-check weights

build: ## Write bin/gnnprobe
	go build -tags '$(TAGS)' -o bin/gnnprobe ./cmd/gnnprobe

install: build ## Copy it to PREFIX/bin
	install -d '$(PREFIX)/bin' && install bin/gnnprobe '$(PREFIX)/bin'

dist: ## Write a release archive to dist/; the program holds the notebooks and the library's source
	rm -rf 'dist/$(RELEASE)'
	go build -tags '$(TAGS)' $(DISTFLAGS) -o 'dist/$(RELEASE)/gnnprobe' ./cmd/gnnprobe
	cp -R LICENSE README.md CHANGELOG.md docs 'dist/$(RELEASE)'
	tar -cf - python/pyproject.toml python/gnnprobe/*.py python/gnnprobe/py.typed | tar -C 'dist/$(RELEASE)' -xf -
	tar -C dist -czf 'dist/$(RELEASE).tar.gz' '$(RELEASE)'

kernel: build ## Register the Jupyter kernel
	bin/gnnprobe kernel install

demo: kernel ## Write reports/quickstart.html; DATA=cora for a real graph
	bin/gnnprobe report notebooks/quickstart.ipynb --set 'dataset=$(DATA)' --out reports/quickstart.html

paper: kernel ## Write reports/edge-attack.html; QUICK=1 for Cora and one seed
	bin/gnnprobe report notebooks/edge-attack.ipynb $(if $(QUICK),--set quick=true) --out reports/edge-attack.html

lab: kernel ## Open the notebooks in JupyterLab
	bin/gnnprobe lab notebooks

test: ## Run the tests, and list any that were skipped
	@log=$$(mktemp); go test -tags '$(TAGS)' -timeout 30m -v ./... >$$log 2>&1; status=$$?; \
	if [ $$status = 0 ]; then grep -E '^ok' $$log; else grep -Ev '^(=== | *--- PASS)' $$log; fi; \
	grep -o 'skipped: .*' $$log | sort | uniq -c; \
	echo "$$(grep -c -e '--- PASS' $$log) passed, $$(grep -c -e '--- FAIL' $$log) failed, $$(grep -c -e '--- SKIP' $$log) skipped"; \
	rm $$log; exit $$status

test-python: build ## Export models with a real PyG; PYTHON must have it, with pytest, SciPy, matplotlib and networkx
	GNNPROBE_PROGRAM='$(CURDIR)/bin/gnnprobe' $(PYTHON) -m pytest -q python

test-xla: ## Run the reference checks on XLA's CPU compiler; PYTHON must have JAX
	mkdir -p bin && go mod download github.com/gomlx/go-xla
	$(CC) -shared -fPIC -I "$$(go list -m -f '{{.Dir}}' github.com/gomlx/go-xla)/pjrt" -o bin/pjrt.so tools/jaxplugin/plugin.c \
		-DPYTHON='"$(PYTHON)"' -DSERVER='"$(CURDIR)/tools/jaxplugin/server.py"'
	PYTHON= GNNPROBE_BACKEND='xla:$(CURDIR)/bin/pjrt.so' go test -tags xla -timeout 20m -run '($(CHECKS))/^xla' $(CHECKED)

lint: ## Needs golangci-lint
	go vet -tags '$(TAGS)' ./...
	golangci-lint run --build-tags '$(TAGS)' ./...

bench: build ## Time gnnprobe beside PyTorch; PYTHON must have PyG
	go run -tags '$(TAGS)' ./bench $(BENCH)

gpu-check: ## Write dist/gpu-check: one file that checks and times a GPU, with no network
	tools/gpu-check/pack.sh dist/gpu-check $(CHECKED)

weights: build ## Train the shipped RouteNet and NetXplain again; needs the public NSFNET samples
	bin/gnnprobe routenet train --simulate nsfnet:400:6-16,geant2:120:8-26 --steps 2000 --out pkg/routenet/shipped.safetensors
	bin/gnnprobe netxplain train --routenet pkg/routenet/shipped.safetensors \
		--samples '$(GNNPROBE_DATA)/routenet/v0/nsfnet/train' --simulate nsfnet:12000,nsfnet:4000:6-16,geant2:3000:8-26 \
		--labelled 150 --steps 90000 --rate 0.002 --out pkg/netxplain/shipped.safetensors

.DEFAULT_GOAL := help
.PHONY: help build run demo test accuracy simulate lint generate web webcheck node go redis clickhouse chromium

GOLANGCI_LINT := github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0
BUF := github.com/bufbuild/buf/cmd/buf@v1.75.0
WEB := internal/web
TOOLS := $(CURDIR)/bin

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z]+:.*## / { printf "  make %-9s %s\n", $$1, $$2 }' Makefile

build: go ## Build bin/pricetide
	@echo 'Building bin/pricetide (the first time takes a few minutes)'
	@CGO_ENABLED=0 go build -o bin/pricetide ./cmd/pricetide

run: redis build ## Start the whole stack; pass flags with ARGS='--listen 127.0.0.1:9000'
	@exec bin/pricetide up $(ARGS)

demo: redis build ## Start it with a simulated shop, in a folder that is then deleted
	@data=$$(mktemp -d) && trap 'rm -rf "$$data"' EXIT && trap : INT TERM && bin/pricetide up --demo --data "$$data" $(ARGS)

test: redis clickhouse chromium ## Run every test, on real servers; pass flags with ARGS=-race
	go test $(ARGS) ./...

accuracy: go ## Score the reading of real pages; list the misses with ARGS=-v
	@go run ./scripts/accuracy $(ARGS)

simulate: go ## Score the rules on a simulated sale week; ten worlds with ARGS='-seeds 10'
	@go run ./scripts/simulate $(ARGS)

lint: go ## Run go vet and golangci-lint
	go vet ./...
	GOBIN="$(TOOLS)" go install $(GOLANGCI_LINT)
	bin/golangci-lint run ./...

generate: go ## Regenerate Go from the .proto files
	GOBIN="$(TOOLS)" go install $(BUF)
	bin/buf generate

web: node ## Bundle the web page's sources into the files that the binary embeds
	cd $(WEB) && npm run --silent format && npm run --silent build

webcheck: node ## Type-check and test the web page, and fail if its bundle is out of date
	cd $(WEB) && npm run --silent check && npm test --silent
	@cd $(WEB) && bundle() { find static -type f -exec cksum {} + | sort; } && before=$$(bundle) && npm run --silent build && \
		[ "$$before" = "$$(bundle)" ] || { echo 'The bundle was out of date: run make web and commit it.' >&2; exit 1; }

node:
	@command -v npm >/dev/null || { echo 'Node.js is missing: install 20 or later from https://nodejs.org and run make again.' >&2; exit 1; }
	@cd $(WEB) && [ node_modules/.package-lock.json -nt package-lock.json ] || npm ci --ignore-scripts --no-audit --no-fund

go:
	@command -v go >/dev/null || { echo 'Go is missing: install 1.26 or later from https://go.dev/dl and run make again.' >&2; exit 1; }

redis:
	@scripts/install-redis

chromium:
	@scripts/install-chromium

clickhouse: go
	@go run ./scripts/fetchclickhouse

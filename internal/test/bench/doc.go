// Package bench holds the benchmarks of the whole stack. `make bench` runs them.
package bench

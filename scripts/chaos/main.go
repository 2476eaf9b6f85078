// Command chaos runs pricetide under faults and checks the outcome; see docs/development/chaos.md.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"

	"github.com/pricetide/pricetide/internal/app/engine"
	"github.com/pricetide/pricetide/internal/test/chaos"
)

// privateMounts is set in the copy of this program that has a mount namespace of its own.
const privateMounts = "CHAOS_PRIVATE_MOUNTS"

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "chaos:", err)
		os.Exit(1)
	}
}

func run() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if len(os.Args) == 4 && os.Args[1] == engine.ChildCommand {
		return engine.Serve(ctx, engine.Name(os.Args[2]), os.Args[3])
	}

	opts := chaos.Options{Out: os.Stdout}
	flag.StringVar(&opts.Binary, "binary", "", "the program under test (default: build it, with flaky producing)")
	broken := flag.String("break", "", "build it with outbox, dedup, hold or email broken, to see the check fail")
	flag.BoolVar(&opts.Kafka, "kafka", false, "use three Apache Kafka brokers; run scripts/install-kafka first")
	flag.Uint64Var(&opts.Seed, "seed", 1, "decides the faults and their times")
	flag.IntVar(&opts.Faults, "faults", 200, "number of faults")
	flag.StringVar(&opts.Damage, "damage", "all",
		"all, none, or kinds of damage to files, such as redis-older,broker-lost")
	flag.DurationVar(&opts.Settle, "settle", 5*time.Minute,
		"time to come to rest after the faults, before the run ends undecided")
	flag.BoolVar(&opts.Volumes, "volumes", true,
		"also run the embedded engines out of space; needs Linux with user namespaces")
	flag.Parse()
	if opts.Binary != "" && *broken != "" {
		return errors.New("-break builds a program of its own: leave out -binary")
	}
	if opts.Faults < 0 {
		return errors.New("-faults cannot be negative")
	}
	if opts.Volumes && os.Getenv(privateMounts) == "" {
		return unshare()
	}

	var err error
	opts.Dir, err = os.MkdirTemp("", "pricetide-chaos-")
	if err != nil {
		return err
	}
	fmt.Println("logs are in", opts.Dir)
	if opts.Binary == "" {
		opts.Binary, err = chaos.Build(ctx, opts.Dir, *broken)
		if err != nil {
			return err
		}
	}
	if err := chaos.Run(ctx, opts); err != nil {
		return err
	}
	fmt.Println("no violations")
	return nil
}

// unshare restarts this program in a mount namespace of its own, so that its mounts are private and end with it.
func unshare() error {
	program, err := exec.LookPath("unshare")
	if err != nil {
		return fmt.Errorf("%w: pass -volumes=false to do without full volumes", err)
	}
	args := append([]string{program, "--map-root-user", "--mount"}, os.Args...)
	env := append(os.Environ(), privateMounts+"=1")
	return syscall.Exec(program, args, env) //nolint:gosec // This program, with its own arguments.
}

package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9/logging"

	"github.com/pricetide/pricetide/internal/app/doctor"
	"github.com/pricetide/pricetide/internal/config"
)

type doctorCommand struct {
	stackFlags

	Timeout time.Duration `default:"15s" help:"How long each check may take."`
}

func (c *doctorCommand) Run(ctx context.Context) error {
	if c.Timeout <= 0 {
		return errors.New("--timeout must be more than zero, such as 15s")
	}
	dir, err := c.dataDir()
	if err != nil {
		return err
	}
	cfg, err := c.load()
	if err != nil {
		// No running stack was found. The report will say so, and the checks that need none can still run.
		cfg, err = config.Load(c.Config)
	}
	if err != nil {
		return err
	}

	logging.Disable() // Redis's client would log each failure that the report explains.
	report := doctor.Examine(ctx, doctor.Options{Config: cfg, Dir: dir, Timeout: c.Timeout})
	if ctx.Err() != nil {
		return errors.New("interrupted before every check had finished")
	}
	fmt.Print(report)
	if faults := report.Faults(); faults > 0 {
		return fmt.Errorf("faults found: %d", faults)
	}
	fmt.Println("No faults found.")
	return nil
}
